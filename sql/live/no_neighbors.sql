-- Stands in for neighbors when the build has no tables to read, so that any query of it says why.
CREATE VIEW neighbors AS
SELECT
    why::VARCHAR AS model,
    why::INTEGER AS track_id,
    why::VARCHAR AS track_uri,
    why::INTEGER AS rank,
    why::INTEGER AS neighbor_id,
    why::VARCHAR AS neighbor_uri,
    why::FLOAT AS similarity
FROM (SELECT recdb_no_neighbors()::VARCHAR AS why)
WHERE why IS NULL;
