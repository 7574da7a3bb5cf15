"""A playlist by self-learning: each chosen track joins the liked ones, and the least fitting one the unliked."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from recdb.ext.rows import Rows
from recdb.ext.sparse import one_per_row
from recdb.ext.warp import Steps, Vectors, descend

PASSES, RANDOM_NEGATIVES, RIVALS = 10, 20, 2000
STEPS = Steps(rate=0.01, bound=3.0, most_draws=30)
# All tracks are scored every few picks, and between those only the best and the worst.
PICKS_PER_SCAN, SHORTLIST = 10, 2000


@dataclass(frozen=True)
class Generator:
    """A row per track, with the most played first, so that ties go to it. `rivals` are some trained playlists."""

    tracks: np.ndarray
    artists: np.ndarray
    rivals: np.ndarray

    def generate(
        self, liked: np.ndarray, unliked: np.ndarray, n: int, per_artist: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Up to n tracks, and for each a score that is neither below 0 nor above the one before it."""
        random, is_open = np.random.default_rng(0), np.ones(len(self.tracks), bool)
        is_open[liked] = is_open[unliked] = False
        if not len(unliked):
            unliked = random.integers(len(self.tracks), size=RANDOM_NEGATIVES)
        sides = [liked.tolist(), unliked.tolist()]
        labels = Vectors.of(np.vstack([self.rivals, *(self.tracks[side].mean(axis=0) for side in sides)]))
        chosen, margins = list[int](), []
        taken: Counter[int] = Counter()
        shortlist = np.zeros(0, int)
        while len(chosen) < n:
            self._learn(sides, labels, random)
            own = labels.values[-2:]
            shortlist = shortlist[is_open[shortlist]]
            if len(chosen) % PICKS_PER_SCAN == 0 or 2 * len(shortlist) < 3 * SHORTLIST:
                shortlist = self._shortlist(own, is_open)
            if not len(shortlist):
                break
            # einsum rounds equal rows alike, where a matrix product need not.
            scores = _fit(*np.einsum("ij,kj->ki", self.tracks[shortlist], own))
            best = int(shortlist[scores.argmax()])
            chosen.append(best)
            margins.append(scores.max())
            sides[0].append(best)
            # The worst track stays open, so that a small catalogue can still fill the list.
            sides[1].append(int(shortlist[scores.argmin()]))
            is_open[best] = False
            taken[artist := self.artists[best]] += 1
            if taken[artist] == per_artist:
                is_open[self.artists == artist] = False
        return np.array(chosen, int), np.minimum.accumulate(np.array(margins, np.float32)).clip(0)

    def _shortlist(self, own: np.ndarray, is_open: np.ndarray) -> np.ndarray:
        tracks = np.flatnonzero(is_open)
        if len(tracks) <= 2 * SHORTLIST:
            return tracks
        scores = _fit(*(self.tracks @ playlist for playlist in own))[tracks]
        low, high = np.partition(scores, [SHORTLIST, -SHORTLIST])[[SHORTLIST, -SHORTLIST]]
        # Many tracks can tie at a limit, and the most played of them are enough.
        ends = [
            tracks[scores > high],
            tracks[scores == high][:SHORTLIST],
            tracks[scores < low],
            tracks[scores == low][:SHORTLIST],
        ]
        return np.unique(np.concatenate(ends))

    def _learn(self, sides: list[list[int]], labels: Vectors, random: np.random.Generator) -> None:
        """Only the last two labels move. Their wrong labels are the trained playlists, and then each other."""
        points = Vectors.of(self.tracks[sides[0] + sides[1]])
        count, side = len(points.values), np.repeat([0, 1], list(map(len, sides)))
        order, identity = (
            random.permutation(np.tile(np.arange(count), PASSES)),
            Rows(one_per_row(np.arange(count), count)),
        )
        for among in (labels, Vectors(labels.values[-2:], labels.squares[-2:])):
            first = len(among.values) - 2
            truth, pairs = Rows(one_per_row(first + side, first + 2)), (order, first + side[order])
            seed = int(random.integers(2**63))
            descend(identity, truth, pairs, points, among, STEPS, seed, learns_inputs=False, first_learning_label=first)


def _fit(liking: np.ndarray, unliking: np.ndarray) -> np.ndarray:
    """Being unlike the unliked tracks earns nothing, or their opposite would win over what was asked for."""
    return liking - np.maximum(unliking, 0)
