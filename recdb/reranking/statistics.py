"""What the re-ranker knows of tracks, artists and albums, whatever the query."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recdb.ext.rows import Rows
from recdb.ext.sparse import column_sums, in_parts, one_per_row, per_entry, scaled_rows, steps_from_end
from recdb.models.catalogue import group_count
from recdb.models.corpus import Corpus
from recdb.models.matrices import storable
from recdb.reranking.spaces import damped_artists

PRIOR_PLAYS = 2


@dataclass(frozen=True)
class Groups:
    """Artists or albums. A track without one counts as a group of its own in `plays` and `shares`."""

    of_tracks: Rows  # track by group, binary
    tracks: Rows  # group by track, with each track's share of the group's plays
    plays: np.ndarray  # per track, its group's
    shares: np.ndarray


@storable
def groups(corpus: Corpus, kind: str) -> Groups:
    numbers, popularity = getattr(corpus.catalogue, kind), corpus.catalogue.popularity
    members = one_per_row(numbers, group_count(numbers))
    plays = np.maximum(np.where(numbers < 0, popularity, members @ (members.T @ popularity)), 1)
    shares = popularity / plays
    return Groups(Rows(members), Rows(scaled_rows(members, shares).T.tocsr()), plays, shares)


@storable
def playlist_tracks(corpus: Corpus) -> Rows:
    """Each playlist's tracks in order. A long playlist says a little less for each of them."""
    return _damped(corpus, corpus.playlists.tracks)


@storable
def playlist_artists(corpus: Corpus) -> Rows:
    return _damped(corpus, damped_artists(corpus, corpus.playlists))


def _damped(corpus: Corpus, contents: csr_array) -> Rows:
    return Rows(scaled_rows(contents, np.maximum(corpus.playlists.sizes, 1) ** -0.25))


@storable
def habits(corpus: Corpus) -> np.ndarray:
    """Per track: how late it comes in playlists, their log length, and how often it is next to its own artist."""
    catalogue = corpus.catalogue
    sums = np.zeros((catalogue.size, 3), np.float32)
    for places in in_parts(corpus.playlists.places):
        lengths, back = per_entry(places, np.diff(places.indptr)), steps_from_end(places)
        paired = followed_by_same(places, catalogue.artists)
        for column, values in enumerate((1 - back / lengths, np.log(lengths), paired | np.roll(paired, 1))):
            sums[:, column] += column_sums(places, values)
    plays = catalogue.popularity[:, None]
    prior = sums[: catalogue.played].sum(axis=0, dtype=np.float64) / max(plays.sum(dtype=np.float64), 1)
    return ((sums + PRIOR_PLAYS * prior) / (plays + PRIOR_PLAYS)).astype(np.float32)


def followed_by_same(places: csr_array, numbers: np.ndarray) -> np.ndarray:
    """For each entry, whether the playlist's next track has the same artist, or album."""
    own = numbers[places.indices]
    return (own == np.roll(own, -1)) & (own >= 0) & (steps_from_end(places) > 0)
