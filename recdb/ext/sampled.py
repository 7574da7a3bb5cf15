"""Reading sparse matrices, and their products, at chosen places."""

import numpy as np
from scipy.sparse import csr_array

from recdb.ext import _sampled
from recdb.ext.rows import Rows
from recdb.ext.sparse import one_per_row


def product_at(
    left: csr_array | Rows, right: csr_array | Rows, places: csr_array | Rows, largest: bool = False
) -> np.ndarray:
    """`left @ right` at each stored entry of `places`. With `largest`, the largest term stands in for the sum."""
    left, right, places = Rows.of(left), Rows.of(right), Rows.of(places)
    if left.shape[1] != right.shape[0] or places.shape != (left.shape[0], right.shape[1]):
        raise ValueError(f"shapes do not fit: {left.shape} @ {right.shape}, read at {places.shape}")
    values = np.empty(len(places.indices), np.float32)
    _sampled.sample(left, right, places, largest, np.zeros(right.shape[1], np.float32), values)
    return values


def values_at(matrix: csr_array | Rows, places: csr_array | Rows) -> np.ndarray:
    """The matrix's value at each stored entry of `places`. Repeated entries of the matrix add up."""
    rows = matrix.shape[0]
    return product_at(one_per_row(np.arange(rows), rows), matrix, places)


def echoes_at(seeds: csr_array, neighbors: csr_array, playlists: Rows, places: Rows, decay: float) -> np.ndarray:
    """How closely each track of `places` follows (column 0) and precedes (column 1) the seeds in other playlists.

    A seed in a neighbour playlist adds its weight times the neighbour's to the next track, and `decay` times as
    much to each one after that.
    """
    if seeds.shape != places.shape or (*neighbors.shape, seeds.shape[1]) != (seeds.shape[0], *playlists.shape):
        raise ValueError(f"shapes do not fit: {seeds.shape}, {neighbors.shape}, {playlists.shape}, {places.shape}")
    count, tracks = len(places.indices), seeds.shape[1]
    values = np.zeros((count + 1, 2), np.float32)
    scratch = np.zeros(tracks, np.float32), np.full(tracks, count, np.int32)
    _sampled.spread(Rows(seeds), Rows(neighbors), playlists, places, decay, *scratch, values)
    return values[:count]
