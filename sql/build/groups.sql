-- One row per playlist. The others are outside playlists in a main-track build: they get lists, and teach nothing.
SELECT
    pid,
    CASE
        WHEN is_challenge THEN 'challenge' WHEN pid IN (SELECT pid FROM training_playlists) THEN 'training' ELSE 'other'
    END AS kind
FROM playlists
ORDER BY pid;
