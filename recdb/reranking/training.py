"""Training the re-ranker on a corpus, and checking that it is worth using."""

from dataclasses import dataclass

import numpy as np

from recdb.models.blas import single_threaded_blas
from recdb.models.corpus import Corpus
from recdb.models.parameters import Parameters
from recdb.models.registry import custom_models
from recdb.models.split import Split
from recdb.progress import Progress
from recdb.ranking.lists import ranked_lists
from recdb.ranking.methods import PAPER, RERANK
from recdb.ranking.metrics import mean_of_categories, ndcg
from recdb.ranking.ranker import Ranker
from recdb.reranking.examples import examples, fold, fold_rows
from recdb.reranking.network import Examples, train
from recdb.reranking.rerank import Reranker

FEWEST_PLAYLISTS, FEWEST_QUERIES = 400, 100
CHECKED_SHARE, MOST_CHECKED = 0.4, 200


@dataclass(frozen=True)
class Training:
    """The re-ranker with what it learnt from, or neither if the paper's ensemble is to rank. `note` says why."""

    note: str
    reranker: Reranker | None = None
    examples: Examples | None = None


def train_reranker(corpus: Corpus, parameters: Parameters, progress: Progress) -> Training:
    fallback = "so the paper's ensemble ranks"
    usable = np.count_nonzero(corpus.playlists.sizes > 1)
    if usable < FEWEST_PLAYLISTS:
        return Training(f"The re-ranker needs {FEWEST_PLAYLISTS} playlists to learn from and has {usable}, {fallback}.")

    random = np.random.default_rng(0)
    *earlier, last = fold_rows(corpus.playlists, random)
    step = f"Describing masked playlists ({{}} of {len(earlier) + 1})"
    with single_threaded_blas():
        parts = []
        for number, rows in enumerate(earlier, 1):
            parts += examples(fold(corpus, rows, random), parameters, progress, step.format(number))
        # Some playlists of the last fold are kept from the network too, to judge it by.
        split = fold(corpus, last, random)
        judges = corpus.playlists.pids[last[: min(MOST_CHECKED, int(CHECKED_SHARE * len(last)))]]
        checked, taught = (
            split.take(np.flatnonzero(np.isin(split.sources, judges) == judging)) for judging in (True, False)
        )
        parts += examples(taught, parameters, progress, step.format(len(earlier) + 1))
        if sum(len(part.starts) - 1 for part in parts) < FEWEST_QUERIES or not len(checked.seeds):
            return Training(f"The playlists share too few tracks for the re-ranker to learn from, {fallback}.")
        lessons = Examples.joined(parts)
        del parts
        reranker = Reranker(train(lessons, corpus.threads, progress), list(custom_models()))

    ours, theirs = (
        _score(checked, Ranker(split.corpus, parameters, reranker), method)
        for method in progress.track("Checking the re-ranker", (RERANK, PAPER))
    )
    judged = len(np.unique(checked.sources))
    outcome = f"On {judged} unseen playlists the re-ranker had NDCG {ours:.3f} and the paper's ensemble {theirs:.3f}"
    return Training(f"{outcome}.", reranker, lessons) if ours > theirs else Training(f"{outcome}, {fallback}.")


def _score(split: Split, ranker: Ranker, method: str) -> float:
    lists = ranked_lists(ranker, split.seeds, method)
    # The two methods' matrices need not be in memory together.
    split.corpus.forget()
    return float(mean_of_categories(ndcg(lists, split.answers), split.categories))
