-- One row per loaded track whose artist has a genre.
SELECT track_id FROM tracks SEMI JOIN loaded_genres USING (artist_id)
