"""What is searched, in the paper's order: each model, the ensemble's weights, its clusters, then the boosts."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csr_array

from recdb.models.corpus import Corpus
from recdb.models.parameters import CLUSTERS, LARGE_CORPUS, Entry, Parameters
from recdb.models.registry import MODELS, PLAYLIST_MODELS, TRACK_MODELS
from recdb.models.split import Split
from recdb.ranking.boosts import BOOSTS
from recdb.ranking.context import Context
from recdb.ranking.ensemble import candidates, ensemble
from recdb.ranking.metrics import ndcg
from recdb.ranking.ranker import Ranker
from recdb.tuning.search import Dimension, maximize

MOST_NEIGHBORS = 2000
# More would make a trial take seconds.
MOST_SEEDS = 50_000
FEWEST_QUERIES = 20
# A cluster with this many queries moves half way, on a log scale, from its category's weights to those found for it.
HALF_TRUST = 200
# A model must add this much NDCG to be worth its time.
LEAST_GAIN = 0.0002

RANGES: dict[str, tuple[float, float, bool, float]] = {
    "k": (20, MOST_NEIGHBORS, True, 1),
    "power": (0.2, 4, False, 1),
    "alpha": (0, 1, False, 1),
    "beta": (0, 1, False, 2),
    "shrink": (0, 200, False, 3),
    "candidates": (20, 1000, True, 1),
    "distance_power": (0, 2, False, 1),
    "seeds": (1, 50, True, 1),
    "discount": (0, 1, False, 0.5),
    "tracks": (1, 60, True, 1),
}
BOOST_WEIGHTS = {"gap_boost": (0.01, 100), "tail_boost": (0.001, 1), "album_boost": (0.0001, 4)}


@dataclass(frozen=True)
class Search:
    """One search. `subject` is the model, the cluster or the boost; `share` is its claim on the time."""

    stage: str
    category: int
    subject: str
    share: float

    @property
    def key(self) -> str:
        return f"{self.stage}/{self.category}/{self.subject}"


@dataclass(frozen=True)
class _Remembering(Context):
    """Computes each model's candidates once, so that a trial of weights only adds them up."""

    remembered: dict[str, csr_array] = field(default_factory=dict)

    def scores(self, model: str) -> csr_array:
        return _in_blocks(self, lambda block, _: block.scores(model))

    def normalized_scores(self, model: str) -> csr_array:
        if model not in self.remembered:
            self.remembered[model] = super().normalized_scores(model)
        return self.remembered[model]


def _in_blocks(context: Context, step: Callable[[Context, np.ndarray], csr_array]) -> csr_array:
    """All the seeds' neighbours at once would take gigabytes."""
    return Ranker(context.corpus, context.parameters).on_one_thread().run(context.queries, step)


def _worth_trying(corpus: Corpus, parameters: Parameters) -> list[str]:
    """On a large corpus, the table of a track model that no category uses would take minutes of the budget."""
    unused = {model for model in TRACK_MODELS if not any(parameters.values[model]["weight"])}
    return [model for model in MODELS if len(corpus.playlists) < LARGE_CORPUS or model not in unused]


def plan(split: Split, parameters: Parameters) -> dict[str, list[Search]]:
    """The searches of each stage. Those of one stage do not depend on each other."""
    queries, with_settings = split.queries, TRACK_MODELS | PLAYLIST_MODELS
    models = [model for model in _worth_trying(split.corpus, parameters) if model in with_settings]
    stages: dict[str, list[Search]] = {"models": [], "weights": [], "clusters": [], "boosts": []}
    for category in np.unique(queries.categories).tolist():
        rows = queries.categories == category
        if rows.sum() < FEWEST_QUERIES:
            continue
        for model in models:
            if (queries.titled if model.startswith("title") else queries.sizes)[rows].any():
                stages["models"].append(Search("models", category, model, 1))
        stages["weights"].append(Search("weights", category, "all", 8))
        for cluster in CLUSTERS:
            if FEWEST_QUERIES <= np.sum(queries.clusters[rows] == cluster) < rows.sum():
                stages["clusters"].append(Search("clusters", category, str(cluster), 1))
        if any(parameters.of(boost.name, category)["weight"] for boost in BOOSTS):
            stages["boosts"].append(Search("boosts", category, "all", 3))
    # Model by model, since a large corpus has room for only a few models' matrices at a time.
    stages["models"].sort(key=lambda search: search.subject)
    return stages


