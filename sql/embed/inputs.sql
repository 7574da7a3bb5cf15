-- One row per track and input, other than audio. Popularity is none, since it says nothing of a new track.
SELECT track_id, 'artist' AS kind, artist_key AS name FROM tracks JOIN artists USING (artist_id)
UNION ALL
SELECT track_id, 'genre', genre FROM tracks JOIN loaded_genres USING (artist_id)
UNION ALL
SELECT track_id, 'features', feature || layer
FROM feature_layers
WHERE NOT is_filled AND feature NOT IN ('popularity', 'duration')
