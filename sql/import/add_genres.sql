-- An import replaces the genres of the artists that it names.
DELETE FROM artist_genres
WHERE coalesce(artist_uri, lower(artist_name)) IN (SELECT coalesce(artist_uri, lower(artist_name)) FROM incoming_genres);

INSERT INTO artist_genres
SELECT any_value(artist_uri), max(artist_name), genre, max(source)
FROM incoming_genres
GROUP BY coalesce(artist_uri, lower(artist_name)), genre
ORDER BY ALL;
