"""The one check between SciPy's matrices and the kernels."""

import numpy as np
from scipy.sparse import csr_array

from recdb.ext.sparse import INT32_MAX, csr


class Rows:
    """A CSR matrix in the kernel's types, checked once so that the kernel can trust every index."""

    def __init__(self, matrix: csr_array) -> None:
        self.shape = rows, columns = matrix.shape
        indptr, indices = matrix.indptr, matrix.indices
        if max(rows, columns) > INT32_MAX:
            raise ValueError(f"the matrix has shape {self.shape}; the limit is {INT32_MAX} rows and columns")
        if len(indptr) != rows + 1 or indptr[0] != 0 or np.any(indptr[1:] < indptr[:-1]):
            raise ValueError("the matrix is malformed: indptr must start at 0 and rise with each row")
        size = indptr[-1]
        if size > min(len(indices), len(matrix.data)):
            raise ValueError("the matrix is malformed: indptr points past the stored values")
        if size and not 0 <= indices[:size].min() <= indices[:size].max() < columns:
            raise ValueError(f"the matrix is malformed: a column index is outside 0 to {columns - 1}")
        self.indptr = np.ascontiguousarray(indptr, np.int64)
        self.indices = np.ascontiguousarray(indices[:size], np.int32)
        with np.errstate(over="ignore"):
            self.data = np.ascontiguousarray(matrix.data[:size].astype(np.float32, casting="same_kind", copy=False))
        if not np.isfinite(self.data).all():
            raise ValueError("the matrix holds NaN, infinity or a value too large for float32")

    @classmethod
    def of(cls, matrix: "csr_array | Rows") -> "Rows":
        return matrix if isinstance(matrix, Rows) else cls(matrix)

    def to_csr(self) -> csr_array:
        return csr(self.data, self.indices, self.indptr, self.shape[1])
