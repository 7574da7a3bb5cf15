"""A small perceptron that orders a playlist's candidates, and its listwise training."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from recdb.ext.sparse import offsets
from recdb.progress import SILENT, Progress

HIDDEN = (96, 32)
QUERIES_PER_STEP = 32
STEPS, MOST_PASSES = 3000, 6
RATE, WEIGHT_DECAY = 0.01, 0.05


@dataclass(frozen=True)
class Examples:
    """Query q's sampled candidates are rows starts[q] to starts[q + 1]. Each stands for `counts` like it."""

    features: np.ndarray
    hits: np.ndarray
    counts: np.ndarray
    starts: np.ndarray
    groups: list[str]  # of each feature

    @classmethod
    def joined(cls, parts: list["Examples"]) -> "Examples":
        columns = (np.concatenate([getattr(part, name) for part in parts]) for name in ("features", "hits", "counts"))
        features, hits, counts = columns
        return cls(
            features, hits, counts, offsets(np.concatenate([np.diff(part.starts) for part in parts])), parts[0].groups
        )


@dataclass(frozen=True)
class Network:
    """Weights and biases, layer by layer, with rectifiers between."""

    weights: list[np.ndarray]
    biases: list[np.ndarray]

    def activations(self, features: np.ndarray) -> list[np.ndarray]:
        layers = [features]
        for weights, biases in zip(self.weights, self.biases, strict=True):
            layer = layers[-1] @ weights
            layer += biases
            layers.append(layer if weights is self.weights[-1] else np.maximum(layer, 0, out=layer))
        return layers

    def scores(self, features: np.ndarray) -> np.ndarray:
        return self.activations(features)[-1][:, 0]

    def gradients(self, layers: list[np.ndarray], slopes: np.ndarray) -> list[np.ndarray]:
        """The gradient for each of weights + biases, given the loss's slope at each score."""
        slopes, by_weights, by_biases = slopes[:, None], [], []
        for depth in reversed(range(len(self.weights))):
            by_weights.append(layers[depth].T @ slopes)
            by_biases.append(np.ones(len(slopes), slopes.dtype) @ slopes)
            if depth:
                slopes = np.dot(slopes, self.weights[depth].T)
                slopes *= layers[depth] > 0
        return by_weights[::-1] + by_biases[::-1]


def softmax_slopes(scores: np.ndarray, batch: Examples) -> np.ndarray:
    """The slope at each score of the queries' mean cross-entropy, with a query's hits as equal targets."""
    firsts, sizes = batch.starts[:-1], np.diff(batch.starts)
    shares = batch.counts * np.exp(scores - np.repeat(np.maximum.reduceat(scores, firsts), sizes))
    shares /= np.repeat(np.add.reduceat(shares, firsts), sizes)
    targets = np.repeat(np.add.reduceat(batch.hits, firsts), sizes)
    return (shares * targets - batch.hits) / len(sizes)


def train(examples: Examples, threads: int, progress: Progress = SILENT, without: str | None = None) -> Network:
    """Fit by Adam on standardised features. The result takes raw ones, and ignores the group `without`."""
    random = np.random.default_rng(0)
    sample = examples.features[:: len(examples.features) // 100_000 + 1].astype(np.float64)
    centre, spread = sample.mean(axis=0).astype(np.float32), sample.std(axis=0)
    varies = (spread > 1e-3) & (np.array(examples.groups) != without)
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=varies).astype(np.float32)

    sizes = list(pairwise((len(centre), *HIDDEN, 1)))
    network = Network(
        [(random.standard_normal(size) / np.sqrt(size[0])).astype(np.float32) for size in sizes],
        [np.zeros(size[1], np.float32) for size in sizes],
    )
    values = network.weights + network.biases
    means, squares = ([np.zeros_like(value) for value in values] for _ in range(2))
    queries = len(examples.starts) - 1
    order = np.concatenate([random.permutation(queries) for _ in range(MOST_PASSES)])[: STEPS * QUERIES_PER_STEP]
    steps = np.array_split(order, max(1, len(order) // QUERIES_PER_STEP))

    def gradients(chosen: np.ndarray) -> list[np.ndarray]:
        batch = _batch(examples, chosen)
        features = batch.features.astype(np.float32)
        features -= centre
        features *= scale
        layers = network.activations(features)
        return network.gradients(layers, softmax_slopes(layers[-1][:, 0], batch))

    with ThreadPoolExecutor(min(threads, 2)) as pool:
        for step, chosen in enumerate(progress.track("Training the re-ranker", steps), 1):
            # Always two halves, so that the sums round alike on any number of threads.
            halves = list(pool.map(gradients, np.array_split(chosen, 2)))
            rate = RATE * min(step / 50, 1 - step / (len(steps) + 1))
            for value, mean, square, one, other in zip(values, means, squares, *halves, strict=True):
                gradient = (one + other) / 2
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                value -= rate * (mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8) + WEIGHT_DECAY * value)

    first = network.weights[0] * scale[:, None]
    return Network([first, *network.weights[1:]], [network.biases[0] - centre @ first, *network.biases[1:]])


def _batch(examples: Examples, queries: np.ndarray) -> Examples:
    firsts, sizes = examples.starts[queries], examples.starts[queries + 1] - examples.starts[queries]
    starts = offsets(sizes)
    rows = np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], sizes)
    return Examples(
        examples.features.take(rows, axis=0), examples.hits[rows], examples.counts[rows], starts, examples.groups
    )
