"""Bayesian search with scikit-optimize, in a region that follows the best point so far."""

import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from skopt import Optimizer
from skopt.learning import GaussianProcessRegressor
from skopt.learning.gaussian_process.kernels import Matern

RADIUS = 0.2
MOST_OBSERVED = 120
# Past this many trials per dimension, a search learns little but the noise of its queries.
TRIALS_PER_DIMENSION = 40


@dataclass(frozen=True)
class Dimension:
    """A parameter's range, mapped to 0..1: on a log scale if it starts above 0, and by `curve`th root if not."""

    part: str
    name: str
    low: float
    high: float
    whole: bool = False
    curve: float = 1

    def to_unit(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        return (
            np.log(value / self.low) / np.log(self.high / self.low)
            if self.low
            else (value / self.high) ** (1 / self.curve)
        )

    def from_unit(self, unit: float) -> float:
        value = self.low * (self.high / self.low) ** unit if self.low else self.high * unit**self.curve
        return float(round(value)) if self.whole else float(f"{value:.3g}")


def maximize(
    objective: Callable[[list[float]], float],
    dimensions: Sequence[Dimension],
    start: list[float],
    may_go_on: Callable[[], bool],
    seed: int,
) -> tuple[list[float], int]:
    """The best values found while `may_go_on`, and the number of trials."""
    random = np.random.default_rng(seed)
    points = [np.array([dimension.to_unit(value) for dimension, value in zip(dimensions, start, strict=True)])]
    values, scores = [start], [objective(start)]
    modelling = trying = 0.0
    while may_go_on() and len(scores) < TRIALS_PER_DIMENSION * len(dimensions):
        best, began = points[int(np.argmax(scores))], time.monotonic()
        # A trial can cost less than fitting the Gaussian process, so nearby random ones fill up to the same time.
        if len(scores) > len(dimensions) and 2 * modelling <= trying:
            point = _suggest(np.array(points), np.array(scores), best, random)
            modelling += time.monotonic() - began
        else:
            moved = random.permutation(len(best)) < random.integers(1, 4)
            point = np.clip(best + moved * random.normal(0, RADIUS, len(best)), 0, 1)
        began = time.monotonic()
        tried = [dimension.from_unit(unit) for dimension, unit in zip(dimensions, point, strict=True)]
        scores.append(scores[values.index(tried)] if tried in values else objective(tried))
        points.append(point)
        values.append(tried)
        trying += time.monotonic() - began
    return values[int(np.argmax(scores))], len(scores)


def _suggest(points: np.ndarray, scores: np.ndarray, best: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Where expected improvement is highest, by a process fitted to the trials around the best one."""
    low, high = np.maximum(best - 1.5 * RADIUS, 0), np.minimum(best + 1.5 * RADIUS, 1)
    near = np.flatnonzero(((points >= low) & (points <= high)).all(axis=1))[-MOST_OBSERVED:]
    # A fixed kernel keeps a suggestion to milliseconds.
    process = GaussianProcessRegressor(Matern(np.sqrt(len(best)), nu=2.5), alpha=1e-3, optimizer=None, normalize_y=True)
    optimizer = Optimizer(
        list(zip(low.tolist(), high.tolist(), strict=True)),
        process,
        n_initial_points=0,
        acq_func="EI",
        acq_func_kwargs={"xi": 0},
        acq_optimizer_kwargs={"n_points": 200, "n_restarts_optimizer": 1},
        random_state=int(random.integers(2**31)),
    )
    with warnings.catch_warnings(action="ignore"):
        optimizer.tell(points[near].tolist(), (-scores[near]).tolist())
        return np.array(optimizer.ask())
