# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The k largest positive values in each row of a sparse product. `top_k.py` validates what comes in."""

from libc.math cimport powf
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcpy, memset

from recdb.ext.matrix cimport Matrix, Row, fetch_ahead, row_of, view

cdef extern from "processor.h":
    bint has_vector_split() noexcept nogil
    Py_ssize_t vector_split(int64_t *keys, Py_ssize_t size, int64_t pivot, int64_t *spare) noexcept nogil

cdef extern from *:
    bint likely(bint condition) noexcept nogil  # a macro of Cython's own

# A score's bits above the complement of its column: one comparison ranks by score, then by lower column.
ctypedef int64_t Key

cdef enum:
    STRIDE = 32  # columns that one vectorised comparison can pass over
    SWEEP_SHARE = 10  # a row with more products than 1 / this of the columns is swept

cdef struct Best:
    Key *keys
    Key *spare
    Py_ssize_t size, k, limit, offered
    Key floor  # keys at or below it cannot be among the k best

cdef struct Tversky:
    const float *column_terms  # NULL for a plain dot product
    float row_term, overlap_weight

cdef struct Agreement:
    const uint64_t *column_codes
    uint64_t own


cdef inline Key pack(float score, int32_t column) noexcept nogil:
    cdef int32_t bits
    memcpy(&bits, &score, 4)
    return <Key>bits * (<Key>1 << 32) + <uint32_t>~column


cdef inline float score_of(Key key) noexcept nogil:
    cdef int32_t bits = <int32_t>(key >> 32)
    cdef float score
    memcpy(&score, &bits, 4)
    return score


cdef bint use_vectors = has_vector_split()


def allow_vector_instructions(bint allowed):
    """Let tests run the portable code on a processor that would not need it."""
    global use_vectors
    use_vectors = allowed and has_vector_split()


cdef inline Py_ssize_t split(Key *keys, Py_ssize_t size, Key pivot, Key *spare) noexcept nogil:
    """Pack the keys above the pivot at the front, copy those below it to `spare`, and count the former."""
    if use_vectors:
        return vector_split(keys, size, pivot, spare)
    cdef Py_ssize_t i, above = 0, below = 0
    cdef Key key
    for i in range(size):
        key = keys[i]
        keys[above] = spare[below] = key
        above += key > pivot
        below += key < pivot
    return above


