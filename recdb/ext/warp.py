"""The WARP kernel's checked entry point: Weston, Bengio and Hamel's loss, for all three models and for generation."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from recdb.ext import _warp
from recdb.ext.rows import Rows

DIMENSIONS = _warp.DIMENSIONS


@dataclass(frozen=True)
class Vectors:
    """A row per feature or label, with the sum of its squared gradients so far, which shortens its steps."""

    values: np.ndarray
    squares: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, squares: float = 1.0) -> "Vectors":
        return cls(np.ascontiguousarray(values, np.float32), np.full(len(values), squares, np.float32))


@dataclass(frozen=True)
class Steps:
    """No row grows longer than `bound`. A step is skipped after `most_draws` labels that rank low enough."""

    rate: float
    bound: float
    most_draws: int
    shared_rate: float = 0.0


def descend(
    features: Rows,
    truth: Rows,
    pairs: tuple[np.ndarray, np.ndarray],
    inputs: Vectors,
    labels: Vectors,
    steps: Steps,
    seed: int,
    *,
    shared: Vectors | None = None,
    second_task: int | None = None,
    learns_inputs: bool = True,
    first_learning_label: int = 0,
) -> int:
    """Learn from each pair of a track and a true label in turn, in place. Returns the number of updates.

    Label y scores labels[y] · shared · (features[track] @ inputs). A row of `truth` has all of a track's true labels,
    in rising order. Labels from `second_task` on are ranked among themselves, as are those before it.
    """
    tracks, positives = (np.ascontiguousarray(column, np.int32) for column in pairs)
    second_task = truth.shape[1] if second_task is None else second_task
    wanted = [(inputs, features.shape[1]), (labels, truth.shape[1]), *([(shared, DIMENSIONS)] if shared else [])]
    if any((vectors.values.shape, vectors.squares.shape) != ((rows, DIMENSIONS), (rows,)) for vectors, rows in wanted):
        raise ValueError(f"each feature and label needs a vector of {DIMENSIONS} values")
    if features.shape[0] != truth.shape[0] or len(tracks) != len(positives) or not 0 <= second_task <= truth.shape[1]:
        raise ValueError("the features, the labels and the pairs do not fit each other")
    for numbers, count in zip((tracks, positives), truth.shape, strict=True):
        if len(numbers) and numbers.view(np.uint32).max() >= count:
            raise ValueError("a pair names a track or a label that does not exist")
    return _warp.descend(
        features, truth, tracks, positives, second_task, inputs.values, inputs.squares,
        shared.values if shared else None, shared.squares if shared else None, labels.values, labels.squares,
        learns_inputs, first_learning_label, _losses(truth.shape[1]), steps.most_draws, steps.rate, steps.shared_rate,
        steps.bound, seed,
    )  # fmt: skip


@lru_cache(maxsize=4)
def _losses(labels: int) -> np.ndarray:
    """What a true label costs at each rank: 1 + 1/2 + ... + 1/rank."""
    return np.concatenate([[0], np.cumsum(1 / np.arange(1, labels + 1))]).astype(np.float32)
