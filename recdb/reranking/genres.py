"""What the re-ranker of a creative build knows of artists' genres."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from recdb.ext.rows import Rows
from recdb.ext.sparse import normalized, one_per_row, scaled_columns, scaled_rows
from recdb.ext.top_k import top_k
from recdb.models.catalogue import group_count
from recdb.models.corpus import Corpus
from recdb.models.matrices import storable
from recdb.reranking.spaces import Index, idf
from recdb.reranking.spelling import character_runs

TRACKS_PER_GENRE, GENRES_PER_QUERY = 1000, 40


@dataclass(frozen=True)
class Genres:
    """An artist's row has length 1, with most of it in its rarest genres."""

    of_artists: Rows
    artists: Rows
    tracks: Rows  # each genre's most played, by their share of its plays
    names: Index

    def profile(self, artists: csr_array) -> csr_array:
        """The main genres of some weighted artists, as a row of length 1."""
        return normalized(top_k(artists, self.of_artists, GENRES_PER_QUERY), 2)


@storable
def genres(corpus: Corpus) -> Genres:
    catalogue, table = corpus.catalogue, corpus.catalogue.descriptions.genres
    assert table is not None
    tracks = pc.index_in(table["artist_id"], catalogue.table["artist_id"]).fill_null(-1).to_numpy()
    artists = np.where(tracks >= 0, catalogue.artists[tracks], -1)
    given = table["genre"].filter(artists >= 0)
    # The spare name keeps the matrices from having no columns.
    names = pa.array([*sorted(pc.unique(given).to_pylist()), ""])
    places = artists[artists >= 0], pc.index_in(given, names).to_numpy()
    marks = csr_array((np.ones(len(given), np.float32), places), (group_count(catalogue.artists), len(names)))
    of_artists = normalized(scaled_columns(marks, idf(marks)), 2)
    by_genre = of_artists.T.tocsr()
    plays = scaled_rows(one_per_row(catalogue.artists, marks.shape[0]), catalogue.popularity).T.tocsr()
    favourites = normalized(top_k(by_genre, plays, TRACKS_PER_GENRE, threads=corpus.threads), 1)
    runs = character_runs(names)
    return Genres(Rows(of_artists), Rows(by_genre), Rows(favourites), Index.of(runs, idf(runs)))
