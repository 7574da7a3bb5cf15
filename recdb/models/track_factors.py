"""What makes two tracks similar: sharing contexts, such as playlists, artists or an album within a playlist."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from recdb.ext.sparse import binary, column_counts, lengths, one_per_row, per_entry, where, with_values
from recdb.models.bm25 import Bm25
from recdb.models.catalogue import group_count
from recdb.models.corpus import Corpus

RP3_SHRINK = 250
LAYERED_COPIES = 4


@dataclass(frozen=True)
class Factors:
    """s(j, i) = (seeds @ candidates)[j, i]. With `seed_rows`, track j is row seed_rows[j] of `seeds`."""

    seeds: csr_array
    candidates: csr_array
    seed_rows: np.ndarray | None = None


@dataclass(frozen=True)
class Layer:
    """One kind of context, as a track-context matrix. It counts as `copies` layers of its kind."""

    tracks: csr_array
    copies: int = 1


def playlist_layer(corpus: Corpus, copies: int = 1) -> Layer:
    return Layer(corpus.playlists.tracks.T.tocsr(), copies)


def group_layer(groups: np.ndarray, weight: float = 1.0) -> Layer:
    """A context per artist or album."""
    return Layer(one_per_row(groups, group_count(groups)) * np.float32(weight))


def pair_layer(corpus: Corpus, groups: np.ndarray) -> Layer:
    """A context per artist or album within each playlist."""
    playlists = corpus.playlists.places
    grouped = where(playlists, groups[playlists.indices] >= 0)
    # With the tracks as values, sorting each playlist by group leaves every context as one run.
    runs = csr_array(
        (grouped.indices, groups[grouped.indices], grouped.indptr), (grouped.shape[0], group_count(groups))
    )
    runs.sort_indices()
    starts = np.ones(runs.nnz + 1, bool)
    starts[1:-1] = runs.indices[1:] != runs.indices[:-1]
    starts[runs.indptr] = True
    return Layer(binary(runs.data, np.flatnonzero(starts), corpus.catalogue.size).T.tocsr())


def layered(corpus: Corpus, layers: list[Layer]) -> Factors:
    """BM25 both ways over the stacked layers: with tracks as documents for seeds, with contexts for candidates."""
    played = corpus.catalogue.played
    track_lengths = sum(layer.copies * layer.tracks.sum(axis=1, dtype=np.float64) for layer in layers)
    total = np.sum(np.asarray(track_lengths)[:played])
    memberships = np.sum([layer.copies * lengths(layer.tracks)[:played] for layer in layers], axis=0)
    count = sum(layer.copies * np.count_nonzero(column_counts(layer.tracks)) for layer in layers)
    by_context = Bm25.of(int(count), memberships, total)

    seeds, candidates = [], []
    for layer in layers:
        contexts = layer.tracks[:played].T.tocsr()
        # A context of one track relates it to nothing, and most pairs are such.
        shared = np.flatnonzero(column_counts(layer.tracks) > 1)
        contexts = contexts[shared]
        by_track = Bm25.of(played, lengths(contexts), total)
        seeds.append(by_track.weigh(layer.tracks[:, shared], np.asarray(track_lengths)) * np.float32(layer.copies))
        candidates.append(by_context.weigh(contexts))
    stacked = vstack(candidates, format="csr")
    stacked.resize(stacked.shape[0], corpus.catalogue.size)
    return Factors(hstack(seeds, format="csr"), stacked)


def shared_playlists(corpus: Corpus) -> Factors:
    return layered(corpus, [playlist_layer(corpus)])


def shared_artist(corpus: Corpus) -> Factors:
    return layered(corpus, [group_layer(corpus.catalogue.artists)])


def shared_album(corpus: Corpus) -> Factors:
    return layered(corpus, [group_layer(corpus.catalogue.albums)])


def shared_album_and_artist(corpus: Corpus) -> Factors:
    return layered(corpus, [group_layer(corpus.catalogue.albums, 1.1), group_layer(corpus.catalogue.artists, 0.65)])


def shared_layers(corpus: Corpus) -> Factors:
    albums, artists = corpus.catalogue.albums, corpus.catalogue.artists
    pairs = [pair_layer(corpus, albums), pair_layer(corpus, artists)]
    return layered(corpus, [*pairs, group_layer(albums), group_layer(artists), playlist_layer(corpus, LAYERED_COPIES)])


def playlists_of_track(corpus: Corpus) -> Factors:
    """Plain counts over the playlists that hold the seed."""
    return Factors(playlist_layer(corpus).tracks, corpus.playlists.tracks)


def playlists_of_album(corpus: Corpus) -> Factors:
    """Plain counts over the playlists that hold any track of the seed's album. A track with no album stands alone."""
    albums, tracks = corpus.catalogue.albums, corpus.playlists.tracks
    groups = np.where(albums >= 0, albums, group_count(albums) + np.arange(len(albums)))
    holders = (tracks @ one_per_row(groups, group_count(groups))).T.tocsr()
    return Factors(with_values(holders, np.ones(holders.nnz)), tracks, groups)


def random_walk(corpus: Corpus) -> Factors:
    """The square of RP3β's similarity: the chance of a walk from seed to playlist to candidate, damped by plays."""
    popularity, playlists = corpus.catalogue.popularity, corpus.playlists.places
    holders = playlist_layer(corpus).tracks
    damping = (np.sqrt(popularity) + RP3_SHRINK) ** 2
    return Factors(
        with_values(holders, 1 / per_entry(holders, np.maximum(popularity, 1))),
        with_values(playlists, 1 / (per_entry(playlists, lengths(playlists)) * damping[playlists.indices])),
    )
