"""The three boosts of section 6 of the paper. Each leaves a category where its weight is 0 as it is."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recdb.ext.rows import Rows
from recdb.ext.sparse import csr, heads, normalized, one_per_row, steps_from_end, where, with_values
from recdb.ext.top_k import top_k
from recdb.models.base import Settings
from recdb.models.corpus import Corpus
from recdb.models.matrices import storable
from recdb.models.registry import TRACK_MODELS
from recdb.ranking.blend import blend
from recdb.ranking.context import Context

# The model whose neighbours the boosts with a `k` read.
SIMILARITY = "cf_track"


@dataclass(frozen=True)
class Boost:
    """Adds `weight` times a bonus to a ranking's scores, once those are divided by their `norm`."""

    name: str
    bonus: Callable[[Context, Settings, csr_array], csr_array]
    norm: int

    def __call__(self, context: Context, ranking: csr_array) -> csr_array:
        settings = context.settings(self.name)
        if not settings["weight"]:
            return ranking
        parts = [(1.0, normalized(ranking, self.norm)), (settings["weight"], self.bonus(context, settings, ranking))]
        return blend(context.queries.places, parts, context.ranking_depth)


def _gap_bonus(context: Context, settings: Settings, ranking: csr_array) -> csr_array:
    """For the leading candidates, the sum over adjacent seeds of their similarity to both."""
    seeds, similar = _neighbors(context, settings, context.queries.places)
    similar = normalized(similar, 1)
    lefts = np.flatnonzero(steps_from_end(seeds) > 0)
    fits = similar[seeds.indices[lefts]].multiply(similar[seeds.indices[lefts + 1]])
    shares = np.maximum(seeds.data[lefts + 1] - seeds.data[lefts], 1) ** -settings["distance_power"]
    gaps = csr(shares, np.arange(len(lefts)), np.searchsorted(lefts, seeds.indptr), len(lefts))
    leading = heads(ranking, int(settings["candidates"]))
    return (gaps @ fits).multiply(with_values(leading, np.ones(leading.nnz)))


def _tail_bonus(context: Context, settings: Settings, ranking: csr_array) -> csr_array:
    """The neighbours of the last seeds."""
    tail = where(context.queries.places, steps_from_end(context.queries.places) < settings["seeds"])
    shares = np.log(tail.data) * settings["discount"] ** steps_from_end(tail)
    seeds, similar = _neighbors(context, settings, with_values(tail, shares))
    return top_k(seeds, normalized(similar, 2), context.ranking_depth, exclude=context.queries.places)


def _album_bonus(context: Context, settings: Settings, ranking: csr_array) -> csr_array:
    """1 for the most played other tracks of the album that the last two seeds share."""
    places, albums = context.queries.places, context.corpus.catalogue.albums
    shared = np.full(len(context.queries), -1)
    rows = np.flatnonzero(context.queries.sizes >= 2)
    last, previous = (albums[places.indices[places.indptr[rows + 1] - step]] for step in (1, 2))
    shared[rows] = np.where(last == previous, last, -1)
    members = context.corpus.derived(_album_tracks)
    return top_k(one_per_row(shared, members.shape[0]), members, int(settings["tracks"]), exclude=places)


def _neighbors(context: Context, settings: Settings, seeds: csr_array) -> tuple[csr_array, csr_array]:
    return TRACK_MODELS[SIMILARITY].neighbors(context.corpus, seeds, int(settings["k"]))


@storable
def _album_tracks(corpus: Corpus) -> Rows:
    return Rows(corpus.catalogue.played_members(corpus.catalogue.albums))


BOOSTS = (Boost("gap_boost", _gap_bonus, 1), Boost("tail_boost", _tail_bonus, 2), Boost("album_boost", _album_bonus, 1))
