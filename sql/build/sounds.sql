-- One row per loaded track with imported features or a duration.
SELECT
    track_id,
    acousticness, danceability, energy, instrumentalness, liveness, loudness, speechiness, tempo, valence,
    popularity::FLOAT AS popularity,
    coalesce(tracks.duration_ms, imported.duration_ms)::FLOAT AS duration
FROM tracks
LEFT JOIN (FROM audio_features WHERE recdb_reads_outside()) AS imported USING (track_uri)
