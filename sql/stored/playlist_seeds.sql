-- One row per playlist, with all that the ranking functions know of it.
CREATE OR REPLACE VIEW playlist_seeds AS
SELECT
    pid,
    is_challenge,
    {
        'pid': pid,
        'title': name,
        'tokens': coalesce(words.tokens, []),
        'entries': coalesce(contents.entries, []),
        'cluster': artist_heterogeneity.cluster
    } AS seeds
FROM playlists
LEFT JOIN (SELECT pid, list(token) AS tokens FROM title_tokens GROUP BY pid) AS words USING (pid)
LEFT JOIN (
    SELECT pid, list({'pos': pos, 'track_id': track_id}) AS entries FROM playlist_tracks GROUP BY pid
) AS contents USING (pid)
LEFT JOIN artist_heterogeneity USING (pid);
