"""Which playlists evaluation and tuning hide. One seed gives both the same order, so they never share any."""

from dataclasses import dataclass

import numpy as np
from duckdb import DuckDBPyConnection

from recdb.challenge import CATEGORIES
from recdb.errors import RecdbError
from recdb.models.corpus import Corpus
from recdb.models.split import Split, challenge_masks, cut_ends, hold_out, whole_masks

EVALUATED_SHARE, SEARCHED_SHARE, MOST_HELD_OUT = 0.1, 0.2, 10_000


@dataclass(frozen=True)
class Splitter:
    """Masked queries get pids from `first_pid`, which no loaded playlist has."""

    corpus: Corpus
    seed: int
    first_pid: int

    def evaluation(self, playlists: int | None = None, whole: bool = False) -> Split:
        """A tenth of the playlists as the challenge's queries or, with `whole` or if none fits, without their ends."""
        order = self._order()
        if playlists is not None and not 0 < playlists < len(order):
            raise RecdbError(f"--playlists must be from 1 to {len(order) - 1:,}, so that some are left to learn from.")
        rows = order[: playlists or _share(order, EVALUATED_SHARE)]
        masks = [] if whole else challenge_masks(self.corpus.playlists, rows, np.random.default_rng([self.seed, 1]))
        if masks:
            return _usable(hold_out(self.corpus, rows, masks, {}, self.first_pid))
        return _usable(cut_ends(self.corpus, whole_masks(self.corpus.playlists, rows), {}))

    def tuning(self) -> tuple[Split, Split]:
        """Queries to search on and queries to judge the result by, with one corpus that has neither."""
        order, playlists = self._order(), self.corpus.playlists
        judges = _share(order, EVALUATED_SHARE)
        rows, masks = order[: judges + _share(order, SEARCHED_SHARE)], []
        for stream, part in enumerate((rows[:judges], rows[judges:]), 1):
            fitting = challenge_masks(playlists, part, np.random.default_rng([self.seed, stream]), need_titles=False)
            masks += fitting or whole_masks(playlists, part)
        split = hold_out(self.corpus, rows, masks, {}, self.first_pid)
        judging = np.isin(split.sources, playlists.pids[rows[:judges]])
        return _usable(split.take(np.flatnonzero(~judging))), _usable(split.take(np.flatnonzero(judging)))

    def _order(self) -> np.ndarray:
        order = np.random.default_rng([self.seed, 0]).permutation(np.flatnonzero(self.corpus.playlists.sizes > 1))
        if len(order) < 3:
            raise RecdbError("This takes at least 3 playlists of two or more tracks. Add more with `recdb load`.")
        return order


def next_pid(connection: DuckDBPyConnection) -> int:
    # Pids that are hashes can come too near the top of their range to count on from.
    return connection.execute("SELECT coalesce(max(pid), 0) + 1 FROM playlists WHERE pid < 2 ** 62").fetchall()[0][0]


def missing_categories(split: Split) -> str | None:
    """A sentence on the categories that the split lacks."""
    missing = [str(category) for category in CATEGORIES if category not in split.categories]
    if not missing:
        return None
    cause = (
        "has the length that they need"
        if split.corpus.playlists.titled.any()
        else "has a title, or the length that they need"
    )
    if len(missing) == len(CATEGORIES):
        return f"None of the ten categories exists, as no hidden playlist {cause}. Playlists lost their ends instead."
    return f"Categories left out, as no hidden playlist {cause}: {', '.join(missing)}. The mean is over the others."


def _share(order: np.ndarray, share: float) -> int:
    return int(np.clip(share * len(order), 1, MOST_HELD_OUT))


def _usable(split: Split) -> Split:
    if not len(split.seeds):
        raise RecdbError("No hidden track occurs in the other playlists, so there is nothing to find. Load more.")
    return split
