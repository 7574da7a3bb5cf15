-- New albums get the next ids, in the order of their first appearance.
INSERT INTO albums
SELECT
    (SELECT coalesce(max(album_id), -1) FROM albums) + row_number() OVER (ORDER BY min(number)),
    any_value(album_uri),
    arg_min(album_name, number),
    album_key,
    getvariable('role') = 'outside'
FROM staged_tracks
ANTI JOIN albums USING (album_key)
WHERE album_key IS NOT NULL
GROUP BY album_key;
