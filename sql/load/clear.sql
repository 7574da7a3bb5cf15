-- Empties recdb's tables, and leaves the user's own.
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
