"""Readying a method for a corpus. Only the re-ranker has anything to learn."""

from dataclasses import dataclass, field

import numpy as np

from recdb.models.parameters import Parameters
from recdb.ranking.methods import PAPER, RERANK, neighbor_counts
from recdb.reranking.evidence import NEIGHBOR_COUNTS
from recdb.reranking.network import Network
from recdb.reranking.rerank import Reranker
from recdb.reranking.training import Training


@dataclass(frozen=True)
class Fitted:
    """What ranks in the end, in plain values that a JSON file can hold."""

    method: str
    neighbor_counts: dict[str, int]
    note: str | None = None
    weights: list[list[list[float]]] = field(default_factory=list)
    biases: list[list[float]] = field(default_factory=list)
    custom_models: list[str] = field(default_factory=list)

    @classmethod
    def plain(cls, method: str, parameters: Parameters, note: str | None = None) -> "Fitted":
        return cls(method, neighbor_counts(method, parameters), note)

    @classmethod
    def trained(cls, training: Training, parameters: Parameters) -> "Fitted":
        if training.reranker is None:
            return cls.plain(PAPER, parameters, training.note)
        network = training.reranker.network
        weights, biases = ([layer.tolist() for layer in layers] for layers in (network.weights, network.biases))
        return cls(RERANK, NEIGHBOR_COUNTS, training.note, weights, biases, training.reranker.custom_models)

    @property
    def reranker(self) -> Reranker | None:
        weights, biases = ([np.array(layer, np.float32) for layer in layers] for layers in (self.weights, self.biases))
        return Reranker(Network(weights, biases), self.custom_models) if weights else None
