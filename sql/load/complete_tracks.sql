-- A training file fills in what is missing of a known track, and replaces what only the challenge set said of it.
-- The challenge set completes nothing, since that would carry its contents into the models.
UPDATE tracks
SET track_name = merged.track_name, artist_id = merged.artist_id, album_id = merged.album_id,
    duration_ms = merged.duration_ms, challenge_only = false
FROM (
    SELECT
        known.track_id,
        coalesce(known.track_name, staged.track_name) AS track_name,
        CASE
            WHEN known.challenge_only THEN artists.artist_id
            WHEN known_artist.artist_uri IS NULL AND artists.artist_uri IS NOT NULL THEN artists.artist_id
            ELSE coalesce(known.artist_id, artists.artist_id)
        END AS artist_id,
        CASE
            WHEN known.challenge_only THEN albums.album_id
            WHEN known_album.album_uri IS NULL AND albums.album_uri IS NOT NULL THEN albums.album_id
            ELSE coalesce(known.album_id, albums.album_id)
        END AS album_id,
        if(known.challenge_only, staged.duration_ms, coalesce(known.duration_ms, staged.duration_ms)) AS duration_ms
    FROM staged_tracks AS staged
    JOIN tracks AS known USING (track_id)
    LEFT JOIN artists ON artists.artist_key = staged.artist_key
    LEFT JOIN albums ON albums.album_key = staged.album_key
    LEFT JOIN artists AS known_artist ON known_artist.artist_id = known.artist_id
    LEFT JOIN albums AS known_album ON known_album.album_id = known.album_id
) AS merged
WHERE tracks.track_id = merged.track_id
    AND (tracks.track_name, tracks.artist_id, tracks.album_id, tracks.duration_ms, tracks.challenge_only)
        IS DISTINCT FROM (merged.track_name, merged.artist_id, merged.album_id, merged.duration_ms, false);
