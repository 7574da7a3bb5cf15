"""The methods by name: the paper's whole system, or one of its models alone."""

from recdb.challenge import CATEGORIES
from recdb.errors import RecdbError
from recdb.models.parameters import Parameters
from recdb.models.registry import MODELS, TRACK_MODELS
from recdb.ranking.boosts import BOOSTS, SIMILARITY

PAPER = "paper"
DEFAULT_METHOD = PAPER


def check_method(method: str) -> None:
    if method != PAPER and method not in MODELS:
        raise RecdbError(f"There is no method {method!r}. The methods are {', '.join([PAPER, *MODELS])}.")


def neighbor_counts(method: str, parameters: Parameters) -> dict[str, int]:
    """The track models that a method reads, each with the most neighbours per track that it asks for."""
    counts: dict[str, int] = {}
    for category in CATEGORIES:
        if method == PAPER:
            used = [model for model in TRACK_MODELS if parameters.weights(model, category).any()]
            boosts = [parameters.of(boost.name, category) for boost in BOOSTS]
        else:
            used, boosts = [method] if method in TRACK_MODELS else [], []
        wanted = [(model, parameters.of(model, category)["k"]) for model in used]
        wanted += [(SIMILARITY, boost["k"]) for boost in boosts if boost["weight"] and "k" in boost]
        for model, k in wanted:
            counts[model] = max(counts.get(model, 0), int(k))
    return counts
