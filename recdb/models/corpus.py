"""The training data, and the matrices that models derive from it."""

from collections.abc import Callable, Hashable
from threading import RLock
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array

from recdb.ext.sparse import one_per_row
from recdb.models.catalogue import Catalogue
from recdb.models.playlists import Playlists

Derived = TypeVar("Derived")


class Corpus:
    """Training playlists in order of pid, their catalogue, and the neighbour rows that a build has stored."""

    def __init__(
        self,
        catalogue: Catalogue,
        playlists: Playlists,
        stored_neighbors: Callable[[str, int], csr_array | None] = lambda model, k: None,
    ) -> None:
        self.catalogue = catalogue
        self.playlists = playlists
        self.stored_neighbors = stored_neighbors
        self._derived: dict[Hashable, Any] = {}
        self._lock = RLock()

    def derived(self, make: Callable[..., Derived], *arguments: Hashable) -> Derived:
        """`make(self, *arguments)`, computed on first use, so that a method pays only for its own models."""
        key = make, arguments
        if key not in self._derived:
            with self._lock:
                if key not in self._derived:
                    self._derived[key] = make(self, *arguments)
        return self._derived[key]

    def own_rows(self, queries: Playlists) -> csr_array:
        """Marks, for each query that is a training playlist, that playlist."""
        pids = self.playlists.pids
        rows = np.searchsorted(pids, queries.pids)
        found = np.searchsorted(pids, queries.pids, side="right") > rows
        return one_per_row(np.where(found, rows, -1), len(pids))
