-- The staged tracks that are new.
INSERT INTO tracks
SELECT track_id, track_uri, track_name, artist_id, album_id, duration_ms, $is_challenge
FROM staged_tracks
LEFT JOIN artists USING (artist_key)
LEFT JOIN albums USING (album_key)
WHERE track_id >= $next_id
ORDER BY track_id;
