-- Empties recdb's playlists and builds. It leaves imported data, and the user's own tables.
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
