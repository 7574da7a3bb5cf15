"""BM25 weighting."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recdb.ext.sparse import column_counts, per_entry, reduce_rows, with_values

K1, B = 1.2, 0.75
# In a tiny corpus a term can be in nearly every document, where the formula would drop or invert it.
SMALLEST_IDF = 0.05


@dataclass(frozen=True)
class Bm25:
    """The statistics of a collection, which weigh its own documents and new ones alike."""

    idf: np.ndarray
    mean_length: float

    @classmethod
    def fit(cls, documents: csr_array) -> "Bm25":
        return cls.of(documents.shape[0], column_counts(documents), documents.data.sum(dtype=np.float64))

    @classmethod
    def of(cls, documents: float, frequencies: np.ndarray, total_length: float) -> "Bm25":
        documents = max(documents, 1)
        idf = np.maximum(np.log(documents / (1 + frequencies)), SMALLEST_IDF)
        return cls(idf.astype(np.float32), float(total_length / documents) or 1.0)

    def weigh(self, documents: csr_array, lengths: np.ndarray | None = None) -> csr_array:
        """Weigh rows as documents. Give their `lengths` if `documents` holds only a part of each."""
        lengths = reduce_rows(documents, np.add) if lengths is None else lengths
        damping = per_entry(documents, (K1 * (1 - B + B * lengths / self.mean_length)).astype(np.float32))
        # In place, since each array has a value per entry of the corpus.
        damping += documents.data
        weights = np.divide(documents.data, damping, out=damping)
        weights *= self.idf[documents.indices]
        weights *= K1 + 1
        return with_values(documents, weights)
