-- One row per Spotify track among the most played, with the questions that are still open about it.
SELECT
    track_uri,
    if(regexp_full_match(artist_uri, 'spotify:artist:[0-9A-Za-z]{22}'), artist_uri, NULL) AS artist_uri,
    coalesce(
        acousticness, danceability, energy, instrumentalness, liveness, loudness, speechiness, tempo, valence
    ) IS NULL
        AND track_uri NOT IN (SELECT uri FROM recdb_crawled WHERE endpoint = 'audio-features') AS "audio-features",
    popularity IS NULL AND track_uri NOT IN (SELECT uri FROM recdb_crawled WHERE endpoint = 'tracks') AS tracks,
    coalesce(artist_uri NOT IN (
        SELECT uri FROM recdb_crawled WHERE endpoint = 'artists'
        UNION ALL
        SELECT artist_uri FROM artist_genres WHERE artist_uri IS NOT NULL
    ), false) AS artists
FROM (
    FROM track_popularity
    WHERE regexp_full_match(track_uri, 'spotify:track:[0-9A-Za-z]{22}')
    ORDER BY playlists DESC, track_uri
    LIMIT $most
)
JOIN (SELECT track_id, artist_id FROM tracks) USING (track_id)
LEFT JOIN artists USING (artist_id)
LEFT JOIN audio_features USING (track_uri)
ORDER BY playlists DESC, track_uri;
