-- New tracks get the next ids, in the order of their first appearance.
INSERT INTO tracks
SELECT
    (SELECT coalesce(max(track_id), -1) FROM tracks) + row_number() OVER (ORDER BY number) AS track_id,
    track_uri,
    track_name,
    artist_id,
    album_id,
    duration_ms,
    $is_challenge
FROM staged_tracks
ANTI JOIN tracks USING (track_uri)
LEFT JOIN artists USING (artist_key)
LEFT JOIN albums USING (album_key)
ORDER BY track_id;
