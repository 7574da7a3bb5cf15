-- One row per track model of the build, track and neighbour. The most played tracks' rows come from the Parquet
-- tables, and the others, which are cheaper to compute than to store, from the kernel.
CREATE VIEW neighbors AS
WITH lists AS (
    SELECT model, track_id, track_uri, nearest
    FROM recdb_neighbor_files()
    JOIN tracks USING (track_id)
    UNION ALL
    SELECT model, track_id, track_uri, knn(model, track_id, k) AS nearest
    FROM recdb_neighbor_models(), tracks
    JOIN recdb_track_numbers() USING (track_id)
    WHERE number >= stored
)
SELECT
    model,
    pairs.track_id,
    pairs.track_uri,
    rank::INTEGER AS rank,
    neighbor.track_id AS neighbor_id,
    neighbor.track_uri AS neighbor_uri,
    pairs.pair.similarity
FROM (SELECT model, track_id, track_uri, generate_subscripts(nearest, 1) AS rank, unnest(nearest) AS pair FROM lists) AS pairs
JOIN tracks AS neighbor ON neighbor.track_id = pairs.pair.id;
