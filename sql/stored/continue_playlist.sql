-- One row per recommended track, best first, from the stored lists. Any DuckDB client can run it.
-- The caller's arguments are pasted in, so they are read once, where no column can capture them.
CREATE OR REPLACE MACRO continue_playlist(pid, n) AS TABLE
FROM recdb_rows((
    SELECT
        CASE
            WHEN NOT recdb_check_request(_pid, _playlist.pid IS NOT NULL, _n) THEN NULL
            WHEN _stored.pid IS NULL THEN error(concat(
                'The list of playlist ', _pid, ' is not stored. Run `recdb build --store all`, ',
                'or ask through `recdb sql` or recdb.connect(), which compute it.'
            ))
            WHEN _n > 500 THEN error(concat(
                'n is ', _n, ', but a stored list has 500 tracks. Ask for 500 or fewer, ',
                'or ask through `recdb sql` or recdb.connect(), which compute longer lists.'
            ))
            ELSE recdb_head(_stored, _n)
        END
    FROM (SELECT pid AS _pid, n AS _n)
    LEFT JOIN main.playlists AS _playlist ON _playlist.pid = _pid
    LEFT JOIN main.recdb_lists AS _stored ON _stored.pid = _pid
));
