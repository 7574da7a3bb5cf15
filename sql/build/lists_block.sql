-- One row per playlist of a block of seeds, in the form of recdb_lists.
SELECT pid, unnest(recdb_pack(ranking))
FROM (SELECT pid, rank_tracks(seeds, $method, $n) AS ranking FROM block)
