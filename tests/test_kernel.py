import numpy as np
import pytest
from scipy import sparse

import recdb
from recdb.ext import _top_k
from recdb.ext.rows import Rows
from recdb.ext.sampled import echoes_at, product_at
from recdb.ext.top_k import Tversky, top_k


@pytest.fixture(params=[True, False], ids=["vector", "portable"], autouse=True)
def instructions(request):
    _top_k.allow_vector_instructions(request.param)
    yield
    _top_k.allow_vector_instructions(True)


def random_matrix(random, shape, low=1):
    """Small whole numbers, which add up exactly and tie often, in rows from empty to nearly full."""
    density = random.choice([0, 1 / shape[1], 0.01, 0.05, 0.6], (shape[0], 1))
    return (random.random(shape) < density) * random.integers(low, 4, shape).astype(np.float32)


def twin(scores, k):
    """Each row's k best positive columns, best first, with ties going to the lower column."""
    order = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    return [[column for column in row if scores[number, column] > 0] for number, row in enumerate(order.tolist())]


def columns_by_row(matrix):
    return [row.tolist() for row in np.split(matrix.indices, matrix.indptr[1:-1])]


@pytest.mark.parametrize("seed", range(25))
def test_top_k_matches_numpy(seed):
    random = np.random.default_rng(seed)
    rows, inner, columns = random.integers(1, [80, 200, 4000])
    left, right = (
        random_matrix(random, (rows, inner), -2 if seed % 3 == 0 else 1),
        random_matrix(random, (inner, columns)),
    )
    excluded = random_matrix(random, (rows, columns))
    k = int(random.choice([1, 3, 20, 300, 5000]))
    scores = np.where(excluded, 0, left @ right)

    operands = sparse.csr_array(left), sparse.csr_array(right)
    ordered = top_k(*operands, k, exclude=sparse.csr_array(excluded), ordered=True)
    unordered = top_k(*operands, k, exclude=sparse.csr_array(excluded))

    assert columns_by_row(ordered) == twin(scores, k)
    assert list(map(sorted, columns_by_row(unordered))) == list(map(sorted, twin(scores, k)))
    np.testing.assert_array_equal(ordered.data, scores[ordered.tocoo().coords])


@pytest.mark.parametrize(("alpha", "beta", "shrink", "power"), [(1, 0.1, 7, 2.5), (1, 1, 0, 1), (0.2, 0.5, 150, 0.5)])
def test_tversky_shrink_and_power_match_numpy(alpha, beta, shrink, power):
    random = np.random.default_rng(1)
    left, right = random_matrix(random, (60, 150)), random_matrix(random, (900, 150))
    sizes = (left**2).sum(axis=1), (right**2).sum(axis=1)
    overlap = (left @ right.T).astype(float)
    divisor = alpha * (sizes[0][:, None] - overlap) + beta * (sizes[1] - overlap) + overlap + shrink
    expected = np.divide(overlap, divisor, out=np.zeros_like(overlap), where=overlap > 0) ** power

    tversky = Tversky(*sizes, alpha, beta, shrink)
    found = top_k(sparse.csr_array(left), sparse.csr_array(right.T), 10, tversky=tversky, power=power).toarray()

    np.testing.assert_allclose(np.sort(found)[:, -10:], np.sort(expected)[:, -10:], rtol=1e-4)
    np.testing.assert_allclose(found[found > 0], expected[found > 0], rtol=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_nearest_neighbors_match_numpy(seed):
    dense = random_matrix(np.random.default_rng(seed), (500, 120))
    dense[[0, -1]] = 0
    scores = dense @ dense.T
    np.fill_diagonal(scores, 0)
    by_size = np.argsort(-(dense != 0).sum(axis=1), kind="stable")

    found = recdb.nearest_neighbors(sparse.csr_array(dense), k=7)

    assert list(map(sorted, columns_by_row(found))) == [sorted(by_size[row]) for row in twin(scores[:, by_size], 7)]
    np.testing.assert_array_equal(found.data, scores[found.tocoo().coords])


def test_threads_do_not_change_the_result():
    matrix = sparse.random_array((6000, 300), density=0.02, format="csr", random_state=np.random.default_rng(0))
    one, many = (recdb.nearest_neighbors(matrix, k=50, threads=threads) for threads in (1, 5))
    for part in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(one, part), getattr(many, part))


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix])
@pytest.mark.parametrize("dtype", [bool, np.int64, np.float64])
def test_any_sparse_format_and_type(kind, dtype):
    found = recdb.nearest_neighbors(kind(np.array([[1, 1, 0], [1, 1, 1], [0, 0, 1]], dtype)), k=1)
    assert found.format == "csr"
    assert found.toarray().tolist() == [[0, 2, 0], [2, 0, 0], [0, 1, 0]]


