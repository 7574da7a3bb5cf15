"""The three models, each trained by the one WARP kernel until its precision on held-out tracks stops rising."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, hstack

from recdb.embedding.dataset import Dataset
from recdb.errors import RecdbError
from recdb.ext.rows import Rows
from recdb.ext.sampled import values_at
from recdb.ext.sparse import binary, column_counts, lengths, normalized, per_entry, where, with_values
from recdb.ext.warp import DIMENSIONS, Steps, Vectors, descend
from recdb.models.blas import single_threaded_blas
from recdb.progress import SILENT, Progress

STEPS = Steps(rate=1.0, bound=3.0, most_draws=30, shared_rate=0.05)
MOST_ROUNDS, PATIENCE = 20, 2
# A round has a step per pair, and a small corpus repeats its pairs.
FEWEST_STEPS, STEPS_AT_ONCE = 50_000, 500_000
VALIDATED_SHARE, MOST_VALIDATED, K = 0.05, 3000, 10
TOP_TAGS, TAG_FADING, TAG_SHARE = 5, 0.6, 0.1
SCORES_AT_ONCE = 2**23


@dataclass(frozen=True)
class Embedding:
    """A playlist, or a tag, scores a track by the inner product of their rows. A row of zeros is an unknown track."""

    tracks: np.ndarray
    playlists: np.ndarray
    tags: np.ndarray | None = None
    precision: float = 0.0
    rounds: int = 0

    @property
    def is_known(self) -> np.ndarray:
        return np.count_nonzero(self.tracks, axis=1) > 0


class Factorization:
    """Ranks the columns of `labels`, and apart from them those of `tags`, for each row of `inputs`."""

    def __init__(
        self, inputs: csr_array, labels: csr_array, random: np.random.Generator, tags: csr_array | None = None
    ) -> None:
        self._features, self._random, self._first_tag = inputs, random, labels.shape[1]
        tasks = [labels] if tags is None else [labels, tags]
        self._rows = Rows(inputs), Rows(labels if tags is None else hstack(tasks, format="csr").sorted_indices())
        self._tasks = [(per_entry(task, np.arange(task.shape[0], dtype=np.int32)), task.indices) for task in tasks]
        # An input that no labelled track has stays at zero, and so says nothing.
        is_seen = column_counts(inputs[np.flatnonzero(sum(map(lengths, tasks)))]) > 0
        self.inputs = Vectors.of(0.1 * self._start(inputs.shape[1]) * is_seen[:, None])
        self.labels = Vectors.of(0.1 * self._start(self._rows[1].shape[1]))
        self.shared = None if tags is None else Vectors.of(np.eye(DIMENSIONS))

    def run_round(self) -> None:
        total = max(len(self._tasks[0][0]), FEWEST_STEPS)
        for done in range(0, total, STEPS_AT_ONCE):
            pairs, seed = self._pairs(min(STEPS_AT_ONCE, total - done)), int(self._random.integers(2**63))
            descend(
                *self._rows,
                pairs,
                self.inputs,
                self.labels,
                STEPS,
                seed,
                shared=self.shared,
                second_task=self._first_tag,
            )

    def points(self, tracks: np.ndarray | None = None) -> np.ndarray:
        summed = (self._features if tracks is None else self._features[tracks]) @ self.inputs.values
        return summed @ self.shared.values.T if self.shared else summed

    def _start(self, rows: int) -> np.ndarray:
        return self._random.standard_normal((rows, DIMENSIONS), np.float32) / np.float32(np.sqrt(DIMENSIONS))

    def _pairs(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        owners, columns = self._tasks[0]
        drawn = self._random.integers(len(owners), size=count)
        tracks, labels = owners[drawn], columns[drawn]
        for owners, columns in self._tasks[1:]:
            places = np.flatnonzero(self._random.random(count) < TAG_SHARE * bool(len(owners)))
            drawn = self._random.integers(max(len(owners), 1), size=len(places))
            tracks[places], labels[places] = owners[drawn], self._first_tag + columns[drawn]
        return tracks, labels


def best_columns(points: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """For each point, the k labels that score highest, best first."""
    k, parts = min(k, len(labels)), []
    for part in np.array_split(points, len(points) * len(labels) // SCORES_AT_ONCE + 1):
        scores = -part @ labels.T
        best = np.argpartition(scores, k - 1, axis=1)[:, :k]
        parts.append(np.take_along_axis(best, np.take_along_axis(scores, best, 1).argsort(axis=1, kind="stable"), 1))
    return np.vstack(parts)


def as_rows(columns: np.ndarray, count: int) -> csr_array:
    return binary(columns.ravel(), np.arange(len(columns) + 1) * columns.shape[1], count)


def hits(ranked: np.ndarray, truth: csr_array) -> np.ndarray:
    """1 for each ranked column that its row of `truth` has."""
    return values_at(truth, as_rows(ranked, truth.shape[1])).reshape(ranked.shape)


def _converged(
    model: Factorization, held_out: np.ndarray, truth: csr_array, k: int, progress: Progress, step: str
) -> Embedding:
    """The model as it was after its best round."""

    def rounds() -> Iterator[tuple[float, int, list[np.ndarray]]]:
        best = -1.0, 0
        for number in range(1, MOST_ROUNDS + 1):
            model.run_round()
            labels = model.labels.values[: truth.shape[1]]
            precision = float(hits(best_columns(model.points(held_out), labels, k), truth[held_out]).mean())
            if precision > best[0]:
                best = precision, number
                yield *best, [vectors.values.copy() for vectors in learnt]
            elif number >= best[1] + PATIENCE:
                return

    learnt = [vectors for vectors in (model.inputs, model.labels, model.shared) if vectors]
    with progress.step(step):
        [(precision, number, saved)] = deque(rounds(), 1)
    for vectors, values in zip(learnt, saved, strict=True):
        vectors.values[:] = values
    labels, tags = np.split(model.labels.values, [truth.shape[1]])
    return Embedding(model.points(), labels, tags if len(tags) else None, precision, number)


@dataclass(frozen=True)
class _Task:
    """`taught` is `data` without the labels of the tracks that are `held_out` to stop by."""

    data: Dataset
    taught: Dataset
    held_out: np.ndarray
    random: np.random.Generator
    progress: Progress

    def playlists(self, inputs: csr_array, tags: csr_array | None = None) -> tuple[Embedding, Factorization]:
        model = Factorization(inputs, self.taught.playlists, self.random, tags)
        return _converged(model, self.held_out, self.data.playlists, K, self.progress, "Learning playlists"), model


def _features(task: _Task) -> Embedding:
    return task.playlists(task.data.inputs)[0]


def _tri(task: _Task) -> Embedding:
    return task.playlists(task.data.inputs, task.taught.tags)[0]


def _tags(task: _Task) -> Embedding:
    """First the tags of each track, and then playlists from only its best tags."""
    data = task.data
    if len(data.tag_names) < 2 or not task.taught.tags.nnz:
        raise RecdbError("The tags model needs tags. Run `recdb import-features` or `recdb import-genres` first.")
    tagger = Factorization(data.inputs, task.taught.tags, task.random)
    tagged = _converged(tagger, task.held_out, data.tags, 2, task.progress, "Learning tags")
    top = best_columns(tagged.tracks, tagged.playlists, min(TOP_TAGS, len(data.tag_names) // 2))
    # A track with few tags would otherwise be mostly described by its runners-up.
    weights = np.broadcast_to(TAG_FADING ** np.arange(top.shape[1]), top.shape).ravel()
    known = normalized(with_values(as_rows(top, len(data.tag_names)), weights), 2)
    known = where(known, per_entry(known, tagged.is_known))
    embedding, model = task.playlists(known)
    return replace(embedding, tags=model.inputs.values)


MODELS: dict[str, Callable[[_Task], Embedding]] = {"features": _features, "tags": _tags, "tri": _tri}


def check_model(name: str) -> None:
    if name not in MODELS:
        raise RecdbError(f"There is no embedding model {name!r}. The models are {', '.join(MODELS)}.")


def train(data: Dataset, model: str, seed: int = 0, progress: Progress = SILENT) -> Embedding:
    random = np.random.default_rng(seed)
    played = np.flatnonzero((data.plays > 0) & (lengths(data.inputs) > 0))
    if len(played) < 2:
        raise RecdbError("No tracks of these playlists have an artist, features or audio to learn from. Import some.")
    held_out = random.permutation(played)[: int(np.clip(VALIDATED_SHARE * len(played), 1, MOST_VALIDATED))]
    with single_threaded_blas():
        return MODELS[model](_Task(data, data.without_tracks(held_out), held_out, random, progress))
