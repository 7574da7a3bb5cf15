# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""A sparse product at chosen places only. `sampled.py` validates what comes in."""

from libc.stdint cimport int32_t

from recdb.ext.matrix cimport Matrix, Row, row_of, view


def sample(left_rows, right_rows, wanted_rows, bint largest, float[::1] sums, float[::1] values):
    """Fill `values`, one per entry of `wanted_rows`. `sums` has a zero per column, before and after."""
    cdef Matrix left = view(left_rows), right = view(right_rows), wanted = view(wanted_rows)
    cdef Py_ssize_t rows = left_rows.shape[0], row, entry, i
    cdef Row weights, terms
    cdef float weight
    cdef int32_t column
    with nogil:
        for row in range(rows):
            weights = row_of(left, row)
            for entry in range(weights.size):
                terms, weight = row_of(right, weights.columns[entry]), weights.values[entry]
                if largest:
                    for i in range(terms.size):
                        column = terms.columns[i]
                        sums[column] = max(sums[column], weight * terms.values[i])
                else:
                    for i in range(terms.size):
                        sums[terms.columns[i]] += weight * terms.values[i]
            for i in range(wanted.indptr[row], wanted.indptr[row + 1]):
                values[i] = sums[wanted.indices[i]]
            for entry in range(weights.size):
                terms = row_of(right, weights.columns[entry])
                for i in range(terms.size):
                    sums[terms.columns[i]] = 0
