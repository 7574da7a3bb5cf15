-- One row per playlist to learn from. With $curated, only tastemakers' and those with at least $followers followers.
SELECT pid
FROM training_playlists
WHERE num_tracks > 0 AND (NOT $curated OR is_curated OR num_followers >= $followers::BIGINT)
ORDER BY pid
