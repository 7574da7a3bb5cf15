"""What makes two tracks similar: sharing contexts, such as playlists, artists or an album within a playlist."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from recdb.ext.rows import Rows
from recdb.ext.sparse import (
    csr,
    in_parts,
    lengths,
    normalized,
    offsets,
    one_per_row,
    per_entry,
    scaled_columns,
    transposed_pattern,
    where,
    with_values,
)
from recdb.ext.top_k import Agreement
from recdb.models.bm25 import Bm25
from recdb.models.catalogue import alone_if_missing, group_count
from recdb.models.corpus import Corpus
from recdb.models.layers import artist_layers, layer_codes
from recdb.models.matrices import storable

RP3_SHRINK = 250
LAYERED_COPIES = 4


class Factors(Protocol):
    """s(j, i) = (seeds(j) @ candidates)[i]. A seed's row is weighed when it is asked for, which saves a matrix."""

    @property
    def candidates(self) -> Rows: ...

    def seeds(self, tracks: np.ndarray) -> csr_array: ...


@dataclass(frozen=True)
class Layered:
    """Each layer has the weighting, the holders, the weight and the copies of one kind of context."""

    candidates: Rows
    layers: list[tuple[Bm25, csr_array, float, int]]
    track_lengths: np.ndarray
    # With them, a context of the last layer counts by how many feature layers the two tracks share.
    codes: np.ndarray | None = None

    def agreement(self, tracks: np.ndarray) -> Agreement | None:
        first = self.candidates.shape[0] - self.layers[-1][1].shape[1]
        return None if self.codes is None else Agreement(self.codes[tracks], self.codes, first)

    def seeds(self, tracks: np.ndarray) -> csr_array:
        parts = [
            bm25.weigh(_filled(holders[tracks], weight), self.track_lengths[tracks]) * np.float32(copies)
            for bm25, holders, weight, copies in self.layers
        ]
        return hstack(parts, format="csr")


@dataclass(frozen=True)
class Counts:
    """A seed stands for the playlists that hold it, each with 1 or, if `shared`, with an equal share of 1."""

    candidates: Rows
    holders: csr_array
    shared: bool = False

    def seeds(self, tracks: np.ndarray) -> csr_array:
        return normalized(_filled(self.holders[tracks]), 1) if self.shared else self.holders[tracks]


@dataclass(frozen=True)
class GroupCounts:
    """A seed stands for the playlists that hold any track of its group."""

    candidates: Rows
    holders: csr_array
    groups: np.ndarray
    members: csr_array

    def seeds(self, tracks: np.ndarray) -> csr_array:
        return self.members[self.groups[tracks]] @ self.holders


@dataclass(frozen=True)
class Layer:
    """One kind of context: each context's played tracks, and each track's contexts. Only their patterns count.

    It weighs as `copies` layers whose values are all `weight`. `lone` counts the contexts that hold nothing but one
    track, which relate it to nothing and so are left out.
    """

    contexts: csr_array
    holders: csr_array
    weight: float = 1.0
    copies: int = 1
    lone: np.ndarray | int = 0


@storable
def playlists_of_tracks(corpus: Corpus) -> csr_array:
    return transposed_pattern(corpus.playlists.places)


def playlist_layer(corpus: Corpus, copies: int = 1) -> Layer:
    return Layer(corpus.playlists.places, corpus.derived(playlists_of_tracks), copies=copies)


def group_layer(corpus: Corpus, groups: np.ndarray, weight: float = 1.0) -> Layer:
    """A context per artist or album."""
    return Layer(corpus.catalogue.played_members(groups), one_per_row(groups, group_count(groups)), weight)


def pair_layer(corpus: Corpus, groups: np.ndarray) -> Layer:
    """A context per artist or album within each playlist."""
    parts, lone = [], np.zeros(corpus.catalogue.size, np.float32)
    for playlists in in_parts(corpus.playlists.places):
        grouped = where(playlists, groups[playlists.indices] >= 0)
        # With the tracks as values, sorting each playlist by group leaves every context as one run.
        runs = csr(grouped.indices.copy(), groups[grouped.indices], grouped.indptr, group_count(groups))
        runs.sort_indices()
        starts = np.ones(runs.nnz + 1, bool)
        starts[1:-1] = runs.indices[1:] != runs.indices[:-1]
        starts[runs.indptr] = True
        sizes = np.diff(np.flatnonzero(starts))
        shared = np.repeat(sizes > 1, sizes)
        lone += np.bincount(runs.data[~shared], minlength=len(lone))
        parts.append(csr(np.ones(shared.sum(), bool), runs.data[shared], offsets(sizes[sizes > 1]), len(lone)))
    contexts = vstack(parts, format="csr")
    return Layer(contexts, transposed_pattern(contexts), lone=lone)


