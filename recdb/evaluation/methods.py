"""Running methods, and methods with a part left out, on a split."""

from collections.abc import Callable, Iterator
from functools import partial

from scipy.sparse import csr_array

from recdb.building.fitted import fit
from recdb.evaluation.results import Evaluation
from recdb.models.blas import single_threaded_blas
from recdb.models.parameters import CLUSTERS, Parameters
from recdb.models.registry import MODELS
from recdb.models.split import Split
from recdb.progress import Progress
from recdb.ranking.boosts import BOOSTS
from recdb.ranking.lists import ranked_lists
from recdb.ranking.methods import PAPER
from recdb.ranking.ranker import Ranker
from recdb.reranking.network import Examples, train
from recdb.reranking.rerank import Reranker

Variants = Iterator[tuple[str, Callable[[], Ranker]]]


def add_method(
    evaluation: Evaluation,
    method: str,
    split: Split,
    parameters: Parameters,
    ablate: bool,
    progress: Progress,
    renumber: Callable[[csr_array], csr_array] = lambda lists: lists,
    name: str | None = None,
) -> None:
    """Ready the method on the split's corpus just as a build would, and score its lists."""
    corpus, name = split.corpus, name or method
    fitted, examples = fit(method, lambda: corpus, parameters, progress)
    if fitted.method != method and fitted.note:
        evaluation.notes.append(fitted.note)
    corpus.neighbor_counts = fitted.neighbor_counts
    ranker = Ranker(corpus, parameters, fitted.reranker)
    lists = ranked_lists(ranker, split.seeds, fitted.method, progress, f"Ranking ({name})")
    evaluation.add(name, renumber(lists))

    if ablate:
        variants: Variants = iter(())
        if examples:
            variants = _without_features(ranker, examples, fitted.custom_models)
        elif fitted.method == PAPER:
            variants = _without_parts(ranker)
        else:
            evaluation.notes.append(f"{method} is a single model, so it has no parts to leave out.")
        for part, variant in progress.track(f"Leaving out parts ({method})", list(variants)):
            other = variant()
            same = other.learned is ranker.learned and other.parameters == parameters
            without = lists if same else ranked_lists(other, split.seeds, fitted.method)
            evaluation.add_ablation(name, part, renumber(without))
    corpus.forget()


def _without_parts(ranker: Ranker) -> Variants:
    parameters = ranker.parameters
    changes: dict[str, dict[str, dict[str, float]]] = {model: {model: {"weight": 0}} for model in MODELS}
    changes["arh_clusters"] = {model: {f"cluster_{number}": 1 for number in CLUSTERS} for model in MODELS}
    changes |= {boost.name: {boost.name: {"weight": 0}} for boost in BOOSTS}
    for part, change in changes.items():
        yield part, partial(Ranker, ranker.corpus, parameters.updated(change))


def _without_features(ranker: Ranker, examples: Examples, custom_models: list[str]) -> Variants:
    """The network is trained again without each group of features. The candidates stay the same."""

    def retrained(group: str) -> Ranker:
        with single_threaded_blas():
            return Ranker(
                ranker.corpus,
                ranker.parameters,
                Reranker(train(examples, ranker.corpus.threads, without=group), custom_models),
            )

    for group in dict.fromkeys(examples.groups):
        yield group, partial(retrained, group)
