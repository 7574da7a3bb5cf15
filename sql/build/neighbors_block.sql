-- One row per track of a block, with its k nearest tracks, best first.
SELECT $model AS model, track_id, knn($model, track_id, $k)::STRUCT(id INTEGER, similarity FLOAT)[] AS nearest
FROM block
