"""How a limit on memory is shared out. The figures are measured; docs/benchmarks.md has the runs."""

from collections.abc import Collection

from duckdb import DuckDBPyConnection

from recdb.machine import GIB, LEAST_MEMORY, MIB, Resources
from recdb.ranking.methods import RERANK

# Bytes per entry of a playlist, with a track counted as several entries.
ENTRIES_PER_TRACK = 5
# The corpus, a part of it, and the temporary arrays of the matrix that is being made.
WORKING_BYTES = 32
# All that the re-ranker reads. Other methods take turns with their matrices.
MATRIX_BYTES = 40
BYTES_PER_THREAD = 40 * MIB
# The re-ranker's examples, of which a tiny corpus gives fewer.
TRAINING_BYTES, TRAINING_BYTES_PER_ENTRY = 1300 * MIB, 2500
# While they are joined, and so held twice, no matrix is being made.
IDLE_BYTES = 5


def require_memory(connection: DuckDBPyConnection, resources: Resources, methods: Collection[str] = ()) -> None:
    """Refuse at once a corpus that the limit cannot hold."""
    query = "SELECT (SELECT count(*) FROM playlist_tracks), (SELECT count(*) FROM tracks)"
    [(entries, tracks)] = connection.execute(query).fetchall()
    needed = _working(resources, entries, tracks) + MATRIX_BYTES * _size(entries, tracks)
    if RERANK in methods:
        examples = min(TRAINING_BYTES, TRAINING_BYTES_PER_ENTRY * entries)
        needed += max(examples / 2, examples - IDLE_BYTES * _size(entries, tracks))
    resources.require(needed, f"Learning from {entries:,} entries")


def matrix_budget(resources: Resources, entries: int, tracks: int) -> float:
    """The bytes of derived matrices that may stay in memory. More than the re-ranker needs would gain little."""
    needed = MATRIX_BYTES * _size(entries, tracks)
    return max(needed, min(2 * GIB, resources.memory - _working(resources, entries, tracks) - TRAINING_BYTES))


def largest_kept(entries: int) -> float:
    """Past this a matrix is derived when it is needed. Only layered_cf's is, which would take a third of the disk."""
    return max(GIB, 20 * entries)


def for_snapshot(resources: Resources) -> Resources:
    return resources.with_duckdb_memory(2 * GIB)


def _working(resources: Resources, entries: int, tracks: int) -> float:
    return LEAST_MEMORY + BYTES_PER_THREAD * (resources.threads - 1) + WORKING_BYTES * _size(entries, tracks)


def _size(entries: int, tracks: int) -> int:
    return entries + ENTRIES_PER_TRACK * tracks
