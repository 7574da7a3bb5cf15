"""What describes a playlist. Each function serves training playlists and queries alike."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, hstack

from recdb.ext.sparse import binary, offsets, one_per_row, where
from recdb.models.catalogue import group_count
from recdb.models.corpus import Corpus
from recdb.models.matrices import storable
from recdb.models.playlists import Playlists


def tracks(corpus: Corpus, playlists: Playlists) -> csr_array:
    return where(playlists.tracks, playlists.places.indices < corpus.catalogue.played)


def artists(corpus: Corpus, playlists: Playlists) -> csr_array:
    return _sorted(playlists.tracks @ corpus.derived(_members, "artists"))


def albums(corpus: Corpus, playlists: Playlists) -> csr_array:
    return _sorted(playlists.tracks @ corpus.derived(_members, "albums"))


def albums_and_artists(corpus: Corpus, playlists: Playlists) -> csr_array:
    return hstack([albums(corpus, playlists), artists(corpus, playlists)], format="csr")


def title_tokens(corpus: Corpus, playlists: Playlists) -> csr_array:
    counts = playlists.tokens.value_lengths().fill_null(0).to_numpy()
    return _known(playlists.tokens.flatten(), offsets(counts), corpus.derived(_token_numbers))


def exact_title(corpus: Corpus, playlists: Playlists) -> csr_array:
    return _known(playlists.titles, np.arange(len(playlists) + 1), corpus.derived(_title_numbers))


@storable
def _members(corpus: Corpus, kind: str) -> csr_array:
    groups = getattr(corpus.catalogue, kind)
    return one_per_row(groups, group_count(groups))


def _sorted(matrix: csr_array) -> csr_array:
    matrix.sort_indices()
    return matrix


def _token_numbers(corpus: Corpus) -> dict[str, int]:
    return _numbered(corpus.playlists.tokens.flatten())


def _title_numbers(corpus: Corpus) -> dict[str, int]:
    return _numbered(corpus.playlists.titles)


def _numbered(texts: pa.Array) -> dict[str, int]:
    return {text: number for number, text in enumerate(sorted(filter(None, pc.unique(texts).to_pylist())))}


def _known(texts: pa.Array, indptr: np.ndarray, numbers: dict[str, int]) -> csr_array:
    """A binary row per range of `texts`, without those that no training playlist has."""
    encoded = texts.fill_null("").dictionary_encode()
    distinct = np.array([numbers.get(text, -1) for text in encoded.dictionary.to_pylist()], np.int32)
    columns = distinct[encoded.indices.to_numpy()]
    return _sorted(binary(columns[columns >= 0], offsets(columns >= 0)[indptr], len(numbers)))
