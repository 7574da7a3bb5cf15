"""Latent factors: a direction of taste for every playlist and every track, and clusters of those tastes."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from recdb.ext.rows import Rows
from recdb.ext.sparse import csr, lengths, normalized, one_per_row
from recdb.ext.top_k import top_k
from recdb.models.corpus import Corpus
from recdb.reranking import statistics
from recdb.reranking.spaces import ARTISTS, TRACKS

DIMENSIONS = 64
POWER_STEPS = 3
FEWEST_HOLDERS, MOST_FEATURES = 3, 60_000
PLAYLISTS_PER_CLUSTER, MOST_CLUSTERS, CLUSTER_SAMPLE, CLUSTER_STEPS = 80, 1024, 50_000, 8
TRACKS_PER_CLUSTER = 3000
# Unit vectors are kept as bytes, at a quarter of the memory.
BYTE_SCALE = 127
ROWS_PER_PASS = 100_000


@dataclass(frozen=True)
class Latent:
    """A track points where its playlists do on average; `focus`, from 0 to 1, says how well those agree."""

    playlists: np.ndarray
    tracks: np.ndarray
    focus: np.ndarray
    centres: np.ndarray
    cluster_tracks: Rows


def latent(corpus: Corpus) -> Latent:
    random = np.random.default_rng(0)
    playlists = unit(_singular_vectors(_common_features(corpus), random))
    playlists = unit(playlists - playlists.mean(axis=0))

    holders = TRACKS.index(corpus).holders.to_csr()
    tracks, focus = [], []
    for start in range(0, holders.shape[0], ROWS_PER_PASS):
        part = holders[start : start + ROWS_PER_PASS]
        part.data[:] = 1
        means = normalized(part, 1) @ playlists
        tracks.append(_bytes(unit(means)))
        focus.append(np.linalg.norm(means, axis=1))

    centres = _centres(playlists, random)
    members = one_per_row(_nearest_centres(playlists, centres), len(centres)).T.tocsr()
    favourites = top_k(members, corpus.derived(statistics.playlist_tracks), TRACKS_PER_CLUSTER, threads=corpus.threads)
    return Latent(
        _bytes(playlists), np.concatenate(tracks), np.concatenate(focus), centres, Rows(normalized(favourites, 1))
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


def _common_features(corpus: Corpus) -> csr_array:
    """The holders of the most common tracks and artists. Rare ones add time and no structure."""
    parts = []
    for space in (TRACKS, ARTISTS):
        holders = space.index(corpus).holders.to_csr()
        common = np.argsort(-lengths(holders), kind="stable")[:MOST_FEATURES]
        parts.append(holders[common[lengths(holders)[common] >= FEWEST_HOLDERS]])
    return vstack(parts, format="csr")


def _singular_vectors(holders: csr_array, random: np.random.Generator) -> np.ndarray:
    """A row per playlist in the leading singular subspace, by subspace iteration."""
    playlists = holders.T.tocsr()
    basis = random.standard_normal((playlists.shape[1], DIMENSIONS), np.float32)
    for _ in range(POWER_STEPS):
        basis = _orthonormal(playlists.T @ (playlists @ basis))
    return _orthonormal(playlists @ basis)


def _orthonormal(vectors: np.ndarray) -> np.ndarray:
    """The same span with orthonormal columns; directions that the vectors lack become zero."""
    gram = np.zeros((DIMENSIONS, DIMENSIONS))
    for start in range(0, len(vectors), ROWS_PER_PASS):
        part = vectors[start : start + ROWS_PER_PASS].astype(np.float64)
        gram += part.T @ part
    values, axes = np.linalg.eigh(gram)
    present = values > 1e-10 * values[-1]
    return vectors @ (axes * np.where(present, np.where(present, values, 1) ** -0.5, 0)).astype(np.float32)


def _centres(playlists: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Spherical k-means on a sample."""
    sample = playlists[random.permutation(len(playlists))[:CLUSTER_SAMPLE]]
    centres = sample[: np.clip(len(playlists) // PLAYLISTS_PER_CLUSTER, 1, MOST_CLUSTERS)]
    for _ in range(CLUSTER_STEPS):
        centres = unit(one_per_row(_nearest_centres(sample, centres), len(centres)).T @ sample)
    return centres


def _nearest_centres(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    parts = np.array_split(vectors, len(vectors) // 4096 + 1)
    return np.concatenate([(part @ centres.T).argmax(axis=1) for part in parts])
