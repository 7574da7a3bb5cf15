-- One row per loaded artist and imported genre. Where one side has no URI, a name that only one artist has will do.
CREATE OR REPLACE VIEW loaded_genres AS
WITH imported AS (FROM artist_genres WHERE recdb_reads_outside()),
named AS (
    SELECT lower(artist_name) AS name, artist_uri IS NOT NULL AS has_uri, genre
    FROM imported
    WHERE artist_name IS NOT NULL
    QUALIFY count(DISTINCT artist_uri) OVER (PARTITION BY name) <= 1
)
SELECT artist_id, genre FROM artists JOIN imported USING (artist_uri)
UNION
SELECT artist_id, genre FROM artists JOIN named ON name = lower(artist_name) WHERE artist_uri IS NULL OR NOT has_uri;
