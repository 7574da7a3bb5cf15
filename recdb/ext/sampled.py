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
