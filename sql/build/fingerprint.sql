-- One value that changes whenever anything that the models read does, a redefined view included.
SELECT md5(concat_ws(
    ' ',
    (SELECT sum(hash(pid, name, is_challenge, is_outside)) FROM playlists),
    (SELECT sum(hash(pid, pos, track_id)) FROM playlist_tracks),
    (SELECT sum(hash(track_id, track_uri, artist_id, album_id, duration_ms)) FROM tracks),
    (SELECT sum(hash(pid, token)) FROM title_tokens),
    (
        SELECT sum(hash(*COLUMNS(* EXCLUDE source))) FROM audio_features
        SEMI JOIN tracks USING (track_uri) WHERE recdb_reads_outside()
    ),
    (SELECT sum(hash(artist_id, genre)) FROM loaded_genres),
    (
        -- DuckDB reorders the names after an EXCLUDE each time it saves a view.
        SELECT sum(hash(regexp_replace(sql, 'EXCLUDE \([^)]*\)', '', 'g'), list_sort(regexp_extract_all(sql, '\w+'))))
        FROM duckdb_views()
        WHERE database_name = current_database() AND view_name IN (SELECT unnest($views::VARCHAR[]))
    )
));
