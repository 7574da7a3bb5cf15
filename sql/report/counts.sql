-- One row: how much is loaded and stored.
SELECT
    (SELECT count(*) FROM playlists WHERE NOT is_challenge) AS playlists,
    (SELECT count(*) FROM playlists WHERE is_challenge) AS challenge_playlists,
    (SELECT count(*) FROM playlist_tracks) AS entries,
    (SELECT count(*) FROM tracks) AS tracks,
    (SELECT count(*) FROM albums) AS albums,
    (SELECT count(*) FROM artists) AS artists,
    (SELECT count(*) FROM recdb_lists) AS stored_lists;
