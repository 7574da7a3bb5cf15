"""Three ways in which playlists resemble each other: by their tracks, their artists and their titles."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, hstack

from recdb.ext.rows import Rows
from recdb.ext.sparse import column_counts, normalized, powered, reduce_rows, scaled_columns, scaled_rows
from recdb.ext.top_k import top_k
from recdb.models import playlist_features
from recdb.models.corpus import Corpus
from recdb.models.matrices import storable
from recdb.models.playlists import Playlists
from recdb.reranking.spelling import character_runs


@dataclass(frozen=True)
class Index:
    """A weight per feature, and each feature's row of weighted holders."""

    weights: np.ndarray
    holders: Rows

    @classmethod
    def of(cls, features: csr_array, weights: np.ndarray, length_power: float = 1.0) -> "Index":
        """Below 1, `length_power` favours holders with many features more than the cosine does."""
        weighted = scaled_columns(features, weights)
        lengths = np.sqrt(np.maximum(reduce_rows(weighted, np.add, weighted.data**2), 1e-9))
        return cls(weights.astype(np.float32), Rows(scaled_rows(weighted, lengths**-length_power).T.tocsr()))

    def unit_rows(self, features: csr_array) -> csr_array:
        return normalized(scaled_columns(features, self.weights), 2)

    def nearest(self, features: csr_array, k: int, exclude: csr_array | None = None) -> csr_array:
        return top_k(self.unit_rows(features), self.holders, k, exclude=exclude)


@dataclass(frozen=True)
class Space:
    name: str
    features: Callable[[Corpus, Playlists], csr_array]
    weights: Callable[[csr_array], np.ndarray]
    length_power: float

    def index(self, corpus: Corpus) -> Index:
        return corpus.derived(_index, self)

    def nearest(self, corpus: Corpus, queries: Playlists, k: int) -> csr_array:
        return self.index(corpus).nearest(self.features(corpus, queries), k, corpus.own_rows(queries))


@storable
def _index(corpus: Corpus, space: Space) -> Index:
    features = space.features(corpus, corpus.playlists)
    return Index.of(features, space.weights(features), space.length_power)


def _rarity(features: csr_array) -> np.ndarray:
    counts = column_counts(features)
    return np.where(counts > 0, np.maximum(counts, 1) ** -0.25, 0)


def idf(features: csr_array) -> np.ndarray:
    return np.log1p(features.shape[0] / (1 + column_counts(features)))


def damped_artists(corpus: Corpus, playlists: Playlists) -> csr_array:
    return powered(playlist_features.artists(corpus, playlists), 0.5)


def _title(corpus: Corpus, playlists: Playlists) -> csr_array:
    """Runs and tokens, in equal parts however many there are of each."""
    parts = character_runs(playlists.titles), playlist_features.title_tokens(corpus, playlists)
    return hstack([normalized(part, 2) for part in parts], format="csr")


def named_artists(corpus: Corpus, titles: pa.Array, k: int) -> csr_array:
    """The artists whose names are most like each title."""
    return corpus.derived(_artist_names).nearest(character_runs(titles), k)


@storable
def _artist_names(corpus: Corpus) -> Index:
    artists = corpus.catalogue.artists
    numbers, firsts = np.unique(artists, return_index=True)
    names = corpus.catalogue.table["artist_name"].take(firsts[numbers >= 0]).combine_chunks()
    runs = character_runs(pa.concat_arrays([names, pa.nulls(1, names.type)]))
    return Index.of(runs, idf(runs))


TRACKS = Space("tracks", playlist_features.tracks, _rarity, 0.6)
ARTISTS = Space("artists", damped_artists, _rarity, 0.8)
TITLES = Space("titles", _title, idf, 1.0)
