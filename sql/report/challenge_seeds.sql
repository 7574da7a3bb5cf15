-- One row per challenge playlist that has seeds, with their URIs.
SELECT pid, list(track_uri)
FROM playlist_tracks
JOIN tracks USING (track_id)
WHERE pid IN (SELECT pid FROM playlists WHERE is_challenge)
GROUP BY pid;
