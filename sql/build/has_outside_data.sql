-- One value: whether a build would find outside data to learn from.
SELECT
    EXISTS (FROM training_playlists WHERE is_outside AND num_tracks > 0)
    OR EXISTS (FROM audio_features SEMI JOIN tracks USING (track_uri) WHERE recdb_reads_outside())
    OR EXISTS (FROM loaded_genres);
