-- What the ranking functions know of one loaded playlist.
CREATE MACRO seeds(pid) AS (
    SELECT CASE WHEN recdb_check_request(_pid, _playlist.pid IS NOT NULL, 0) THEN _playlist.seeds END
    FROM (SELECT pid AS _pid)
    LEFT JOIN playlist_seeds AS _playlist ON _playlist.pid = _pid
);
