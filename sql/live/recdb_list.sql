-- One row: a playlist's first n tracks, read from recdb_lists if they are there and computed if not.
CREATE MACRO recdb_list(pid, n) AS TABLE
SELECT coalesce(_stored_list, recdb_pack(_ranking)) AS _list
FROM (
    SELECT
        _stored_list,
        CASE WHEN _stored_list IS NULL THEN rank_tracks(seeds(_pid::BIGINT), recdb_method(), _n::BIGINT) END AS _ranking
    FROM (
        SELECT
            _pid,
            _n,
            CASE WHEN recdb_check_request(_pid, _playlist.pid IS NOT NULL, _n) AND _n <= 500 AND _stored.pid IS NOT NULL
                THEN recdb_head(_stored, _n)
            END AS _stored_list
        FROM (SELECT pid AS _pid, n AS _n)
        LEFT JOIN main.playlists AS _playlist ON _playlist.pid = _pid
        LEFT JOIN main.recdb_lists AS _stored ON _stored.pid = _pid
    )
);
