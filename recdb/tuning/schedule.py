"""Sharing the time that is left among the searches, wherever they run."""

import time
from collections.abc import Container, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Self

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from recdb.building.memory import matrix_budget
from recdb.machine import Resources
from recdb.models.blas import single_threaded_blas
from recdb.models.catalogue import Catalogue
from recdb.models.corpus import Corpus
from recdb.models.matrices import Matrices
from recdb.models.parameters import Entry, Parameters
from recdb.models.playlists import Playlists
from recdb.models.registry import TRACK_MODELS
from recdb.models.split import Split
from recdb.progress import Progress
from recdb.store.arrays import FolderStore
from recdb.tuning.stages import MOST_NEIGHBORS, Search, run
from recdb.workers import Parcel, Workers

SPLIT, SplitArrays = "split", tuple[Catalogue, Playlists, pa.Array, np.ndarray, np.ndarray, csr_array]
TABLES = dict.fromkeys(TRACK_MODELS, MOST_NEIGHBORS)


@dataclass(frozen=True)
class Attempt:
    search: Search
    parameters: Parameters
    seconds: float
    seed: int


@dataclass(frozen=True)
class Searched:
    """`stopped` ends this process's searches early. On a cluster they end with their time."""

    split: Split
    stopped: Event = field(default_factory=Event)


def attempt(searched: Searched, given: Attempt) -> tuple[list[Entry], int]:
    if given.seconds <= 0:
        return [], 0
    deadline = time.monotonic() + given.seconds

    def may_go_on() -> bool:
        return time.monotonic() < deadline and not searched.stopped.is_set()

    return run(searched.split, given.parameters, given.search, may_go_on, given.seed)


def open_searched(path: Path) -> Searched:
    catalogue, playlists, *queries = FolderStore(path).load(SPLIT, SplitArrays)
    matrices = Matrices(matrix_budget(Resources.of(threads=1), playlists.places.nnz, catalogue.size))
    return Searched(Split(Corpus(catalogue, playlists, TABLES, matrices=matrices), *queries))


class Searches:
    """Runs, stage by stage, the planned searches that are not `finished`."""

    def __init__(
        self,
        split: Split,
        stages: dict[str, list[Search]],
        finished: Container[str],
        deadline: float,
        seed: int,
        workers: Workers,
    ) -> None:
        split.corpus.neighbor_counts = TABLES
        self._searched, self._deadline, self._seed, self._workers = Searched(split), deadline, seed, workers
        self._pending = [search for searches in stages.values() for search in searches if search.key not in finished]
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        self._stack.enter_context(single_threaded_blas())
        self._folder = Path(self._stack.enter_context(TemporaryDirectory(prefix="recdb-")))
        return self

    def __exit__(self, *_: object) -> None:
        self._searched.stopped.set()
        self._stack.close()

    def run(self, stage: str, parameters: Parameters, progress: Progress) -> Iterator[tuple[Search, list[Entry], int]]:
        """Each search as it finishes, with the parameters that it found and its number of trials."""
        searches = [search for search in self._pending if search.stage == stage]
        self._pending = [search for search in self._pending if search.stage != stage]
        # A first trial takes as long as it must, so each stage has a deadline that leaves the later ones their share.
        shares = [sum(search.share for search in group) for group in (searches, self._pending)]
        deadline = time.monotonic() + (self._deadline - time.monotonic()) * shares[0] / max(sum(shares), 1)

        def attempts() -> Iterator[Attempt]:
            for place, search in enumerate(searches):
                share = self._workers.slots * search.share / sum(later.share for later in searches[place:])
                yield Attempt(search, parameters, (deadline - time.monotonic()) * min(1, share), self._seed)

        results = self._workers.run(attempt, attempts(), Parcel(self._searched, self._pack, open_searched))
        for _ in progress.track(f"Tuning {stage}", searches):
            finished, (entries, trials) = next(results)
            yield finished.search, entries, trials

    def _pack(self) -> tuple[Path, list[Path]]:
        split, store = self._searched.split, FolderStore(self._folder)
        if not store.has(SPLIT):
            corpus = split.corpus
            store.save(
                SPLIT, (corpus.catalogue, corpus.playlists, split.seeds, split.sources, split.categories, split.answers)
            )
        return self._folder, list(self._folder.iterdir())
