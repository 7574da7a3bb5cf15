"""Loading files: each one is stored whole or not at all."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from recdb.errors import BadFileError, RecdbError
from recdb.ingest.batch import Batch
from recdb.ingest.mpd import read_mpd
from recdb.ingest.sources import Source, find_sources
from recdb.ingest.writer import write_batches
from recdb.progress import SILENT, Progress
from recdb.store.builds import training_playlists
from recdb.store.database import PathLike, database_path, open_database

# Each transaction matches its tracks against all known ones, so few large ones beat one per file.
ENTRIES_PER_TRANSACTION = 1_000_000
# Parsing holds the GIL, so a second reader helps by unpacking the next file, and a third does not.
READERS = 2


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
    progress: Progress = SILENT,
) -> LoadReport:
    """Add the playlists of MPD folders, slices, zips and challenge sets to the database, without building.

    A bad file does not stop the others. Once those are stored, a RecdbError names every bad one.
    """
    report = LoadReport()
    with ExitStack() as stack:
        named = [paths] if isinstance(paths, str | os.PathLike) else paths
        sources = [source for path in named for source in find_sources(Path(path), stack, progress.note)]
        connection = stack.enter_context(open_database(database_path(db), "create", threads))
        known = dict(connection.execute("SELECT pid, digest FROM playlists").fetchall())

        # DuckDB stores one group while Python reads the next.
        writer = stack.enter_context(ThreadPoolExecutor(1))
        writing: Future[None] | None = None
        readings = _read_ahead(sources, stack.enter_context(ThreadPoolExecutor(READERS)), progress)
        for group in _groups(_new_playlists(readings, known, report)):
            if writing:
                writing.result()
            writing = writer.submit(write_batches, connection, group)
        if writing:
            writing.result()
        report.trainable = training_playlists(connection)
    if report.failures:
        others = [f"Nothing from there was stored; the other {report.files} of {len(sources)} files were."]
        raise RecdbError("\n".join(report.failures + (others if report.files else [])))
    return report


def _read_ahead(sources: list[Source], readers: ThreadPoolExecutor, progress: Progress) -> Iterator[Future[Batch]]:
    started = (readers.submit(read_mpd, source) for source in sources)
    ahead = deque(islice(started, READERS))
    for _ in progress.track("Reading files", sources):
        yield ahead.popleft()
        ahead.extend(islice(started, 1))


def _new_playlists(readings: Iterable[Future[Batch]], known: dict[int, int], report: LoadReport) -> Iterator[Batch]:
    """Each good file's playlists that `known`, a digest per pid, does not have yet."""
    for reading in readings:
        try:
            batch = reading.result()
            is_new = _admit(batch, known)
        except BadFileError as error:
            report.failures.append(str(error))
            continue
        report.files += 1
        report.added += sum(is_new)
        report.known += len(is_new) - sum(is_new)
        if any(is_new):
            yield batch.only(is_new)


def _admit(batch: Batch, known: dict[int, int]) -> list[bool]:
    added: dict[int, int] = {}
    is_new = []
    for pid, digest in zip(batch.playlists["pid"].to_pylist(), batch.playlists["digest"].to_pylist(), strict=True):
        earlier = known.get(pid, added.get(pid))
        if earlier is None:
            added[pid] = digest
        elif earlier != digest:
            other = "a loaded playlist" if pid in known else "another playlist in the file"
            remedy = "Give it a pid of its own, or load the file into another database with --db."
            raise BadFileError(batch.source, f"playlist {pid} differs from {other} with the same pid", remedy)
        is_new.append(earlier is None)
    known.update(added)
    return is_new


def _groups(batches: Iterable[Batch]) -> Iterator[list[Batch]]:
    group: list[Batch] = []
    entries = 0
    for batch in batches:
        if group and (entries >= ENTRIES_PER_TRANSACTION or batch.is_challenge != group[0].is_challenge):
            yield group
            group, entries = [], 0
        group.append(batch)
        entries += len(batch.entries)
    if group:
        yield group
