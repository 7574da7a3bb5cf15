"""The WARP kernel against a numerical gradient of its loss."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from recdb.ext.rows import Rows
from recdb.ext.warp import DIMENSIONS, Steps, Vectors, descend

LABELS, FEATURES, SQUARES = 8, 5, 1e8
ONE_STEP = np.array([0]), np.array([0])


def problem(seed, is_shared=True):
    """A track with label 0. Every other label but 5 is true too, so the wrong one is known."""
    random = np.random.default_rng(seed)
    features = csr_array([[0.6, 0, -0.3, 0.7, 0]])
    truth = csr_array([np.arange(LABELS) != 5], dtype=np.float32)
    shapes = {"inputs": FEATURES, "labels": LABELS} | ({"shared": DIMENSIONS} if is_shared else {})
    values = {name: random.normal(0, 0.1, (rows, DIMENSIONS)) for name, rows in shapes.items()}
    return features, truth, values


def hinge(features, inputs, labels, shared=None):
    point = (features @ inputs)[0]
    return 1 + (labels[5] - labels[0]) @ (point if shared is None else shared @ point)


def step(features, truth, values, steps, seed, **options):
    vectors = {name: Vectors.of(value, SQUARES) for name, value in values.items()}
    updates = descend(Rows(features), Rows(truth), ONE_STEP, steps=steps, seed=seed, **vectors, **options)
    return updates, {name: found.values for name, found in vectors.items()}


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_step_follows_the_gradient_times_the_loss_of_the_estimated_rank(is_shared):
    features, truth, values = problem(0, is_shared)
    gradients = {name: np.zeros_like(value) for name, value in values.items()}
    for name, value in values.items():
        for place in np.ndindex(value.shape):
            nudged = value.copy()
            nudged[place] += 1e-4
            gradients[name][place] = (hinge(features, **values | {name: nudged}) - hinge(features, **values)) / 1e-4
    # With squares this large, AdaGrad's step is the plain one at a rate of 1.
    plain, ranks = Steps(SQUARES**0.5, 1e6, 100, SQUARES**0.5), set()
    harmonic = np.cumsum(1 / np.arange(1, LABELS))
    for seed in range(40):
        updates, moved = step(features, truth, values, plain, seed)
        loss = np.linalg.norm(moved["labels"] - values["labels"]) / np.linalg.norm(gradients["labels"])
        if updates:
            ranks.add(rank := 1 + np.abs(harmonic - loss).argmin())
            for name, value in values.items():
                np.testing.assert_allclose(value - moved[name], harmonic[rank - 1] * gradients[name], atol=1e-5)
    assert ranks == {7 // draws for draws in range(1, 8)}


def test_no_step_without_a_wrong_label_inside_the_margin():
    features, truth, values = problem(1, is_shared=False)
    values["labels"][0] = 50 * (features @ values["inputs"])[0]
    assert not any(step(features, truth, values, Steps(1, 1e6, 100), seed)[0] for seed in range(20))


def test_the_bound_the_frozen_rows_and_the_second_task():
    features, truth, values = problem(2)
    bold = Steps(1e6, 0.9, 100, 1e6)
    updates, moved = step(features, truth, values, bold, 1)
    assert updates and np.linalg.norm(moved["labels"][[0, 5]], axis=1) == pytest.approx([0.9, 0.9])
    assert np.linalg.norm(moved["inputs"][[0, 2, 3]], axis=1) == pytest.approx([0.9] * 3)
    _, moved = step(features, truth, values, bold, 1, learns_inputs=False, first_learning_label=4)
    changed = {name: np.flatnonzero((moved[name] != np.float32(values[name])).any(axis=1)).tolist() for name in values}
    assert changed == {"inputs": [], "labels": [5], "shared": []}
    assert not any(step(features, truth, values, bold, seed, second_task=4)[0] for seed in range(20))


@pytest.mark.parametrize("pairs", [([1], [0]), ([0], [LABELS]), ([0], [-1]), ([0, 0], [0])])
def test_pairs_that_do_not_fit_raise(pairs):
    features, truth, values = problem(3, is_shared=False)
    with pytest.raises(ValueError, match="pair"):
        descend(Rows(features), Rows(truth), pairs, *map(Vectors.of, values.values()), Steps(1, 1, 1), 0)
