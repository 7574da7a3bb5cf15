-- One row per given pid that is loaded. The range lets DuckDB skip the other playlists' entries.
SELECT pid, seeds FROM playlist_seeds WHERE pid BETWEEN $first AND $last AND pid IN (SELECT unnest($pids::BIGINT[]));