cdef inline Py_ssize_t partition(Key *keys, Py_ssize_t size, Py_ssize_t wanted, Key *spare) noexcept nogil:
    """Arrange distinct keys around a pivot and return its place. Those after it are dropped if not `wanted`."""
    cdef Key a = keys[size // 4], b = keys[size // 2], c = keys[size - 1 - size // 4]
    cdef Key pivot = max(min(a, b), min(max(a, b), c))
    if 4 * wanted < size:
        pivot = max(a, b, c)
    elif 4 * wanted > 3 * size and wanted < size:
        pivot = min(a, b, c)
    cdef Py_ssize_t place = split(keys, size, pivot, spare)
    keys[place] = pivot
    if place < wanted:
        memcpy(keys + place + 1, spare, (size - place - 1) * sizeof(Key))
    return place


cdef void sort_keys(Key *keys, Py_ssize_t size, Key *spare) noexcept nogil:
    cdef Py_ssize_t place, i
    cdef Key key, other
    while size > 12:
        place = partition(keys, size, size, spare)
        # Recursing into the smaller side bounds the depth.
        if 2 * place < size:
            sort_keys(keys, place, spare)
            keys, size = keys + place + 1, size - place - 1
        else:
            sort_keys(keys + place + 1, size - place - 1, spare)
            size = place
    for place in range(1, size):
        key = keys[place]
        for i in range(place):
            other = keys[i]
            keys[i] = max(key, other)
            key = min(key, other)
        keys[place] = key


cdef void trim(Best *best, Py_ssize_t slack) noexcept nogil:
    """Keep the best k to k + slack keys, and raise the floor to the best one dropped."""
    cdef Py_ssize_t kept = 0, place
    while best.size > best.k + slack:
        place = kept + partition(best.keys + kept, best.size - kept, best.k - kept, best.spare)
        if place >= best.k:
            best.size, best.floor = place, best.keys[place]
        else:
            kept = place + 1
            if kept == best.k:
                best.size, best.floor = kept, best.keys[place]


cdef inline float finish(float overlap, int32_t column, Tversky tversky) noexcept nogil:
    if tversky.column_terms == NULL:
        return overlap
    if overlap <= 0:
        return 0
    return overlap / (tversky.row_term + tversky.column_terms[column] + tversky.overlap_weight * overlap)


cdef inline int bit_count(uint64_t bits) noexcept nogil:
    bits -= (bits >> 1) & 0x5555555555555555ULL
    bits = (bits & 0x3333333333333333ULL) + ((bits >> 2) & 0x3333333333333333ULL)
    return <int>((((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL) >> 56)


cdef void add_agreeing(float *sums, Row terms, float weight, Agreement agreement) noexcept nogil:
    cdef Py_ssize_t i
    cdef uint64_t shared
    cdef int measured
    for i in range(terms.size):
        shared = agreement.own & agreement.column_codes[terms.columns[i]]
        measured = bit_count(shared >> 44)
        sums[terms.columns[i]] += weight * terms.values[i] * (11 + 4 * bit_count(shared << 20) - measured) / 11


cdef bint collect_scaled(Best *best, Row row, float weight, Row excluded) noexcept nogil:
    """A short cut for a left row with one entry, as half of all tracks have: there is nothing to add up."""
    if row.size > 2 * best.limit or excluded.size > 1:
        return False
    cdef int32_t unwanted = excluded.columns[0] if excluded.size else -1
    cdef Key *keys = best.keys
    cdef Py_ssize_t i
    cdef int unsorted = 0
    for i in range(1, row.size):
        unsorted |= row.columns[i - 1] >= row.columns[i]
    if unsorted:
        return False
    for i in range(row.size):
        keys[i] = pack(weight * row.values[i] * <float>(row.columns[i] != unwanted), row.columns[i])
    best.size = split(keys, row.size, best.floor, best.spare)
    return True


cdef void collect_listed(Best *best, float *sums, const int32_t *columns, Py_ssize_t count, Tversky tversky) noexcept nogil:
    """Offer the listed columns' sums and clear them, so that a repeated column counts once."""
    cdef Py_ssize_t start = 0, stop, i, size
    cdef Key *keys = best.keys
    cdef Key key, floor
    cdef bint settled
    while start < count:
        stop = min(count, start + best.limit)
        size, floor = best.size, best.floor
        # Once few keys pass the floor, a branch is predictable and beats storing each one.
        settled = best.offered > 8 * best.limit
        for i in range(start, stop):
            key = pack(finish(sums[columns[i]], columns[i], tversky), columns[i])
            sums[columns[i]] = 0
            if settled and likely(key <= floor):
                continue
            keys[size] = key
            size += key > floor
        best.offered += stop - start
        best.size, start = size, stop
        if size >= best.limit:
            trim(best, best.k // 2)


cdef void collect_all(Best *best, float *sums, Py_ssize_t columns, Tversky tversky) noexcept nogil:
    """Offer and clear every sum, for rows that touch so many columns that a sweep is cheaper."""
    cdef int32_t stride[STRIDE]
    cdef Py_ssize_t block, start, i
    cdef float floor
    cdef int rivals
    for block in range((columns + STRIDE - 1) // STRIDE):
        start = block * STRIDE
        # A later column loses a tie, so only a higher score counts.
        floor = score_of(best.floor) if tversky.column_terms == NULL else 0
        rivals = 0
        for i in range(STRIDE):
            rivals += sums[start + i] > floor
        if rivals:
            for i in range(STRIDE):
                stride[i] = <int32_t>(start + i)
            collect_listed(best, sums, stride, min(<Py_ssize_t>STRIDE, columns - start), tversky)
    memset(sums, 0, columns * sizeof(float))


def count_products(left_rows, right_rows, int64_t[::1] products):
    """Fill `products` with the number of multiplications that each row needs."""
    cdef Matrix left = view(left_rows)
    cdef const int64_t[::1] starts = right_rows.indptr
    cdef int64_t row, entry, total
    with nogil:
        for row in range(products.shape[0]):
            total = 0
            for entry in range(left.indptr[row], left.indptr[row + 1]):
                total += starts[left.indices[entry] + 1] - starts[left.indices[entry]]
            products[row] = total


def top_k_block(
    left_rows, right_rows, excluded_rows, const int64_t[::1] products, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t k,
    const float[::1] row_terms, const float[::1] column_terms, float overlap_weight, float power, bint ordered,
    const uint64_t[::1] row_codes, const uint64_t[::1] column_codes, Py_ssize_t first_layered,
    const int32_t[::1] labels, int64_t[::1] counts, int32_t[::1] indices, float[::1] values,
):
    """Write rows start to stop one after another, set their counts, and return how many values that took."""
    cdef Matrix left = view(left_rows)
    cdef Matrix right = view(right_rows)
    cdef Matrix excluded = view(excluded_rows)
    cdef Py_ssize_t columns = right_rows.shape[1], written = 0, row, entry, i
    cdef Row weights, terms, unwanted
    cdef float weight
    cdef Py_ssize_t last_entry = left.indptr[stop] - 1
    cdef Tversky tversky
    tversky.column_terms = NULL if column_terms is None else &column_terms[0]
    tversky.row_term, tversky.overlap_weight = 0, overlap_weight
    cdef const int32_t *label = NULL if labels is None else &labels[0]
    cdef Agreement agreement
    agreement.column_codes = NULL if column_codes is None else &column_codes[0]
    cdef bint is_plain = tversky.column_terms == NULL and agreement.column_codes == NULL
    cdef Best best
    best.k, best.limit = k, 2 * k + STRIDE
    best.keys = <Key *>malloc((4 * best.limit + 8) * sizeof(Key))
    best.spare = best.keys + 2 * best.limit
    cdef float *sums = <float *>calloc(columns + STRIDE, sizeof(float))
    try:
        if best.keys == NULL or sums == NULL:
            raise MemoryError
        with nogil:
            for row in range(start, stop):
                best.size, best.offered, best.floor = 0, 0, pack(0, 0)
                if tversky.column_terms != NULL:
                    tversky.row_term = row_terms[row]
                weights, unwanted = row_of(left, row), row_of(excluded, row)
                if weights.size == 1 and is_plain and collect_scaled(
                    &best, row_of(right, weights.columns[0]), weights.values[0], unwanted
                ):
                    fetch_ahead(left, left.indptr[row], last_entry, right)
                else:
                    for entry in range(weights.size):
                        fetch_ahead(left, left.indptr[row] + entry, last_entry, right)
                        terms, weight = row_of(right, weights.columns[entry]), weights.values[entry]
                        if weights.columns[entry] >= first_layered:
                            agreement.own = row_codes[row]
                            add_agreeing(sums, terms, weight, agreement)
                        else:
                            for i in range(terms.size):
                                sums[terms.columns[i]] += weight * terms.values[i]
                    for i in range(unwanted.size):
                        sums[unwanted.columns[i]] = 0
                    if products[row] * SWEEP_SHARE > columns:
                        collect_all(&best, sums, columns, tversky)
                    else:
                        for entry in range(weights.size):
                            terms = row_of(right, weights.columns[entry])
                            collect_listed(&best, sums, terms.columns, terms.size, tversky)
                trim(&best, 0)
                if ordered:
                    sort_keys(best.keys, best.size, best.spare)

                for i in range(best.size):
                    indices[written + i] = ~<int32_t>best.keys[i]
                    values[written + i] = score_of(best.keys[i])
                if label != NULL:
                    for i in range(written, written + best.size):
                        indices[i] = label[indices[i]]
                if power != 1:
                    for i in range(written, written + best.size):
                        values[i] = powf(values[i], power)
                counts[row] = best.size
                written += best.size
    finally:
        free(best.keys)
        free(sums)
    return written