def run(
    split: Split, parameters: Parameters, search: Search, may_go_on: Callable[[], bool], seed: int
) -> tuple[list[Entry], int]:
    """The parameters that the search found, and its number of trials."""
    category, wanted = search.category, split.queries.categories == search.category
    if search.stage == "clusters":
        wanted &= split.queries.clusters == int(search.subject)
    rows = np.flatnonzero(wanted)
    rows = rows[np.cumsum(split.queries.sizes[rows]) <= MOST_SEEDS]
    context, answers = _Remembering(split.corpus, parameters, split.queries.take(rows)), split.answers[rows]
    dimensions, rank = _STAGES[search.stage](context, search.subject)
    if not dimensions:
        return [], 0

    def entries(values: list[float]) -> list[Entry]:
        return [(found.part, found.name, category, value) for found, value in zip(dimensions, values, strict=True)]

    def objective(values: list[float]) -> float:
        return float(ndcg(rank(replace(context, parameters=parameters.with_entries(entries(values)))), answers).mean())

    start = [parameters.of(found.part, category).get(found.name, 1.0) for found in dimensions]
    best, trials = maximize(objective, dimensions, start, may_go_on, seed)
    if search.stage == "weights":
        best = _pruned(objective, best)
    elif search.stage == "clusters":
        best = [float(f"{value ** (len(rows) / (len(rows) + HALF_TRUST)):.3g}") for value in best]
    return entries(best), trials


Stage = tuple[list[Dimension], Callable[[Context], csr_array]]


def _model(context: Context, model: str) -> Stage:
    return _ranged(context, model), lambda trial: candidates(trial, model)


def _weights(context: Context, _: str) -> Stage:
    """A model that scores nothing for these queries keeps its weight, since the search could learn nothing of it."""
    scoring = [
        model for model in _worth_trying(context.corpus, context.parameters) if context.normalized_scores(model).nnz
    ]
    return [Dimension(model, "weight", 0, 100, curve=2) for model in scoring], ensemble


def _cluster(context: Context, cluster: str) -> Stage:
    used = [model for model in MODELS if context.settings(model).get("weight")]
    return [Dimension(model, f"cluster_{cluster}", 0.125, 8) for model in used], ensemble


def _boosts(context: Context, _: str) -> Stage:
    """Only the boosts that the category has; the paper chose where each makes sense."""
    dimensions = []
    for boost in BOOSTS:
        if context.settings(boost.name)["weight"]:
            dimensions += [Dimension(boost.name, "weight", *BOOST_WEIGHTS[boost.name]), *_ranged(context, boost.name)]
    blended = ensemble(context)

    def boosted(trial: Context, rows: np.ndarray) -> csr_array:
        ranking = blended[rows]
        for boost in BOOSTS:
            ranking = boost(trial, ranking)
        return ranking

    return dimensions, lambda trial: _in_blocks(trial, boosted)


def _ranged(context: Context, part: str) -> list[Dimension]:
    return [Dimension(part, name, *RANGES[name]) for name in context.settings(part) if name in RANGES]


def _pruned(objective: Callable[[list[float]], float], weights: list[float]) -> list[float]:
    score = objective(weights)
    for place in np.argsort(weights)[:-1].tolist():
        without = [0.0 if other == place else weight for other, weight in enumerate(weights)]
        if weights[place] and (reached := objective(without)) > score - LEAST_GAIN:
            weights, score = without, reached
    return weights


_STAGES = {"models": _model, "weights": _weights, "clusters": _cluster, "boosts": _boosts}
