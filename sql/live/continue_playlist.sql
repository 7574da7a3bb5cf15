-- As the stored macro, but it computes the lists that are not stored.
CREATE MACRO continue_playlist(pid, n) AS TABLE
FROM recdb_rows((SELECT _list FROM recdb_list(pid, n)));
