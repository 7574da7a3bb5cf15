-- One row per track, in the models' order. The URI settles ties, since ids depend on the order of loading.
SELECT
    track_id,
    coalesce(track_popularity.playlists, 0) AS playlists,
    row_number() OVER (ORDER BY tracks.track_uri)::INTEGER AS uri_rank,
    tracks.track_uri,
    artist_id,
    album_id,
    artist_name
FROM tracks
LEFT JOIN track_popularity USING (track_id)
LEFT JOIN artists USING (artist_id)
ORDER BY playlists DESC, uri_rank
