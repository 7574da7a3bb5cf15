-- One row per entry of up to 1,000 long playlists under each sampling of the paper's figure 1.
-- Each playlist and sampling has a pid of its own, whose remainder by 3 is the sampling.
WITH long AS (
    SELECT pid, row_number() OVER (ORDER BY hash(pid), pid) AS number
    FROM playlists
    WHERE NOT is_challenge AND num_tracks >= least(100, (SELECT quantile_disc(num_tracks, 0.8) FROM playlists))
    QUALIFY number <= 1000
), placed AS (
    SELECT
        number,
        track_id,
        row_number() OVER (PARTITION BY pid ORDER BY pos) AS place,
        row_number() OVER (PARTITION BY pid ORDER BY hash(pid, pos)) AS draw
    FROM playlist_tracks
    JOIN long USING (pid)
)
SELECT 3 * number + sampling AS pid, track_id, artist_id
FROM placed
JOIN tracks USING (track_id)
JOIN range(3) AS samplings(sampling) ON CASE sampling WHEN 0 THEN place <= 20 WHEN 1 THEN draw <= 20 ELSE true END;
