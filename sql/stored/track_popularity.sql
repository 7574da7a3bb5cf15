-- One row per track, with the number of training playlists that hold it.
CREATE OR REPLACE VIEW track_popularity AS
SELECT track_id, track_uri, coalesce(plays.playlists, 0) AS playlists
FROM tracks
LEFT JOIN (
    -- A repeat within one playlist is no sign of wider appeal.
    SELECT track_id, count(DISTINCT pid) AS playlists
    FROM playlist_tracks
    WHERE pid IN (SELECT pid FROM training_playlists)
    GROUP BY track_id
) AS plays USING (track_id);
