-- One row per incoming track, with the first value that any of them gives for each field.
CREATE OR REPLACE TEMP TABLE staged_tracks AS
WITH described AS (
    SELECT
        track_id,
        any_value(track_uri) AS track_uri,
        min(number) AS number,
        arg_min(nullif(track_name, ''), number) AS track_name,
        arg_min(nullif(artist_uri, ''), number) AS artist_uri,
        arg_min(nullif(artist_name, ''), number) AS artist_name,
        arg_min(nullif(album_uri, ''), number) AS album_uri,
        arg_min(nullif(album_name, ''), number) AS album_name,
        arg_min(nullif(duration_ms, -1), number) AS duration_ms
    FROM incoming_tracks
    GROUP BY track_id
)
SELECT
    *,
    coalesce(artist_uri, 'name:' || artist_name) AS artist_key,
    -- Many artists have a "Greatest Hits".
    coalesce(album_uri, 'name:' || album_name || chr(31) || coalesce(artist_name, '')) AS album_key
FROM described;
