-- One row per loaded track with any audio feature. Popularity and duration say nothing of its sound.
SELECT track_id
FROM tracks
SEMI JOIN (
    SELECT track_uri FROM audio_features
    WHERE coalesce(
        acousticness, danceability, energy, instrumentalness, liveness, loudness, speechiness, tempo, valence
    ) IS NOT NULL
) USING (track_uri)
