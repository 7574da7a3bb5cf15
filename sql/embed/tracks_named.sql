-- One row per given text of the form "Artist - Title" that names a track. Of several, the closest and most played wins.
WITH asked AS (SELECT DISTINCT text, recdb_plain(text) AS plain FROM (SELECT unnest($texts::VARCHAR[]) AS text)),
splits AS (SELECT text, plain, plain[:length] AS artist FROM asked, unnest(range(1, length(plain))) AS _(length)),
matches AS MATERIALIZED (
    SELECT text, track_id, track_uri, artist || recdb_plain(track_name) = plain AS is_exact
    FROM splits
    JOIN artists ON recdb_plain(artist_name) = artist
    JOIN tracks USING (artist_id)
    -- People leave out "(feat. ...)" and "- Remastered".
    WHERE is_exact OR artist || recdb_plain(regexp_replace(track_name, ' (- |[(\[]).*', '')) = plain
)
SELECT text, track_id, track_uri
FROM matches
LEFT JOIN (
    SELECT track_id, count(*) AS plays FROM playlist_tracks SEMI JOIN matches USING (track_id) GROUP BY track_id
) USING (track_id)
QUALIFY row_number() OVER (PARTITION BY text ORDER BY is_exact DESC, plays DESC NULLS LAST, track_uri) = 1
