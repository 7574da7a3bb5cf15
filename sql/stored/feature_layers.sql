-- One row per track and feature, with the quarter of the tracks that its value falls in, from 1 to 4.
-- Only measured values of played tracks set the quarters. A feature that no such track has is left out.
CREATE OR REPLACE VIEW feature_layers AS
WITH described AS MATERIALIZED (
    SELECT
        track_id,
        tracks.track_uri,
        playlists,
        row_number() OVER (ORDER BY tracks.track_uri) AS uri_rank,
        imported.* EXCLUDE (track_uri, duration_ms, key, mode, time_signature, source),
        coalesce(tracks.duration_ms, imported.duration_ms) AS duration
    FROM tracks
    JOIN (SELECT track_id, playlists FROM track_popularity) USING (track_id)
    LEFT JOIN (FROM audio_features WHERE recdb_reads_outside()) AS imported USING (track_uri)
),
-- The number of playlists stands in for Spotify's popularity until some is imported.
popularity AS (SELECT count(popularity) = 0 AS is_counted FROM described WHERE playlists > 0),
measured AS NOT MATERIALIZED (
    -- The URI orders equal values, or half of all tracks, which are played once, would share a layer.
    SELECT *, round(value * 1e6)::HUGEINT * 4294967296 - uri_rank AS place
    FROM (
        SELECT
            track_id, track_uri, playlists, uri_rank, is_counted,
            acousticness, danceability, energy, instrumentalness, liveness, loudness, speechiness, tempo, valence,
            if(is_counted, playlists, popularity)::DOUBLE AS popularity,
            duration
        FROM described, popularity
    )
    UNPIVOT (value FOR feature IN (
        acousticness, danceability, energy, instrumentalness, liveness, loudness, speechiness, tempo, valence,
        popularity, duration
    ))
),
quarters AS MATERIALIZED (
    SELECT
        feature,
        quantile_disc(place, [0.25, 0.5, 0.75]) AS cuts,
        if(feature = 'popularity', 0, avg(value)) AS filler
    FROM measured
    WHERE playlists > 0
    GROUP BY feature
)
SELECT
    track_id,
    track_uri,
    feature,
    value,
    1 + (place > cuts[1])::INTEGER + (place > cuts[2])::INTEGER + (place > cuts[3])::INTEGER AS layer,
    is_filled,
    feature = 'popularity' AND is_counted AS is_counted
FROM (
    SELECT track_id, track_uri, feature, value, place, cuts, false AS is_filled, is_counted
    FROM measured
    JOIN quarters USING (feature)
    UNION ALL
    SELECT track_id, track_uri, feature, filler, round(filler * 1e6)::HUGEINT * 4294967296, cuts, true, false
    FROM described
    CROSS JOIN quarters
    ANTI JOIN measured USING (track_id, feature)
);
