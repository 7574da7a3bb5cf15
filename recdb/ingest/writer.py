"""Storing batches in the tables."""

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from recdb.ingest.batch import Batch
from recdb.ingest.titles import title_tokens
from recdb.store.sql_files import sql
from recdb.store.transaction import transaction


def write_batches(connection: DuckDBPyConnection, batches: list[Batch]) -> None:
    """Store new playlists in one transaction. The batches are all challenge playlists, or all training ones."""
    with transaction(connection):
        track_ids = _add_tracks(
            connection, pa.concat_tables(batch.tracks for batch in batches), batches[0].is_challenge
        )
        entries, playlists = [], []
        for batch in batches:
            ids, track_ids = np.split(track_ids, [len(batch.tracks)])
            numbers = batch.entries["track"].to_numpy()
            entries.append(batch.entries.drop_columns("track").append_column("track_id", pa.array(ids[numbers])))
            labelled = batch.playlists.append_column("source", pa.repeat(batch.source, len(batch.playlists)))
            playlists.append(labelled.append_column("is_challenge", pa.repeat(batch.is_challenge, len(labelled))))
        _append(connection, "playlist_tracks", pa.concat_tables(entries))
        _append(connection, "playlists", pa.concat_tables(playlists))
        _append(connection, "title_tokens", _tokens(pa.concat_tables(playlists)))


def _add_tracks(connection: DuckDBPyConnection, tracks: pa.Table, is_challenge: bool) -> np.ndarray:
    """Bring tracks, albums and artists up to date, and return the id of each given row."""
    connection.register("incoming_tracks", tracks.append_column("number", pa.array(np.arange(len(tracks)))))
    for step in ("stage_tracks", "add_artists", "add_albums"):
        connection.execute(sql(f"load/{step}"))
    if not is_challenge:
        connection.execute(sql("load/complete_tracks"))
    connection.execute(sql("load/add_tracks"), {"is_challenge": is_challenge})
    return connection.execute(sql("load/incoming_track_ids")).fetchnumpy()["track_id"]


def _tokens(playlists: pa.Table) -> pa.Table:
    tokens = pa.array(
        [title_tokens(name) if name else () for name in playlists["name"].to_pylist()], pa.list_(pa.string())
    )
    return pa.table({"pid": playlists["pid"].take(tokens.value_parent_indices()), "token": tokens.flatten()})


def _append(connection: DuckDBPyConnection, table: str, rows: pa.Table) -> None:
    connection.register("incoming_rows", rows)
    connection.execute(f"INSERT INTO {table} BY NAME FROM incoming_rows")
