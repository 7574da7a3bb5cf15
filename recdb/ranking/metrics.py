"""How good lists are, given the tracks that were hidden."""

import numpy as np
from scipy.sparse import csr_array

from recdb.challenge import LIST_LENGTH
from recdb.ext.sampled import values_at
from recdb.ext.sparse import binary, heads, lengths, per_entry, reduce_rows, steps_from_start, where
from recdb.models.catalogue import alone_if_missing

METRICS = ("r_precision", "r_precision_tracks", "r_precision_paper", "ndcg", "clicks")
DISCOUNTS = 1 / np.log2(np.arange(LIST_LENGTH) + 2)
TRACKS_PER_CLICK = 10
ARTIST_CREDIT = 0.25


def ideal_gains(answers: np.ndarray) -> np.ndarray:
    """The discounted gain of a perfect list, for each number of answers."""
    return np.cumsum(DISCOUNTS)[np.clip(answers, 1, LIST_LENGTH) - 1]


def ndcg(lists: csr_array, answers: csr_array) -> np.ndarray:
    lists = heads(lists, LIST_LENGTH)
    hits = np.flatnonzero(values_at(answers, lists))
    rows = np.searchsorted(lists.indptr, hits, side="right") - 1
    return np.bincount(rows, DISCOUNTS[hits - lists.indptr[rows]], lists.shape[0]) / ideal_gains(lengths(answers))


def measure(lists: csr_array, answers: csr_array, artists: np.ndarray, level: str = "track") -> np.ndarray:
    """A row per list, with each of METRICS. `artists` has each track's, or -1 where it is unknown.

    At the artist level, lists and answers become their distinct artists, and the three R-precisions coincide.
    """
    artists = alone_if_missing(artists)
    lists = heads(lists, LIST_LENGTH)
    if level == "artist":
        lists, answers = _artists_of(lists, artists), _artists_of(answers, artists)
    sizes = lengths(answers)
    ranks = steps_from_start(lists)
    hits, leading = values_at(answers, lists) > 0, ranks < per_entry(lists, sizes)
    exact = lengths(where(lists, hits & leading)) / sizes

    leaderboard = paper = exact
    if level == "track":
        wanted = _artists_of(answers, artists)

        def artists_found(kept: np.ndarray) -> np.ndarray:
            offered = _artists_of(where(lists, kept), artists)
            return reduce_rows(offered, np.add, values_at(wanted, offered)).astype(float)

        leaderboard = exact + ARTIST_CREDIT * artists_found(leading) / sizes
        paper = exact + ARTIST_CREDIT * artists_found(leading & ~hits) / lengths(wanted)
    no_hit = LIST_LENGTH // TRACKS_PER_CLICK + 1
    clicks = no_hit - reduce_rows(lists, np.maximum, np.where(hits, no_hit - ranks // TRACKS_PER_CLICK, 0))
    return np.column_stack([leaderboard, exact, paper, ndcg(lists, answers), clicks])


def _artists_of(tracks: csr_array, artists: np.ndarray) -> csr_array:
    """Each row's distinct artists, in order of first appearance."""
    listed, count = artists[tracks.indices], int(artists.max(initial=0)) + 1
    first = np.zeros(tracks.nnz, bool)
    first[np.unique(per_entry(tracks, np.arange(tracks.shape[0])) * count + listed, return_index=True)[1]] = True
    return where(binary(listed, tracks.indptr, count), first)


def mean_of_categories(values: np.ndarray, categories: np.ndarray) -> np.ndarray:
    return np.mean([values[categories == category].mean(axis=0) for category in np.unique(categories)], axis=0)
