"""The kernel's public form: the nearest rows of any sparse matrix."""

import numpy as np
from scipy.sparse import csr_array, issparse, sparray, spmatrix

from recdb.ext.rows import Rows
from recdb.ext.sparse import one_per_row
from recdb.ext.top_k import top_k


def nearest_neighbors(matrix: sparray | spmatrix, k: int = 100, threads: int = 2) -> sparray | spmatrix:
    """Each row's k best other rows by dot product, as a square float32 CSR matrix of those products.

    The search is exact. Only positive products count, so a row can have fewer than k neighbours. A tie goes to
    the row with more stored values, then to the earlier row. Within a row, neighbours come in no set order.
    """
    if not issparse(matrix) or matrix.ndim != 2:
        raise TypeError(f"nearest_neighbors needs a two-dimensional scipy.sparse matrix, not {type(matrix).__name__}")
    matrix = matrix.tocsr()
    rows = Rows(matrix)
    count = rows.shape[0]
    # Numbered by size, the rows that are hit most often share a few cache lines, whatever order they came in.
    order = np.argsort(-np.diff(rows.indptr), kind="stable").astype(np.int32)
    places = np.empty_like(order)
    places[order] = np.arange(count, dtype=np.int32)
    columns = rows.to_csr()[order].T.tocsr()
    nearest = top_k(rows, columns, k, exclude=one_per_row(places, count), labels=order, threads=threads)
    return nearest if isinstance(matrix, csr_array) else type(matrix)(nearest)
