-- The staged tracks that are new.
INSERT INTO tracks
SELECT
    track_id, track_uri, track_name, artist_id, album_id, duration_ms,
    getvariable('role') = 'challenge', getvariable('role') = 'outside'
FROM staged_tracks
LEFT JOIN artists USING (artist_key)
LEFT JOIN albums USING (album_key)
WHERE track_id >= getvariable('next_id')
ORDER BY track_id;
