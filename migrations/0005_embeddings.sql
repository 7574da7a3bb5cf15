-- One row per track with imported audio: how many of its frames are nearest each centre of the codebook, at length 1.
CREATE TABLE audio_vectors (
    track_id INTEGER NOT NULL,
    vector FLOAT[512] NOT NULL,
    source VARCHAR NOT NULL
);

-- One row per audio file that was read. A file with another size or time is read again.
CREATE TABLE recdb_audio_files (
    source VARCHAR NOT NULL,
    size BIGINT NOT NULL,
    modified_ns BIGINT NOT NULL
);

-- One row per track among the first few hundred, from which the codebook is learnt again until there are enough.
CREATE TABLE recdb_audio_frames (
    track_id INTEGER NOT NULL,
    frames BLOB NOT NULL,
    source VARCHAR NOT NULL
);

-- At most one row. Frames are divided by `scale` before they meet the centres.
CREATE TABLE recdb_codebook (
    scale FLOAT[] NOT NULL,
    centres FLOAT[][] NOT NULL,
    is_final BOOLEAN NOT NULL
);

-- One row per model and track that has some input the model was trained on. `playlists` is its count in training.
CREATE TABLE track_embeddings (
    model VARCHAR NOT NULL,
    track_id INTEGER NOT NULL,
    playlists INTEGER NOT NULL,
    embedding FLOAT[64] NOT NULL
);

-- One row per model and playlist that it was trained on. Its inner product with a track's is that track's score.
CREATE TABLE playlist_embeddings (
    model VARCHAR NOT NULL,
    pid BIGINT NOT NULL,
    embedding FLOAT[64] NOT NULL
);

-- One row per model and tag, in the same space.
CREATE TABLE tag_embeddings (
    model VARCHAR NOT NULL,
    tag VARCHAR NOT NULL,
    embedding FLOAT[64] NOT NULL
);