def layered(corpus: Corpus, layers: list[Layer]) -> Layered:
    """BM25 both ways over the stacked layers: with tracks as documents for seeds, with contexts for candidates."""
    played = corpus.catalogue.played
    held = np.array([layer.copies * (lengths(layer.holders) + layer.lone) for layer in layers], float)
    track_lengths = np.sum([layer.weight * counts for layer, counts in zip(layers, held, strict=True)], axis=0)
    total = track_lengths[:played].sum()
    count = sum(layer.copies * (np.count_nonzero(lengths(layer.contexts)) + np.sum(layer.lone)) for layer in layers)
    by_context = Bm25.of(float(count), held.sum(axis=0), total)
    by_track = [
        (Bm25.of(played, lengths(layer.contexts), total), layer.holders, layer.weight, layer.copies) for layer in layers
    ]
    return Layered(_stacked(layers, by_context), by_track, track_lengths)


def _stacked(layers: list[Layer], bm25: Bm25) -> Rows:
    """Every layer's weighted contexts. They are weighed in runs, since whole copies would double the memory."""
    indptr = offsets(np.concatenate([lengths(layer.contexts) for layer in layers]))
    patterns = [layer.contexts.indices for layer in layers]
    values, filled = np.empty(indptr[-1], np.float32), 0
    for layer in layers:
        for contexts in in_parts(layer.contexts):
            values[filled : filled + contexts.nnz] = bm25.weigh(_filled(contexts, layer.weight)).data
            filled += contexts.nnz
    indices = patterns[0] if len(layers) == 1 else np.concatenate(patterns)
    return Rows(csr(values, indices, indptr, layers[0].contexts.shape[1]))


def _filled(pattern: csr_array, value: float = 1.0) -> csr_array:
    return with_values(pattern, np.full(pattern.nnz, value, np.float32))


@storable
def shared_playlists(corpus: Corpus) -> Layered:
    return layered(corpus, [playlist_layer(corpus)])


@storable
def shared_artist(corpus: Corpus) -> Layered:
    return layered(corpus, [group_layer(corpus, corpus.catalogue.artists)])


@storable
def shared_album(corpus: Corpus) -> Layered:
    return layered(corpus, [group_layer(corpus, corpus.catalogue.albums)])


@storable
def shared_album_and_artist(corpus: Corpus) -> Layered:
    albums, artists = corpus.catalogue.albums, corpus.catalogue.artists
    return layered(corpus, [group_layer(corpus, albums, 1.1), group_layer(corpus, artists, 0.65)])


@storable
def shared_layers(corpus: Corpus) -> Layered:
    kinds = corpus.catalogue.albums, corpus.catalogue.artists
    layers = [make(corpus, groups) for make in (pair_layer, group_layer) for groups in kinds]
    factors = layered(corpus, [*layers, playlist_layer(corpus, LAYERED_COPIES)])
    # A context per playlist, feature and layer would take eleven times the corpus's memory.
    return replace(factors, codes=corpus.derived(layer_codes)) if corpus.catalogue.is_creative else factors


@storable
def shared_artist_layers(corpus: Corpus) -> Layered:
    holders = artist_layers(corpus)
    return layered(
        corpus,
        [Layer(transposed_pattern(where(holders, per_entry(holders, corpus.catalogue.popularity > 0))), holders)],
    )


@storable
def playlists_of_track(corpus: Corpus) -> Counts:
    """Plain counts over the playlists that hold the seed."""
    return Counts(Rows(corpus.playlists.tracks), corpus.derived(playlists_of_tracks))


@storable
def playlists_of_album(corpus: Corpus) -> GroupCounts:
    """Plain counts over the playlists that hold any track of the seed's album. A track with no album stands alone."""
    groups, holders = alone_if_missing(corpus.catalogue.albums), corpus.derived(playlists_of_tracks)
    members = transposed_pattern(one_per_row(groups, group_count(groups)))
    return GroupCounts(Rows(corpus.playlists.tracks), holders, groups, members)


@storable
def random_walk(corpus: Corpus) -> Counts:
    """The square of RP3β's similarity: the chance of a walk from seed to playlist to candidate, damped by plays."""
    holders, damping = corpus.derived(playlists_of_tracks), (np.sqrt(corpus.catalogue.popularity) + RP3_SHRINK) ** -2
    steps = scaled_columns(normalized(corpus.playlists.tracks, 1), damping)
    return Counts(Rows(steps), holders, shared=True)
