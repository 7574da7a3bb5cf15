-- True, or an error for a request that no connection can answer.
CREATE OR REPLACE MACRO recdb_check_request(pid, is_loaded, n) AS
CASE
    WHEN NOT is_loaded THEN error(concat(
        'No playlist has pid ', coalesce(pid::VARCHAR, 'NULL'),
        '. SELECT pid, name FROM playlists lists them, and `recdb load` adds more.'
    ))
    WHEN n IS NULL OR n < 0 OR n != floor(n) THEN error(concat(
        'n is ', coalesce(n::VARCHAR, 'NULL'), '. Ask for a whole number of tracks, such as 500.'
    ))
    ELSE true
END;
