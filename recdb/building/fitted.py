"""Readying a method for a corpus. Only the re-ranker has anything to learn."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from recdb.models.corpus import Corpus
from recdb.models.parameters import Parameters
from recdb.progress import Progress
from recdb.ranking.methods import PAPER, RERANK, neighbor_counts
from recdb.reranking.evidence import NEIGHBOR_COUNTS
from recdb.reranking.network import Examples, Network
from recdb.reranking.rerank import Reranker
from recdb.reranking.training import train_reranker


@dataclass(frozen=True)
class Fitted:
    """What ranks in the end, in plain values that a JSON file can hold."""

    method: str
    neighbor_counts: dict[str, int]
    note: str | None = None
    weights: list[list[list[float]]] = field(default_factory=list)
    biases: list[list[float]] = field(default_factory=list)
    custom_models: list[str] = field(default_factory=list)

    @property
    def reranker(self) -> Reranker | None:
        weights, biases = ([np.array(layer, np.float32) for layer in layers] for layers in (self.weights, self.biases))
        return Reranker(Network(weights, biases), self.custom_models) if weights else None


def fit(
    method: str, corpus: Callable[[], Corpus], parameters: Parameters, progress: Progress
) -> tuple[Fitted, Examples | None]:
    """The method made ready, and the examples that a re-ranker learnt from. `corpus` is called only if it is needed."""
    if method != RERANK:
        return Fitted(method, neighbor_counts(method, parameters)), None
    training = train_reranker(corpus(), parameters, progress)
    if training.reranker is None:
        return Fitted(PAPER, neighbor_counts(PAPER, parameters), training.note), None
    network = training.reranker.network
    weights, biases = ([layer.tolist() for layer in layers] for layers in (network.weights, network.biases))
    return Fitted(
        RERANK, NEIGHBOR_COUNTS, training.note, weights, biases, training.reranker.custom_models
    ), training.examples
