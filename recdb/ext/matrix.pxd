"""How the kernels see a validated CSR matrix."""

cimport cython
from libc.stdint cimport int32_t, int64_t

cdef extern from "processor.h":
    void prefetch(const void *address) noexcept nogil

cdef enum:
    LOOKAHEAD = 4  # rows of the right matrix that are fetched ahead of use

cdef struct Matrix:
    const int64_t *indptr
    const int32_t *indices
    const float *data

cdef struct Row:
    const int32_t *columns
    const float *values
    Py_ssize_t size


cdef inline Matrix view(object rows) except *:
    """The arrays of a `Rows`, which the caller keeps alive."""
    cdef const int64_t[::1] indptr = rows.indptr
    cdef const int32_t[::1] indices = rows.indices
    cdef const float[::1] data = rows.data
    cdef Matrix matrix
    with cython.boundscheck(False):
        matrix.indptr, matrix.indices, matrix.data = &indptr[0], &indices[0], &data[0]
    return matrix


cdef inline Row row_of(Matrix matrix, int64_t number) noexcept nogil:
    cdef Row row
    cdef int64_t first = matrix.indptr[number]
    row.columns, row.values, row.size = matrix.indices + first, matrix.data + first, matrix.indptr[number + 1] - first
    return row


cdef inline void fetch_ahead(Matrix left, int64_t entry, int64_t last_entry, Matrix right) noexcept nogil:
    """Rows of the right matrix are short and scattered, so waiting for them would cost more than the sums."""
    prefetch(right.indptr + left.indices[min(entry + 2 * LOOKAHEAD, last_entry)])
    cdef int32_t ahead = left.indices[min(entry + LOOKAHEAD, last_entry)]
    cdef int64_t i = right.indptr[ahead], stop = min(right.indptr[ahead + 1], i + 256)
    while i < stop:
        prefetch(right.indices + i)
        prefetch(right.data + i)
        i += 16
