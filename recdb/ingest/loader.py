"""Loading files: each one is stored whole or not at all."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from duckdb import DuckDBPyConnection

from recdb.errors import BadFileError, RecdbError
from recdb.files import named_paths
from recdb.ingest.batch import Batch
from recdb.ingest.loaded import LoadedPlaylists
from recdb.ingest.mpd import read_mpd
from recdb.ingest.sources import Source, find_sources
from recdb.ingest.writer import write_batches
from recdb.machine import MIB, Resources
from recdb.progress import SILENT, Progress
from recdb.store.builds import training_playlists
from recdb.store.database import PathLike, database_path, open_database
from recdb.workers import start_workers

# Each transaction matches its tracks against all known ones, so few large ones beat one per file.
ENTRIES_PER_TRANSACTION = 1_000_000
BYTES_PER_ENTRY = 2_000  # of the limit, for the group that is stored, the next one and DuckDB's copies
DUCKDB_MEMORY = 512 * MIB
# Decoding holds the GIL, so a second reader helps by unpacking the next file, and a third does not.
MOST_READERS = 2
# Read ahead, so that the readers go on while a group waits its turn to be stored.
SPARE_FILES = 4


@dataclass
class LoadReport:
    """The files read, their new and their known playlists, and all the playlists that a build can now learn from."""

    files: int = 0
    added: int = 0
    known: int = 0
    trainable: int = 0
    failures: list[str] = field(default_factory=list, repr=False)


def load(
    paths: PathLike | Iterable[PathLike],
    db: PathLike | None = None,
    *,
    threads: int | None = None,
    memory_limit: str | None = None,
    scheduler: str | None = None,
    progress: Progress = SILENT,
) -> LoadReport:
    """Add the playlists of MPD folders, slices, zips and challenge sets to the database, without building.

    A bad file does not stop the others. Once those are stored, a RecdbError names every bad one.
    """
    report, resources = LoadReport(), Resources.of(threads, memory_limit)
    readers, group_size = (
        min(resources.threads, MOST_READERS),
        min(ENTRIES_PER_TRANSACTION, resources.memory // BYTES_PER_ENTRY),
    )
    with ExitStack() as stack:
        sources = [source for path in named_paths(paths) for source in find_sources(path, stack, progress.note)]
        workers = stack.enter_context(start_workers(readers, scheduler))
        writing = replace(resources, threads=max(1, resources.threads - readers)).with_duckdb_memory(DUCKDB_MEMORY)
        connection = stack.enter_context(open_database(database_path(db), "create", writing))
        loaded = LoadedPlaylists(stack.enter_context(connection.cursor()))

        # DuckDB stores one group while Python reads the next.
        writer = stack.enter_context(ThreadPoolExecutor(1))
        stored: Future[None] | None = None
        readings = workers.run(
            _read, map(Source.fetched, sources) if workers.is_remote else sources, ordered=True, spare=SPARE_FILES
        )
        results = (next(readings)[1] for _ in progress.track("Reading files", sources))
        for group in _groups(_new_playlists(results, loaded, report), group_size):
            if stored:
                stored.result()
            stored = writer.submit(_store, connection, group, loaded)
            if resources.threads == 1:
                stored.result()
        if stored:
            stored.result()
        report.trainable = training_playlists(connection)
    if report.failures:
        others = [f"Nothing from there was stored; the other {report.files} of {len(sources)} files were."]
        raise RecdbError("\n".join(report.failures + (others if report.files else [])))
    return report


def _read(source: Source) -> Batch | str:
    """The file's playlists, or what is wrong with it."""
    try:
        return read_mpd(source)
    except BadFileError as error:
        return str(error)


def _store(connection: DuckDBPyConnection, group: list[Batch], loaded: LoadedPlaylists) -> None:
    write_batches(connection, group)
    loaded.stored(group)


def _new_playlists(results: Iterable[Batch | str], loaded: LoadedPlaylists, report: LoadReport) -> Iterator[Batch]:
    """Each good file's playlists that are not loaded yet."""
    for batch in results:
        if isinstance(batch, str):
            report.failures.append(batch)
            continue
        try:
            is_new = loaded.admit(batch)
        except BadFileError as error:
            report.failures.append(str(error))
            continue
        report.files += 1
        report.added += sum(is_new)
        report.known += len(is_new) - sum(is_new)
        if any(is_new):
            yield batch.only(is_new)


def _groups(batches: Iterable[Batch], size: int) -> Iterator[list[Batch]]:
    group: list[Batch] = []
    entries = 0
    for batch in batches:
        if group and (entries >= size or batch.role != group[0].role):
            yield group
            group, entries = [], 0
        group.append(batch)
        entries += len(batch.entries)
    if group:
        yield group
