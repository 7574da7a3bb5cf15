-- One row per build option that the user has given. It stands until another value is given.
CREATE TABLE recdb_options (
    name VARCHAR PRIMARY KEY,
    value VARCHAR NOT NULL
);

-- At most one row: the build that made the stored lists. Its id names its model folder.
CREATE TABLE recdb_build (
    build_id VARCHAR NOT NULL,
    method VARCHAR NOT NULL,
    -- The method that made the lists. It is 'paper' where the re-ranker was not worth using, and the note says why.
    ranked_by VARCHAR NOT NULL,
    note VARCHAR,
    stored VARCHAR NOT NULL,
    data_fingerprint VARCHAR NOT NULL,
    playlists BIGINT NOT NULL,
    built_at TIMESTAMP NOT NULL
);

-- One row per stored list, best track first. recdb_rows turns the levels back into scores.
CREATE TABLE recdb_lists (
    pid BIGINT NOT NULL,
    track_ids INTEGER[] NOT NULL,
    best_score FLOAT,
    levels USMALLINT[] NOT NULL
);
