# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""A sparse product at chosen places only. `sampled.py` validates what comes in."""

from libc.stdint cimport int32_t

from recdb.ext.matrix cimport Matrix, Row, fetch_ahead, row_of, view

cdef float FAINT = 0.004  # an echo this weak stops fading and is not added


def sample(left_rows, right_rows, wanted_rows, bint largest, float[::1] sums, float[::1] values):
    """Fill `values`, one per entry of `wanted_rows`. `sums` is room for a number per column."""
    cdef Matrix left = view(left_rows), right = view(right_rows), wanted = view(wanted_rows)
    cdef Py_ssize_t rows = left_rows.shape[0], row, entry, i
    cdef Row weights, terms
    cdef float weight
    cdef int32_t column
    with nogil:
        for row in range(rows):
            weights = row_of(left, row)
            # The other columns keep earlier rows' sums, which nothing reads.
            for i in range(wanted.indptr[row], wanted.indptr[row + 1]):
                sums[wanted.indices[i]] = 0
            for entry in range(weights.size):
                fetch_ahead(left, left.indptr[row] + entry, left.indptr[rows] - 1, right)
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


def spread(
    seed_rows, neighbor_rows, playlist_rows, wanted_rows, float decay,
    float[::1] seeded, int32_t[::1] slots, float[:, ::1] values,
):
    """Add to `values`, a row per entry of `wanted_rows` and one spare, the echoes after and before seeds.

    `seeded` has a zero per track and `slots` the spare row's number, before and after.
    """
    cdef Matrix seeds = view(seed_rows), neighbors = view(neighbor_rows)
    cdef Matrix playlists = view(playlist_rows), wanted = view(wanted_rows)
    cdef Py_ssize_t rows = seed_rows.shape[0], row, entry, i
    cdef int32_t spare = values.shape[0] - 1, track
    cdef Row own, near, tracks
    cdef float echo, weight
    with nogil:
        for row in range(rows):
            own, near = row_of(seeds, row), row_of(neighbors, row)
            for i in range(own.size):
                seeded[own.columns[i]] = own.values[i]
            for i in range(wanted.indptr[row], wanted.indptr[row + 1]):
                slots[wanted.indices[i]] = <int32_t>i
            for entry in range(near.size):
                fetch_ahead(neighbors, neighbors.indptr[row] + entry, neighbors.indptr[rows] - 1, playlists)
                tracks, weight = row_of(playlists, near.columns[entry]), near.values[entry]
                echo = 0
                for i in range(tracks.size):
                    track = tracks.columns[i]
                    if echo > FAINT:
                        values[slots[track], 0] += weight * echo
                        echo *= decay
                    echo += seeded[track]
                echo = 0
                for i in range(tracks.size - 1, -1, -1):
                    track = tracks.columns[i]
                    if echo > FAINT:
                        values[slots[track], 1] += weight * echo
                        echo *= decay
                    echo += seeded[track]
            for i in range(own.size):
                seeded[own.columns[i]] = 0
            for i in range(wanted.indptr[row], wanted.indptr[row + 1]):
                slots[wanted.indices[i]] = spare
