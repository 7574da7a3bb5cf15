"""Latent factors: a direction of taste for every playlist and every track, and clusters of those tastes."""

from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, csr_matrix, hstack

from recdb.ext.rows import Rows
from recdb.ext.sparse import csr, in_parts, normalized, one_per_row, with_values
from recdb.ext.top_k import top_k
from recdb.models.corpus import Corpus
from recdb.models.matrices import storable
from recdb.models.playlists import Playlists
from recdb.models.track_factors import playlists_of_tracks
from recdb.reranking import statistics
from recdb.reranking.spaces import ARTISTS, damped_artists

DIMENSIONS, REGULARIZATION, TRACK_CONFIDENCE, ARTIST_CONFIDENCE = 80, 30, 40, 20
ITERATIONS, FEWER_ITERATIONS, MANY_ENTRIES = 5, 3, 5_000_000
# Rarer tracks and artists add time and no structure.
FEWEST_HOLDERS, MOST_TRACKS, MOST_ARTISTS = 2, 120_000, 40_000
PLAYLISTS_PER_CLUSTER, MOST_CLUSTERS, CLUSTER_SAMPLE, CLUSTER_STEPS = 80, 1024, 50_000, 8
TRACKS_PER_CLUSTER = 3000
# Unit vectors are kept as bytes, at a quarter of the memory.
BYTE_SCALE = 127


@dataclass(frozen=True)
class Latent:
    """`factors` are those of alternating least squares, for the first `factored_tracks` and then `factored_artists`.

    Every track, however rare, points where its playlists do on average; `focus`, from 0 to 1, says how well they agree.
    """

    factors: np.ndarray
    gram: np.ndarray
    factored_tracks: int
    factored_artists: np.ndarray
    playlists: np.ndarray
    tracks: np.ndarray
    focus: np.ndarray
    centres: np.ndarray
    cluster_tracks: Rows

    def solve(self, corpus: Corpus, queries: Playlists) -> np.ndarray:
        """The factors that least squares would give each query."""
        confidences = _confidences(corpus, queries, self.factored_tracks, self.factored_artists)
        solved = np.zeros((len(queries), DIMENSIONS), np.float32)
        for row, (start, stop) in enumerate(pairwise(confidences.indptr)):
            if start < stop:
                own, weights = self.factors[confidences.indices[start:stop]], confidences.data[start:stop]
                solved[row] = np.linalg.solve(self.gram + (own.T * (weights - 1)) @ own, weights @ own)
        return solved


@storable
def latent(corpus: Corpus) -> Latent:
    factored_tracks = min(MOST_TRACKS, int(np.count_nonzero(corpus.catalogue.popularity >= FEWEST_HOLDERS)))
    counts = np.diff(ARTISTS.index(corpus).holders.indptr)
    artists = np.argsort(-counts, kind="stable")[: min(MOST_ARTISTS, np.count_nonzero(counts >= FEWEST_HOLDERS))]
    playlists, factors = _factorize(_confidences(corpus, corpus.playlists, factored_tracks, artists), corpus.threads)
    gram = factors.T @ factors + REGULARIZATION * np.eye(DIMENSIONS, dtype=np.float32)
    playlists = unit(playlists)
    playlists = unit(playlists - playlists.mean(axis=0))

    def directions(holders: csr_array) -> tuple[np.ndarray, np.ndarray]:
        means = normalized(with_values(holders, holders.data), 1) @ playlists
        return _bytes(unit(means)), np.linalg.norm(means, axis=1)

    with ThreadPoolExecutor(corpus.threads) as pool:
        tracks, focus = zip(*pool.map(directions, in_parts(corpus.derived(playlists_of_tracks))), strict=True)
        centres = _centres(playlists, np.random.default_rng(0), pool)
        members = one_per_row(_nearest_centres(playlists, centres, pool), len(centres)).T.tocsr()
    favourites = top_k(members, corpus.derived(statistics.playlist_tracks), TRACKS_PER_CLUSTER, threads=corpus.threads)
    return Latent(
        factors,
        gram,
        factored_tracks,
        artists,
        _bytes(playlists),
        np.concatenate(tracks),
        np.concatenate(focus),
        centres,
        Rows(normalized(favourites, 1)),
    )


def mean_direction(weights: csr_array, vectors: np.ndarray) -> np.ndarray:
    """For each row of weights, the weighted mean of some byte vectors."""
    weights = normalized(weights, 1)
    chosen = vectors[weights.indices].astype(np.float32)
    return csr(weights.data, np.arange(weights.nnz), weights.indptr, weights.nnz) @ chosen / BYTE_SCALE


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _bytes(vectors: np.ndarray) -> np.ndarray:
    return np.rint(vectors * BYTE_SCALE).astype(np.int8)


def _confidences(corpus: Corpus, playlists: Playlists, tracks: int, artists: np.ndarray) -> csr_array:
    """What the factorisation sees of playlists: their most played tracks, then their most common artists."""
    parts = [
        TRACK_CONFIDENCE * playlists.tracks[:, :tracks],
        ARTIST_CONFIDENCE * damped_artists(corpus, playlists)[:, artists],
    ]
    return hstack(parts, format="csr", dtype=np.float32)


def _factorize(confidences: csr_array, threads: int) -> tuple[np.ndarray, np.ndarray]:
    # Only a build needs it, and it is slow to import.
    from implicit.cpu.als import AlternatingLeastSquares

    if not confidences.nnz:
        return np.zeros((confidences.shape[0], DIMENSIONS), np.float32), np.zeros(
            (confidences.shape[1], DIMENSIONS), np.float32
        )
    iterations = ITERATIONS if confidences.nnz < MANY_ENTRIES else FEWER_ITERATIONS
    model = AlternatingLeastSquares(
        DIMENSIONS, REGULARIZATION, iterations=iterations, num_threads=threads, random_state=0
    )
    model.fit(csr_matrix(confidences), show_progress=False)
    return model.user_factors, model.item_factors


def _centres(playlists: np.ndarray, random: np.random.Generator, pool: Executor) -> np.ndarray:
    """Spherical k-means on a sample."""
    sample = playlists[random.permutation(len(playlists))[:CLUSTER_SAMPLE]]
    centres = sample[: np.clip(len(playlists) // PLAYLISTS_PER_CLUSTER, 1, MOST_CLUSTERS)]
    for _ in range(CLUSTER_STEPS):
        centres = unit(one_per_row(_nearest_centres(sample, centres, pool), len(centres)).T @ sample)
    return centres


def _nearest_centres(vectors: np.ndarray, centres: np.ndarray, pool: Executor) -> np.ndarray:
    parts = np.array_split(vectors, len(vectors) // 512 + 1)
    return np.concatenate(list(pool.map(lambda part: (part @ centres.T).argmax(axis=1), parts)))
