-- One row per track, with what the metrics and the report need of it.
SELECT track_id, tracks.track_uri, artist_id, coalesce(playlists, 0) AS playlists
FROM tracks
LEFT JOIN track_popularity USING (track_id)
ORDER BY track_id;
