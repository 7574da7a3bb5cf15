-- One row: the loaded tracks and entries, and how many of each are among the table `covered`.
SELECT
    (SELECT count(*) FROM tracks) AS tracks,
    (SELECT count(*) FROM covered) AS covered_tracks,
    (SELECT count(*) FROM playlist_tracks) AS entries,
    (SELECT count(*) FROM playlist_tracks SEMI JOIN covered USING (track_id)) AS covered_entries
