-- One row per playlist that the models learn from.
CREATE OR REPLACE VIEW training_playlists AS
FROM playlists WHERE NOT is_challenge AND (recdb_reads_outside() OR NOT is_outside);
