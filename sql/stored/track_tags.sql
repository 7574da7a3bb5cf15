-- One row per track and tag. The kinds are sound, mood and genre.
CREATE OR REPLACE VIEW track_tags AS
WITH described AS (
    SELECT track_id, imported.*, 2 * valence - 1 AS pleasure, 2 * energy - 1 AS arousal
    FROM tracks
    JOIN audio_features AS imported USING (track_uri)
),
tagged AS (
    -- The limits are FLOAT like the values, or a stored 0.8 would be above 0.8.
    SELECT track_id, 'sound' AS kind, unnest([
        CASE WHEN speechiness > 0.66::FLOAT THEN 'spoken' WHEN speechiness >= 0.33::FLOAT THEN 'rap' END,
        CASE WHEN liveness > 0.8::FLOAT THEN 'live' END,
        CASE WHEN instrumentalness > 0.5::FLOAT THEN 'instrumental' END,
        CASE WHEN acousticness > 0.5::FLOAT THEN 'acoustic' END,
        CASE WHEN danceability > 0.7::FLOAT THEN 'danceable' END,
        CASE WHEN tempo < 90 THEN 'slow' WHEN tempo > 140 THEN 'fast' END
    ]) AS tag
    FROM described
    UNION ALL
    -- Russell's circumplex in eight sectors. Near its centre there is no mood.
    SELECT
        track_id,
        'mood',
        ['pleased', 'excited', 'aroused', 'distressed', 'miserable', 'depressed', 'sleepy', 'content'][
            1 + floor(degrees(atan2(arousal, pleasure)) / 45 + 8.5)::INTEGER % 8
        ]
    FROM described
    WHERE pleasure * pleasure + arousal * arousal > 0.04
    UNION ALL
    -- An artist has the top genres that at least half as many of its genres lead to as lead to its first.
    SELECT track_id, 'genre', top_genre
    FROM tracks
    JOIN (
        SELECT artist_id, top_genre
        FROM loaded_genres
        JOIN top_genres USING (genre)
        GROUP BY artist_id, top_genre
        QUALIFY 2 * count(*) >= max(count(*)) OVER (PARTITION BY artist_id)
    ) USING (artist_id)
)
SELECT track_id, track_uri, kind, tag FROM tagged JOIN tracks USING (track_id) WHERE tag IS NOT NULL;
