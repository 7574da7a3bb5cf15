-- One row per row of masked_queries, as the text of an object in challenge_set.json. Merging drops a NULL name.
SELECT json_merge_patch('{}', to_json({
    'pid': queries.seeds.pid,
    'name': CASE WHEN queries.seeds.title IS NOT NULL THEN playlists.name END,
    'num_tracks': len(queries.seeds.entries) + queries.holdouts,
    'num_samples': len(queries.seeds.entries),
    'num_holdouts': queries.holdouts,
    'tracks': coalesce(shown.entries, [])
}))
FROM masked_queries AS queries
JOIN playlists ON playlists.pid = queries.source
LEFT JOIN (
    SELECT query, list(mpd_entry(entry.pos, track) ORDER BY entry.pos) AS entries
    FROM (SELECT seeds.pid AS query, unnest(seeds.entries) AS entry FROM masked_queries)
    JOIN described_tracks AS track ON track.track_id = entry.track_id
    GROUP BY query
) AS shown ON shown.query = queries.seeds.pid
ORDER BY queries.seeds.pid;
