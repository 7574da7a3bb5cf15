"""Adding up scores and putting them in order."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from recdb.ext.sparse import csr, where
from recdb.ext.top_k import top_k
from recdb.models.playlists import Playlists


def blend(queries: Playlists, parts: Sequence[tuple[float | np.ndarray, csr_array]], depth: int) -> csr_array:
    """The best `depth` tracks by a weighted sum of scores, without the seeds. A weight can differ per query."""
    count = len(queries)
    if not parts:
        return csr_array(queries.places.shape, dtype=np.float32)
    weights = np.stack([np.broadcast_to(weight, count) for weight, _ in parts], axis=1).astype(np.float32)
    rows = np.arange(count)[:, None] + count * np.arange(len(parts))
    mixing = csr(weights.ravel(), rows.ravel(), np.arange(count + 1) * len(parts), count * len(parts))
    stacked = vstack([scores for _, scores in parts], format="csr")
    return top_k(where(mixing, mixing.data != 0), stacked, depth, exclude=queries.places, ordered=True)
