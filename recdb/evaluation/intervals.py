"""Confidence intervals by the bootstrap, and the challenge's Borda count."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recdb.ranking.metrics import METRICS

RESAMPLES = 1000
BORDA_METRICS = {"r_precision": 1, "ndcg": 1, "clicks": -1}


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Summary:
    """An estimate of each metric: for the mean of the categories, and for each one."""

    mean: dict[str, Estimate]
    categories: dict[int, dict[str, Estimate]]


class Bootstrap:
    """Resamples playlists, not queries, since the queries masked from one playlist are alike."""

    def __init__(self, sources: np.ndarray, categories: np.ndarray) -> None:
        distinct, self._sources = np.unique(sources, return_inverse=True)
        self._categories = categories
        # The first row is the data as it is.
        self._counts = np.random.default_rng(0).poisson(size=(1 + RESAMPLES, len(distinct))).astype(float)
        self._counts[0] = 1

    def means(self, values: np.ndarray) -> dict[int, np.ndarray]:
        """By category, the mean of each column of `values`: first in the data, then in each resample."""
        means = {}
        for category in np.unique(self._categories).tolist():
            rows = np.flatnonzero(self._categories == category)
            members = csr_array((np.ones(len(rows)), (self._sources[rows], rows)), (self._counts.shape[1], len(values)))
            sums, sizes = self._counts @ (members @ values), (self._counts @ members.sum(axis=1))[:, None]
            means[category] = np.where(sizes > 0, sums / np.maximum(sizes, 1), sums[0] / sizes[0])
        return means

    def summary(self, values: np.ndarray) -> Summary:
        """For a row of METRICS per query, or of differences between two methods."""
        means = self.means(values)
        overall = np.mean(list(means.values()), axis=0)
        return Summary(_estimates(overall), {category: _estimates(draws) for category, draws in means.items()})


def _estimates(draws: np.ndarray) -> dict[str, Estimate]:
    lows, highs = np.quantile(draws[1:], (0.025, 0.975), axis=0).tolist()
    return dict(zip(METRICS, map(Estimate, draws[0].tolist(), lows, highs), strict=True))


def borda(summaries: Mapping[str, Summary]) -> dict[str, int]:
    """Points by method, best first. A tie on a metric goes to the earlier method, one on points to more top places."""
    places: dict[str, list[int]] = {name: [] for name in summaries}
    for metric, sign in BORDA_METRICS.items():
        values = {name: -sign * summary.mean[metric].value for name, summary in summaries.items()}
        for place, name in enumerate(sorted(values, key=values.__getitem__)):
            places[name].append(place)
    order = sorted(places, key=lambda name: (sum(places[name]), sorted(places[name])))
    return {name: sum(len(places) - place for place in places[name]) for name in order}
