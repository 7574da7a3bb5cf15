"""The re-ranker as a step of ranking."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from recdb.errors import RecdbError
from recdb.ext.sparse import normalized, per_entry, reduce_rows, with_values
from recdb.models.registry import custom_models
from recdb.ranking.blend import blend
from recdb.ranking.context import Context
from recdb.reranking.evidence import Evidence
from recdb.reranking.features import Features
from recdb.reranking.network import Network

LOWEST_EXPONENT = -60  # keeps every candidate's score above 0


@dataclass(frozen=True)
class Reranker:
    """Scores a candidate by its chance of being the playlist's next find, among the candidates."""

    network: Network
    custom_models: list[str]

    def __call__(self, context: Context) -> csr_array:
        if self.custom_models != list(custom_models()):
            trained_with = ", ".join(self.custom_models) or "none"
            raise RecdbError(
                f"The re-ranker learnt from other registered models ({trained_with}). Use those, or build again."
            )
        evidence = Evidence(context)
        candidates, (features, _) = evidence.candidates, Features(evidence).matrix()
        # Query by query, since the rounding of a matrix product can depend on how many rows it has.
        scores = np.concatenate(
            [self.network.scores(features[start:stop]) for start, stop in pairwise(candidates.indptr)]
        )
        scores -= per_entry(candidates, reduce_rows(candidates, np.maximum, scores))
        chances = normalized(with_values(candidates, np.exp(np.maximum(scores, LOWEST_EXPONENT))), 1)
        return blend(context.queries.places, [(1, chances)], context.ranking_depth)
