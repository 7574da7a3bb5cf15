"""Copying what the models read out of the database, so that the rest of a build needs no hold on it."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from recdb.building.folder import ModelFolder, Snapshot
from recdb.errors import RecdbError
from recdb.models.track_knn import tabled_tracks
from recdb.progress import Progress
from recdb.store.builds import training_playlists
from recdb.store.parquet import pattern, write_parquet
from recdb.store.sql_files import sql

# Each block joins to all tracks, so a large corpus gets larger blocks and not more of them.
SMALLEST_BLOCK, MOST_BLOCKS = 8192, 48


def write_snapshot(connection: DuckDBPyConnection, folder: ModelFolder, progress: Progress) -> None:
    if not training_playlists(connection):
        raise RecdbError("The database has no playlists to learn from. Add MPD slices with `recdb load`.")
    steps: list[tuple[str, dict[str, object], Path]] = [(sql("build/catalogue"), {}, folder.catalogue_file)]
    seed_blocks = {}
    for group, is_challenge in (("challenge", True), ("training", False)):
        query = "SELECT pid FROM playlists WHERE is_challenge = ? ORDER BY pid"
        pids = connection.execute(query, [is_challenge]).fetchnumpy()["pid"].tolist()
        size = max(SMALLEST_BLOCK, -(-len(pids) // MOST_BLOCKS))
        blocks = [pids[start : start + size] for start in range(0, len(pids), size)]
        seed_blocks[group] = len(blocks)
        for number, block in enumerate(blocks):
            values = {"is_challenge": is_challenge, "first": block[0], "last": block[-1]}
            steps.append((sql("build/seeds_block"), values, folder.seed_file(group, number)))
    for step in progress.track("Preparing playlists", steps):
        write_parquet(connection, *step)

    query = "SELECT count(*) FROM read_parquet(?) WHERE playlists > 0"
    [(played,)] = connection.execute(query, [pattern(folder.catalogue_file)]).fetchall()
    folder.write(Snapshot(seed_blocks, tabled_tracks(played)))
