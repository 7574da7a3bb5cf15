-- Whether the views read outside data. A main-track build sets the variable on its own connection.
CREATE OR REPLACE MACRO recdb_reads_outside() AS getvariable('recdb_track')::VARCHAR IS DISTINCT FROM 'main';