def test_repeated_and_unsorted_entries_add_up_and_stay_as_given():
    matrix = sparse.csr_array(([1.0, 2.0, 3.0, 1.0], [1, 0, 1, 1], [0, 3, 4]), shape=(2, 2))
    assert recdb.nearest_neighbors(matrix).toarray().tolist() == [[0, 4], [4, 0]]
    assert matrix.indices.tolist() == [1, 0, 1, 1]


@pytest.mark.parametrize("shape", [(0, 0), (0, 4), (4, 0), (4, 4)])
def test_matrices_without_entries(shape):
    found = recdb.nearest_neighbors(sparse.csr_array(shape))
    assert (found.shape, found.nnz) == ((shape[0], shape[0]), 0)


@pytest.mark.parametrize(
    ("part", "place", "value"),
    [("indices", 0, 3), ("indices", 0, -1), ("indptr", 1, 9), ("indptr", 3, 9), ("data", 0, np.nan), ("data", 0, 1e60)],
)
def test_malformed_matrices_raise(part, place, value):
    matrix = sparse.csr_array(np.eye(3))
    getattr(matrix, part)[place] = value
    with pytest.raises(ValueError, match="matrix"):
        recdb.nearest_neighbors(matrix)


def test_bad_arguments_raise():
    with pytest.raises(ValueError, match="at least 1"):
        recdb.nearest_neighbors(sparse.csr_array(np.eye(3)), k=0)
    with pytest.raises(TypeError, match="sparse"):
        recdb.nearest_neighbors(np.eye(3))


@pytest.mark.parametrize("seed", range(5))
def test_products_at_chosen_places_match_numpy(seed):
    random = np.random.default_rng(seed)
    left, right, places = (random_matrix(random, shape) for shape in ((30, 40), (40, 200), (30, 200)))
    operands = [sparse.csr_array(matrix) for matrix in (left, right, places)]
    np.testing.assert_array_equal(product_at(*operands), (left @ right)[places > 0])
    np.testing.assert_array_equal(
        product_at(*operands, largest=True), (left[:, :, None] * right).max(axis=1)[places > 0]
    )


@pytest.mark.parametrize("seed", range(5))
def test_echoes_match_numpy(seed):
    random = np.random.default_rng(seed)
    seeds, neighbors, places = (random_matrix(random, shape) for shape in ((20, 30), (20, 15), (20, 30)))
    orders = np.array([random.permutation(30)[:8] for _ in range(15)])
    steps = np.arange(8) - np.arange(8)[:, None]
    fading = np.where(steps > 0, 0.7 ** (steps - 1.0), 0)
    expected = np.zeros((20, 30, 2))
    for weights, order in zip(neighbors.T, orders, strict=True):
        for side, spread in enumerate((fading, fading.T)):
            expected[:, order, side] += weights[:, None] * seeds[:, order] @ spread

    playlists = Rows(sparse.csr_array((np.ones(orders.size), orders.ravel(), np.arange(16) * 8), (15, 30)))
    found = echoes_at(
        sparse.csr_array(seeds), sparse.csr_array(neighbors), playlists, Rows(sparse.csr_array(places)), 0.7
    )
    np.testing.assert_allclose(found, expected[places > 0], rtol=1e-5)
