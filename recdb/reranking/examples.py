"""Training examples: masked playlists, described by models that have never seen them."""

import numpy as np
from scipy.sparse import csr_array

from recdb.ext.sampled import values_at
from recdb.ext.sparse import lengths, offsets, per_entry, reduce_rows, steps_from_start, where
from recdb.models.corpus import Corpus
from recdb.models.parameters import Parameters
from recdb.models.playlists import Playlists
from recdb.models.split import WHOLE, Mask, Split, challenge_masks, hold_out, whole_masks
from recdb.progress import Progress
from recdb.ranking.context import Context
from recdb.ranking.metrics import ideal_gains
from recdb.ranking.ranker import Ranker
from recdb.reranking.evidence import NEIGHBOR_COUNTS, Evidence
from recdb.reranking.features import Features
from recdb.reranking.network import Examples

# Models that lack too many playlists would differ from the final ones, so a small corpus is used in several folds.
FOLD_SHARE, MOST_FOLDS, WANTED_PLAYLISTS = 0.12, 4, 5200
# Every candidate down to this rank is an example; below it, ever fewer of the misses are.
KEPT_RANKS = 36
QUERIES_PER_BATCH = 1024
FIRST_PID = -(2**40)


def fold_rows(playlists: Playlists, random: np.random.Generator) -> list[np.ndarray]:
    rows = random.permutation(np.flatnonzero(playlists.sizes > 1))
    size = max(1, min(WANTED_PLAYLISTS, int(FOLD_SHARE * len(rows))))
    return [rows[start : start + size] for start in range(0, min(WANTED_PLAYLISTS, MOST_FOLDS * size), size)]


def fold(corpus: Corpus, rows: np.ndarray, random: np.random.Generator) -> Split:
    """The rows as queries of every kind that the re-ranker will meet, beside a corpus without them."""
    playlists = corpus.playlists
    masks = challenge_masks(playlists, rows, random, need_titles=False)
    masks += _random_cuts(playlists, np.setdiff1d(rows, [mask.row for mask in masks]), random)
    return hold_out(corpus, rows, masks + whole_masks(playlists, rows), NEIGHBOR_COUNTS, FIRST_PID)


def _random_cuts(playlists: Playlists, rows: np.ndarray, random: np.random.Generator) -> list[Mask]:
    """For playlists that are too short or too long for any category."""
    cuts = np.exp(random.uniform(0, np.log(playlists.sizes[rows]))).astype(int)
    return [Mask(row, WHOLE, np.arange(cut), True) for row, cut in zip(rows.tolist(), cuts.tolist(), strict=True)]


def examples(split: Split, parameters: Parameters, progress: Progress, step: str) -> list[Examples]:
    ranker, parts = Ranker(split.corpus, parameters), []

    def describe(batch: Split) -> list[tuple[np.ndarray, Examples]]:
        return ranker.map(batch.queries, lambda context, rows: _describe(context, batch.answers[rows]))

    for start in progress.track(step, range(0, len(split.seeds), QUERIES_PER_BATCH)):
        parts += [
            part for _, part in describe(split.take(np.arange(len(split.seeds))[start : start + QUERIES_PER_BATCH]))
        ]
    return parts


def _describe(context: Context, answers: csr_array) -> Examples:
    evidence = Evidence(context)
    candidates, (features, groups) = evidence.candidates, Features(evidence).matrix()
    hits = values_at(answers, candidates)
    ranks = steps_from_start(candidates) + 1
    chances = np.where(hits > 0, 1, np.minimum(1, KEPT_RANKS / ranks)).astype(np.float32)
    kept = np.random.default_rng(candidates.indices[:8]).random(candidates.nnz) < chances
    kept &= per_entry(candidates, reduce_rows(candidates, np.add, hits) > 0)
    sizes = lengths(where(candidates, kept))
    # A hit weighs what it would in its query's NDCG.
    worth = (hits / per_entry(candidates, ideal_gains(lengths(answers)))).astype(np.float32)
    sampled = np.ascontiguousarray(features.T.compress(kept, axis=1).T, np.float16)
    return Examples(sampled, worth[kept], 1 / chances[kept], offsets(sizes[sizes > 0]), groups)
