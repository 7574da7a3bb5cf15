-- An import replaces the genres of the artists that it names.
DELETE FROM artist_genres
WHERE artist_uri IN (SELECT artist_uri FROM incoming_genres)
    OR lower(artist_name) IN (SELECT lower(artist_name) FROM incoming_genres WHERE artist_uri IS NULL)
    OR artist_uri IS NULL AND lower(artist_name) IN (SELECT lower(artist_name) FROM incoming_genres);

INSERT INTO artist_genres
SELECT any_value(artist_uri), max(artist_name), genre, max(source)
FROM incoming_genres
WHERE genre IS NOT NULL
GROUP BY coalesce(artist_uri, lower(artist_name)), genre
ORDER BY ALL;
