"""What an evaluation found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from recdb.evaluation.intervals import Bootstrap, Estimate, Summary, borda
from recdb.ranking.metrics import measure


@dataclass(frozen=True)
class Key:
    """The answers to some queries. `artists` and `popularity` have a value per column of `answers`."""

    description: str
    answers: csr_array
    categories: np.ndarray
    sources: np.ndarray
    artists: np.ndarray
    popularity: np.ndarray


@dataclass
class Evaluation:
    """Scores by method. `differences` are each later method's less the first's, on the same queries.

    `ablations` has, by method and part, the method's score less its score without that part.
    """

    key: Key
    level: str
    seed: int | None
    notes: list[str] = field(default_factory=list)
    scores: dict[str, Summary] = field(default_factory=dict)
    differences: dict[str, Summary] = field(default_factory=dict)
    ablations: dict[str, dict[str, Summary]] = field(default_factory=dict)
    # How often each method recommended each track.
    exposure: dict[str, np.ndarray] = field(default_factory=dict, repr=False)
    run_id: int | None = None

    def __post_init__(self) -> None:
        self._bootstrap = Bootstrap(self.key.sources, self.key.categories)
        self._measured: dict[str, np.ndarray] = {}

    def add(self, method: str, lists: csr_array) -> None:
        measured = self._measured[method] = self._measure(lists)
        if self.scores:
            self.differences[method] = self._bootstrap.summary(measured - self._measured[self.first])
        self.scores[method] = self._bootstrap.summary(measured)
        self.exposure[method] = np.bincount(lists.indices, minlength=lists.shape[1])

    def add_ablation(self, method: str, part: str, lists_without: csr_array) -> None:
        gains = self._measured[method] - self._measure(lists_without)
        self.ablations.setdefault(method, {})[part] = self._bootstrap.summary(gains)

    @property
    def first(self) -> str:
        return next(iter(self.scores))

    @property
    def borda(self) -> dict[str, int]:
        return borda(self.scores)

    @property
    def queries(self) -> dict[int, int]:
        """How many each category has."""
        categories, counts = np.unique(self.key.categories, return_counts=True)
        return dict(zip(categories.tolist(), counts.tolist(), strict=True))

    def as_dict(self) -> dict[str, Any]:
        """Plain values, with the first method's means at the top level."""
        return {
            **{metric: estimate.value for metric, estimate in self.scores[self.first].mean.items()},
            "method": self.first,
            "answers": self.key.description,
            "level": self.level,
            "seed": self.seed,
            "run_id": self.run_id,
            "queries": self.queries,
            "notes": self.notes,
            "methods": _plain(self.scores),
            "differences": _plain(self.differences),
            "borda": self.borda,
            "ablations": {method: _plain(parts) for method, parts in self.ablations.items()},
        }

    def _measure(self, lists: csr_array) -> np.ndarray:
        return measure(lists, self.key.answers, self.key.artists, self.level)


def _plain(summaries: Mapping[str, Summary]) -> dict[str, Any]:
    def flat(estimates: dict[str, Estimate]) -> dict[str, Any]:
        intervals = {metric: [estimate.low, estimate.high] for metric, estimate in estimates.items()}
        return {metric: estimate.value for metric, estimate in estimates.items()} | {"intervals": intervals}

    return {
        name: flat(summary.mean) | {"categories": {number: flat(found) for number, found in summary.categories.items()}}
        for name, summary in summaries.items()
    }
