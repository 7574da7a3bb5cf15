-- One row per incoming URI that is loaded, and whether another file could add nothing to its description.
SELECT
    number,
    track_id,
    NOT challenge_only AND NOT outside_only AND track_name IS NOT NULL AND duration_ms IS NOT NULL
        AND artist_id IS NOT NULL AND artist_id NOT IN (SELECT artist_id FROM artists WHERE artist_uri IS NULL)
        AND album_id IS NOT NULL AND album_id NOT IN (SELECT album_id FROM albums WHERE album_uri IS NULL)
        AS is_described
FROM tracks
JOIN incoming_uris USING (track_uri);
