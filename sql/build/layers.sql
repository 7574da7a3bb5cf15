-- One row per track with a measured feature. Each feature has 4 bits of `layers`, of which its layer's is set.
-- Filled values are left out, since they say nothing of how a track sounds.
SELECT
    track_id,
    bit_or(1::BIGINT << (4 * (list_position($features::VARCHAR[], feature) - 1) + layer - 1)) AS layers,
    bool_or(is_counted) AS is_counted
FROM feature_layers
WHERE NOT is_filled
GROUP BY track_id
