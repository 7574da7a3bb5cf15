-- One row per playlist of the table `block`. The range lets DuckDB skip the other playlists' entries.
SELECT pid, seeds FROM playlist_seeds WHERE pid BETWEEN $first AND $last AND pid IN (FROM block) ORDER BY pid
