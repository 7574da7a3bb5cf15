"""The training data, and the matrices that models derive from it."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from recdb.ext.sparse import column_counts, csr, one_per_row
from recdb.models.catalogue import Catalogue
from recdb.models.matrices import Matrices
from recdb.models.playlists import Playlists

Derived = TypeVar("Derived")


class Corpus:
    """Training playlists in order of pid, with their catalogue.

    `neighbor_counts` names the track models that have a table of the most played tracks' neighbours, and its k.
    `read_neighbors` reads such a table from a build's files; without it, the table is computed in memory.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        playlists: Playlists,
        neighbor_counts: Mapping[str, int],
        read_neighbors: Callable[["Corpus", str], csr_array] | None = None,
        threads: int = 1,
        matrices: Matrices | None = None,
    ) -> None:
        self.catalogue = catalogue
        self.playlists = playlists
        self.neighbor_counts = neighbor_counts
        self.read_neighbors = read_neighbors
        self.threads = threads
        self.matrices = matrices or Matrices()

    def derived(self, make: Callable[..., Derived], *arguments: Hashable) -> Derived:
        """`make(self, *arguments)`, computed on first use, so that a method pays only for its own models."""
        return self.matrices.get(make, self, arguments)

    def forget(self) -> None:
        """Free all that was derived."""
        self.matrices.clear()

    def part(self, playlists: Playlists, neighbor_counts: Mapping[str, int]) -> "Corpus":
        """A corpus of some of these playlists, or of parts of them, that knows nothing of the rest."""
        old, places = self.catalogue, playlists.places
        left_out = column_counts(self.playlists.places) - column_counts(places)
        catalogue = old.recounted(np.maximum(old.popularity - left_out, 0))
        places = csr(places.data, catalogue.numbers(old.track_ids)[places.indices], places.indptr, old.size)
        matrices = Matrices(self.matrices.budget)
        return Corpus(catalogue, replace(playlists, places=places), neighbor_counts, None, self.threads, matrices)

    def own_rows(self, queries: Playlists) -> csr_array:
        """Marks, for each query that is a training playlist, that playlist."""
        pids = self.playlists.pids
        rows = np.searchsorted(pids, queries.pids)
        found = np.searchsorted(pids, queries.pids, side="right") > rows
        return one_per_row(np.where(found, rows, -1), len(pids))
