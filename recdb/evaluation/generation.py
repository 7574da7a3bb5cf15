"""`recdb evaluate --generation`: the embedding models against two baselines, on tracks and playlists that none saw."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from recdb.building.memory import for_snapshot, require_memory
from recdb.embedding.dataset import Dataset, read_dataset
from recdb.embedding.embed import known_by_plays
from recdb.embedding.generation import RIVALS, Generator
from recdb.embedding.models import MODELS, best_columns, check_model, hits, train
from recdb.errors import RecdbError
from recdb.ext.sparse import column_counts, normalized, powered
from recdb.ext.top_k import top_k
from recdb.machine import Resources
from recdb.models.blas import single_threaded_blas
from recdb.progress import SILENT, Progress
from recdb.ranking.blend import blend
from recdb.store.database import PathLike, database_path, open_database

HIDDEN_TRACKS, HIDDEN_PLAYLISTS, MOST_RANKED = 0.2, 0.1, 10_000
KS, LENGTH, SEEDS, SHORTEST, PER_ARTIST = (1, 5, 10), 30, 3, 20, 3
MOST_PAIRS, NEIGHBORS = 1000, 200
Generate = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class GenerationScores:
    """`ranking` is the precision of playlists ranked for a hidden track, and `generation` that of generated lists."""

    ranking: dict[int, float]
    generation: dict[int, float]
    leakage: float
    leakage_without_negatives: float


@dataclass(frozen=True)
class GenerationEvaluation:
    tracks: int
    pairs: int
    inputs: dict[str, int]
    scores: dict[str, GenerationScores] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class _Pair:
    """Two hidden playlists that share no track, and a few seeds of each."""

    wanted: np.ndarray
    unwanted: np.ndarray
    liked: np.ndarray
    unliked: np.ndarray


def evaluate_generation(
    db: PathLike | None = None,
    *,
    models: str | Sequence[str] = (),
    seed: int = 0,
    pairs: int | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
    progress: Progress = SILENT,
) -> GenerationEvaluation:
    """Train each model, or the given ones, without some tracks and playlists, and score it on those."""
    names = [models] if isinstance(models, str) else list(models)
    for name in names:
        check_model(name)
    resources, random = for_snapshot(Resources.of(threads, memory_limit)), np.random.default_rng(seed)
    with (
        open_database(database_path(db), "read", resources) as connection,
        progress.step("Reading tracks and playlists"),
    ):
        require_memory(connection, resources)
        whole = read_dataset(connection)
    unseen = random.permutation(len(whole.pids))[: int(HIDDEN_PLAYLISTS * len(whole.pids))]
    seen = whole.without_playlists(unseen)
    played = random.permutation(np.flatnonzero(seen.plays))
    hidden = played[: int(HIDDEN_TRACKS * len(played))]
    taught, ranked = seen.without_tracks(hidden), hidden[:MOST_RANKED]
    cases = _pairs(whole.playlists[:, unseen].T.tocsr(), taught.plays > 0, pairs or MOST_PAIRS, random)
    if not cases:
        raise RecdbError(f"This takes more playlists of {SHORTEST} or more tracks, so that two hidden ones share none.")
    found = GenerationEvaluation(len(ranked), len(cases), whole.known)

    def score(name: str, playlists: np.ndarray, generate: Generate) -> None:
        right, lists = hits(playlists, seen.playlists[ranked]), []
        for case in progress.track(f"Generating ({name})", cases):
            steered, plain = (generate(case.liked, unliked) for unliked in (case.unliked, case.unliked[:0]))
            # The unliked seeds are no leak for a list that was not told of them.
            others = np.setdiff1d(case.unwanted, case.unliked)
            leaks = (np.isin(tracks, others).sum() / LENGTH for tracks in (steered, plain))
            lists.append([*(np.isin(steered[:k], case.wanted).sum() / k for k in (*KS, LENGTH)), *leaks])
        *precisions, leakage, plain_leakage = np.mean(lists, axis=0).tolist()
        ranking = {k: float(right[:, :k].sum(axis=1).mean() / k) for k in KS}
        found.scores[name] = GenerationScores(
            ranking, dict(zip((*KS, LENGTH), precisions, strict=True)), leakage, plain_leakage
        )

    with single_threaded_blas():
        largest = np.argsort(-column_counts(taught.playlists), kind="stable")[: max(KS)]
        score("popularity", np.tile(largest, (len(ranked), 1)), _by_scores(seen, lambda *_: seen.plays))
        score("neighbors", _playlists_of_neighbors(taught, ranked), _by_scores(seen, _cooccurrence(seen)))
        for name in names or MODELS:
            try:
                embedding = train(taught, name, seed, progress)
            except RecdbError as error:
                if names:
                    raise
                found.notes.append(str(error))
                continue
            order = known_by_plays(seen, embedding)
            generator = Generator(
                embedding.tracks[order], seen.artists[order], random.permutation(embedding.playlists)[:RIVALS]
            )
            score(
                name, best_columns(embedding.tracks[ranked], embedding.playlists, max(KS)), _by_model(generator, order)
            )
    return found


def _pairs(playlists: csr_array, is_known: np.ndarray, most: int, random: np.random.Generator) -> list[_Pair]:
    contents = [
        tracks for tracks in np.split(playlists.indices, playlists.indptr[1:-1]) if is_known[tracks].sum() >= SHORTEST
    ]
    pairs: list[_Pair] = []
    for one, other in random.integers(len(contents), size=(20 * most, 2)) if contents else ():
        sides = contents[one], contents[other]
        if len(pairs) < most and not np.isin(*sides).any():
            liked, unliked = (random.choice(tracks[is_known[tracks]], SEEDS, replace=False) for tracks in sides)
            pairs.append(_Pair(*sides, liked, unliked))
    return pairs


def _playlists_of_neighbors(data: Dataset, tracks: np.ndarray) -> np.ndarray:
    """The playlists of the played tracks with the most similar inputs, and then the largest ones."""
    played = np.flatnonzero(data.plays)
    nearest = top_k(data.inputs[tracks], data.inputs[played].T.tocsr(), NEIGHBORS)
    k, count = min(max(KS), len(data.pids)), len(data.pids)
    sizes = top_k(csr_array(np.ones((1, 1))), csr_array(column_counts(data.playlists)[None] + 1), k)
    scores = [(1.0, top_k(powered(nearest, 8), data.playlists[played], k)), (1e-12, sizes[np.zeros(len(tracks), int)])]
    return blend(csr_array((len(tracks), count)), scores, k).indices.reshape(len(tracks), k)


def _cooccurrence(data: Dataset) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """The cosine of tracks' playlists, summed over the liked seeds, less that over the unliked ones."""
    tracks = normalized(data.playlists, 2)
    playlists = tracks.T.tocsr()

    def scores(liked: np.ndarray, unliked: np.ndarray) -> np.ndarray:
        signs = csr_array(np.repeat([1.0, -1.0], [len(liked), len(unliked)])[None])
        return (signs @ tracks[np.concatenate([liked, unliked])] @ playlists).toarray()[0] + 1e-9 * data.plays

    return scores


def _by_scores(data: Dataset, scores: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Generate:
    """The best tracks, under the same cap per artist as the models."""

    def generate(liked: np.ndarray, unliked: np.ndarray) -> np.ndarray:
        values = -scores(liked, unliked).astype(float)
        values[liked] = values[unliked] = np.inf
        best = np.argpartition(values, min(20 * LENGTH, len(values) - 1))[: 20 * LENGTH]
        best = best[np.argsort(values[best], kind="stable")]
        earlier = np.tril(data.artists[best][:, None] == data.artists[best], -1).sum(axis=1)
        return best[earlier < PER_ARTIST][:LENGTH]

    return generate


def _by_model(generator: Generator, order: np.ndarray) -> Generate:
    rows = np.full(order.max() + 1, -1)
    rows[order] = np.arange(len(order))

    def generate(liked: np.ndarray, unliked: np.ndarray) -> np.ndarray:
        liked, unliked = (found[found >= 0] for found in (rows[side[side < len(rows)]] for side in (liked, unliked)))
        return order[generator.generate(liked, unliked, LENGTH, PER_ARTIST)[0]] if len(liked) else liked

    return generate
