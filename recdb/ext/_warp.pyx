# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Stochastic descent on the WARP loss. `warp.py` validates what comes in."""

from libc.math cimport sqrtf
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy, memset

from recdb.ext.matrix cimport Matrix, Row, row_of, view

cdef extern from "processor.h":
    void prefetch(const void *address) noexcept nogil

cdef enum:
    SIZE = 64  # fixed, so that the compiler unrolls and vectorises every loop
    LANES = 16

DIMENSIONS = SIZE


cdef inline float dot(const float *one, const float *other) noexcept nogil:
    """In lanes with a fixed order, which vectorises without reordering any sum."""
    cdef float lanes[LANES]
    cdef int i
    for i in range(LANES):
        lanes[i] = (one[i] * other[i] + one[i + 16] * other[i + 16]) + (
            one[i + 32] * other[i + 32] + one[i + 48] * other[i + 48]
        )
    for i in range(4):
        lanes[i] = (lanes[i] + lanes[i + 4]) + (lanes[i + 8] + lanes[i + 12])
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])


cdef inline void add(float *target, const float *source, float factor) noexcept nogil:
    cdef int i
    for i in range(SIZE):
        target[i] += factor * source[i]


cdef inline void descend_row(
    float *row, float *squares, const float *direction, float square, float slope, float rate, float bound
) noexcept nogil:
    """One AdaGrad step against the gradient `slope * direction`, whose direction has the squared length `square`."""
    squares[0] += slope * slope * square
    add(row, direction, -rate * slope / sqrtf(squares[0]))
    cdef float length = dot(row, row)
    cdef int i
    if length > bound * bound:
        length = bound / sqrtf(length)
        for i in range(SIZE):
            row[i] *= length


cdef inline int32_t draw(uint64_t *state, int32_t first, int32_t count) noexcept nogil:
    state[0] = state[0] * 6364136223846793005ULL + 1442695040888963407ULL
    return first + <int32_t>(((state[0] >> 32) * <uint64_t>count) >> 32)


cdef inline bint holds(Row row, int32_t column) noexcept nogil:
    cdef Py_ssize_t low = 0, high = row.size, middle
    while low < high:
        middle = (low + high) // 2
        if row.columns[middle] < column:
            low = middle + 1
        else:
            high = middle
    return low < row.size and row.columns[low] == column


def descend(
    input_rows, label_rows, const int32_t[::1] tracks, const int32_t[::1] positives, int32_t second_task,
    float[:, ::1] inputs, float[::1] input_squares, float[:, ::1] shared, float[::1] shared_squares,
    float[:, ::1] labels, float[::1] label_squares, bint learns_inputs, int32_t first_learning_label,
    const float[::1] losses, int most_draws, float rate, float shared_rate, float bound, uint64_t seed,
):
    """One step for each track and its true label. Returns how many steps found a wrong label that ranked too high."""
    cdef Matrix features = view(input_rows), truth = view(label_rows)
    cdef bint is_shared = shared is not None
    cdef float summed[SIZE]
    cdef float point[SIZE]
    cdef float pull[SIZE]
    cdef float summed_pull[SIZE]
    cdef Py_ssize_t steps = tracks.shape[0], step, i, updates = 0
    cdef int32_t positive, wrong, following, first, count, feature
    cdef int draws
    cdef float true_score, loss, square
    cdef Row own
    with nogil:
        for step in range(steps):
            own = row_of(features, tracks[min(step + 2, steps - 1)])
            prefetch(own.columns)
            prefetch(own.values)
            prefetch(features.indptr + tracks[min(step + 4, steps - 1)])
            own, positive = row_of(features, tracks[step]), positives[step]
            first = 0 if positive < second_task else second_task
            count = second_task if positive < second_task else <int32_t>labels.shape[0] - second_task
            following = draw(&seed, first, count)

            memset(summed, 0, sizeof(summed))
            for i in range(own.size):
                add(summed, &inputs[own.columns[i], 0], own.values[i])
            if is_shared:
                for i in range(SIZE):
                    point[i] = dot(&shared[i, 0], summed)
            else:
                memcpy(point, summed, sizeof(point))

            true_score, loss = dot(&labels[positive, 0], point), 0
            for draws in range(1, min(most_draws, 2 * (count - 1)) + 1):
                wrong, following = following, draw(&seed, first, count)
                for i in range(0, SIZE, 16):
                    prefetch(&labels[following, i])
                if dot(&labels[wrong, 0], point) + 1 > true_score and not holds(row_of(truth, tracks[step]), wrong):
                    loss = losses[max((count - 1) // draws, 1)]
                    break
            if loss == 0:
                continue

            updates += 1
            for i in range(SIZE):
                pull[i] = labels[wrong, i] - labels[positive, i]
            square = dot(point, point)
            if positive >= first_learning_label:
                descend_row(&labels[positive, 0], &label_squares[positive], point, square, -loss, rate, bound)
            if wrong >= first_learning_label:
                descend_row(&labels[wrong, 0], &label_squares[wrong], point, square, loss, rate, bound)
            if not learns_inputs:
                continue
            if is_shared:
                memset(summed_pull, 0, sizeof(summed_pull))
                square = dot(summed, summed)
                for i in range(SIZE):
                    add(summed_pull, &shared[i, 0], pull[i])
                    descend_row(&shared[i, 0], &shared_squares[i], summed, square, loss * pull[i], shared_rate, bound)
                memcpy(pull, summed_pull, sizeof(pull))
            square = dot(pull, pull)
            for i in range(own.size):
                feature = own.columns[i]
                descend_row(&inputs[feature, 0], &input_squares[feature], pull, square, loss * own.values[i], rate, bound)
    return updates
