-- One row per training, or challenge, playlist in a range of pids.
SELECT pid, seeds FROM playlist_seeds WHERE is_challenge = $is_challenge AND pid BETWEEN $first AND $last ORDER BY pid
