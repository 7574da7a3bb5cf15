-- One row per given playlist, as the text of an object in an MPD slice.
SELECT json_merge_patch('{}', to_json({
    'pid': pid,
    'name': name,
    'description': description,
    'collaborative': collaborative::VARCHAR,
    'modified_at': epoch(modified_at)::BIGINT,
    'num_followers': num_followers,
    'num_edits': num_edits,
    'num_tracks': num_tracks,
    'tracks': coalesce(entries, [])
}))
FROM playlists
LEFT JOIN (
    SELECT pid, list(mpd_entry(pos, track) ORDER BY pos) AS entries
    FROM playlist_tracks
    JOIN described_tracks AS track USING (track_id)
    WHERE pid BETWEEN $first AND $last
    GROUP BY pid
) USING (pid)
WHERE pid IN (SELECT unnest($pids::BIGINT[]))
ORDER BY pid;
