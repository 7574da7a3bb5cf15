-- Empties recdb's tracks, playlists and models. It leaves features, genres and the user's own tables.
DELETE FROM track_embeddings;
DELETE FROM playlist_embeddings;
DELETE FROM tag_embeddings;
DELETE FROM audio_vectors;
DELETE FROM recdb_audio_files;
DELETE FROM recdb_audio_frames;
DELETE FROM recdb_lists;
DELETE FROM recdb_build;
DELETE FROM recdb_options;
DELETE FROM parameters;
DELETE FROM title_tokens;
DELETE FROM playlist_tracks;
DELETE FROM playlists;
DELETE FROM tracks;
DELETE FROM albums;
DELETE FROM artists;
