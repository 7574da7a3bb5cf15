"""Adding up scores and putting them in order."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from recdb.ext.sparse import csr, where
from recdb.ext.top_k import top_k


def blend(excluded: csr_array, parts: Sequence[tuple[float | np.ndarray, csr_array]], depth: int) -> csr_array:
    """The best `depth` columns of a weighted sum of scores, in order. A weight can differ per row."""
    count = excluded.shape[0]
    if not parts:
        return csr_array(excluded.shape, dtype=np.float32)
    weights = np.stack([np.broadcast_to(weight, count) for weight, _ in parts], axis=1).astype(np.float32)
    rows = np.arange(count)[:, None] + count * np.arange(len(parts))
    mixing = csr(weights.ravel(), rows.ravel(), np.arange(count + 1) * len(parts), count * len(parts))
    stacked = vstack([scores for _, scores in parts], format="csr")
    return top_k(where(mixing, mixing.data != 0), stacked, depth, exclude=excluded, ordered=True)
