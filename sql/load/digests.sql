-- One row per incoming pid that is loaded. The range lets DuckDB skip the other playlists.
SELECT pid, digest FROM playlists SEMI JOIN incoming_playlists USING (pid) WHERE pid BETWEEN $first AND $last;
