-- One row per given name that exactly one loaded artist has.
SELECT name, any_value(artist_uri), any_value(artist_name)
FROM (SELECT DISTINCT unnest($names::VARCHAR[]) AS name)
JOIN artists ON recdb_plain(artist_name) = recdb_plain(name)
WHERE recdb_plain(name) != ''
GROUP BY name
HAVING count(*) = 1
