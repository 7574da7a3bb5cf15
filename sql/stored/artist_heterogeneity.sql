-- One row per playlist that has tracks: ArH = log2(distinct tracks / distinct artists), and its cluster.
CREATE OR REPLACE VIEW artist_heterogeneity AS
SELECT
    pid,
    tracks,
    artists,
    log2(tracks / artists) AS arh,
    -- ArH = 0, < 1, < 2 and >= 2, compared in whole numbers.
    CASE WHEN tracks = artists THEN 1 WHEN tracks < 2 * artists THEN 2 WHEN tracks < 4 * artists THEN 3 ELSE 4 END
        AS cluster
FROM (
    SELECT
        pid,
        count(DISTINCT track_id) AS tracks,
        -- Tracks whose artist is unknown are not all by one artist.
        count(DISTINCT coalesce(artist_id, -1 - track_id)) AS artists
    FROM playlist_tracks
    JOIN tracks USING (track_id)
    GROUP BY pid
);
