-- One row per challenge playlist, with the ids of its seeds and of its recommended tracks.
SELECT pid, coalesce(seeds.track_ids, []) AS seeds, _list.track_ids
FROM (SELECT pid FROM playlists WHERE is_challenge) AS queries
CROSS JOIN recdb_list(pid, 500)
LEFT JOIN (
    SELECT pid, list(track_id) AS track_ids
    FROM playlist_tracks
    WHERE pid IN (SELECT pid FROM playlists WHERE is_challenge)
    GROUP BY pid
) AS seeds USING (pid)
ORDER BY pid;
