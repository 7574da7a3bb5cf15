"""Running a step of ranking over a batch of any playlists."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from recdb.ext.sparse import offsets
from recdb.models.corpus import Corpus
from recdb.models.parameters import Parameters
from recdb.models.playlists import Playlists
from recdb.ranking.context import Context

# A block holds the neighbours of all its seeds at once. Each query counts as some seeds, for its own scores.
SEEDS_PER_BLOCK = 4_000
SEEDS_PER_QUERY = 15


@dataclass(frozen=True)
class Ranker:
    corpus: Corpus
    parameters: Parameters
    threads: int = 1

    def run(self, queries: Playlists, step: Callable[[Context, np.ndarray], csr_array]) -> csr_array:
        """The rows that `step` gives for each block of one category, and its row numbers, in the queries' order."""
        blocks = _blocks(queries)

        def answer(rows: np.ndarray) -> csr_array:
            return step(Context(self.corpus, self.parameters, queries.take(rows)), rows)

        if len(blocks) == 1:
            return answer(blocks[0])
        with ThreadPoolExecutor(self.threads) as pool:
            answers = list(pool.map(answer, blocks))
        return vstack(answers, format="csr")[np.argsort(np.concatenate(blocks))]


def _blocks(queries: Playlists) -> list[np.ndarray]:
    blocks = []
    # The categories with most seeds go first, so that the threads finish together.
    for category in np.unique(queries.categories)[::-1]:
        rows = np.flatnonzero(queries.categories == category)
        numbers = offsets(queries.sizes[rows] + SEEDS_PER_QUERY)[:-1] // SEEDS_PER_BLOCK
        blocks += np.split(rows, np.flatnonzero(np.diff(numbers)) + 1)
    return blocks
