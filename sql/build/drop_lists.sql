-- Keeps only the lists of the given groups of playlists.
DELETE FROM recdb_lists
WHERE pid NOT IN (SELECT pid FROM playlists WHERE if(is_challenge, 'challenge', 'training') IN $kept::VARCHAR[]);
