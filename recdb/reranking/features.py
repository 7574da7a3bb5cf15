"""The numbers that describe a candidate track for a query, in groups that can be left out one at a time."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from recdb.ext.rows import Rows
from recdb.ext.sampled import echoes_at, product_at, values_at
from recdb.ext.sparse import (
    csr,
    normalized,
    per_entry,
    powered,
    reduce_rows,
    scaled_columns,
    steps_from_end,
    steps_from_start,
    with_values,
)
from recdb.ext.top_k import top_k
from recdb.models.layers import BITS, LAYERS, layer_codes
from recdb.models.registry import TRACK_MODELS
from recdb.reranking import statistics
from recdb.reranking.evidence import Evidence
from recdb.reranking.latent import BYTE_SCALE, mean_direction, unit
from recdb.reranking.sound import sound_columns, sounds
from recdb.reranking.spaces import ARTISTS

Columns = Iterator[np.ndarray]
LONGEST_GAP = 6
PROFILED_ARTISTS = 100


class Features:
    """Each group yields columns with one value per entry of the evidence's candidates."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.corpus = evidence, evidence.corpus
        self.candidates, self.places = evidence.candidates, Rows(evidence.candidates)
        self.tracks = self.candidates.indices.astype(np.intp)
        self.plays = np.maximum(self.corpus.catalogue.popularity[self.tracks], 1)

        self.seeds = seeds = evidence.seeds
        self.counts = np.maximum(evidence.queries.sizes, 1).astype(np.float32)
        back, positions = steps_from_end(seeds), evidence.queries.places.data
        gaps = np.clip(np.where(back > 0, np.roll(positions, -1) - positions - 1, 0), 0, LONGEST_GAP)
        self.latest, self.recent = with_values(seeds, 0.7**back), with_values(seeds, 0.95**back)
        self.beside_gaps = with_values(seeds, gaps + np.roll(gaps, 1))

    def matrix(self) -> tuple[np.ndarray, list[str]]:
        """A row per candidate, and each column's group."""
        groups: dict[str, Callable[[], Columns]] = {
            "query": self.query,
            "blend": self.blend,
            "popularity": self.popularity,
            "tracks": self.similar_tracks,
            "playlists": self.playlists,
            "order": self.order,
            "titles": self.titles,
            "names": self.names,
            "related": self.related_artists,
            "artists": lambda: self.own_groups("artists", self.evidence.artists),
            "albums": lambda: self.own_groups("albums", self.evidence.albums),
            "latent": self.latent,
            "factors": self.factors,
        }
        if self.corpus.catalogue.is_creative:
            groups |= {"layers": self.layers, "sound": self.sound, "genres": self.genres}
        columns = [(name, column) for name, group in groups.items() for column in group()]
        for name, scores in self.evidence.custom.items():
            columns.append((name, self._relative(values_at(scores, self.places))))
        return np.array([column for _, column in columns], np.float32).T, [name for name, _ in columns]

    def query(self) -> Columns:
        queries = self.evidence.queries
        span = np.maximum(reduce_rows(queries.places, np.maximum), 1)
        yield from map(
            self._each, (np.log1p(queries.sizes), queries.sizes == 0, np.log(span / self.counts), queries.titled)
        )

    def blend(self) -> Columns:
        yield from self._with_best(self.candidates.data)
        yield np.log1p(steps_from_start(self.candidates), dtype=np.float32)
        pooled = product_at(self.candidates, self.evidence.artists.of_tracks, self._at("artists"))
        yield np.sqrt(self.candidates.data / np.maximum(pooled, self.candidates.data))

    def popularity(self) -> Columns:
        own = np.log(self.plays)
        typical = self._each(
            self._seed_mean(np.log(np.maximum(self.corpus.catalogue.popularity[self.seeds.indices], 1)))
        )
        yield from (own, typical, np.abs(own - typical), 1 / self.plays)
        habits = self.corpus.derived(statistics.habits)
        yield from habits.take(self.tracks, axis=0).T
        yield from (self._each(self._seed_mean(habit)) for habit in habits[self.seeds.indices].T)

    def similar_tracks(self) -> Columns:
        summed = self._source("tracks")
        yield from self._with_best(summed)
        yield self._lift(summed)
        slots, similar = self.evidence.slots, Rows(normalized(self.evidence.similar, 2))
        yield np.sqrt(product_at(slots, similar, self.places, largest=True))
        yield self._relative(product_at(with_values(slots, self.recent.data), similar, self.places))

    def playlists(self) -> Columns:
        evidence = self.evidence
        yield self._relative(self._source("playlists"))
        for neighbors in (evidence.close, powered(evidence.by_tracks, 3)):
            held = product_at(neighbors, evidence.contents, self.places)
            yield from self._with_best(held)
            yield self._lift(held)
        yield np.sqrt(product_at(evidence.by_tracks, evidence.contents, self.places, largest=True))

    def order(self) -> Columns:
        neighbors = normalized(powered(self.evidence.close, 0.5), np.inf)
        for seeds, decay in ((self.seeds, 0.6), (self.latest, 0.8)):
            yield from np.sqrt(echoes_at(seeds, neighbors, self.evidence.contents, self.places, decay)).T

    def titles(self) -> Columns:
        evidence = self.evidence
        neighbors = powered(evidence.by_title, 3)
        held = product_at(neighbors, evidence.contents, self.places)
        yield from self._with_best(held)
        yield self._lift(held)
        yield self._each(reduce_rows(evidence.by_title, np.maximum))
        yield self._relative(
            product_at(neighbors, self.corpus.derived(statistics.playlist_artists), self._at("artists"))
        )

    def names(self) -> Columns:
        yield values_at(self.evidence.named, self._at("artists"))
        yield self._each(reduce_rows(self.evidence.named, np.maximum))

    def related_artists(self) -> Columns:
        related = self.evidence.related
        strength = values_at(related, self._at("artists"))
        yield self._relative(strength)
        yield from self._with_best(strength * self.evidence.artists.shares[self.tracks])
        yield self._relative(
            values_at(scaled_columns(related, ARTISTS.index(self.corpus).weights ** 4), self._at("artists"))
        )

    def own_groups(self, kind: str, groups: statistics.Groups) -> Columns:
        """How much of the playlist is by the candidate's artist, or from its album."""
        at = self._at(kind)
        count = product_at(self.seeds, groups.of_tracks, at)
        yield from (np.log1p(count), np.sqrt(count / self._each(self.counts)))
        covered = with_values(self.seeds, groups.shares[self.seeds.indices])
        for seeds in (self.latest, self.recent, self.beside_gaps, covered):
            yield np.sqrt(product_at(seeds, groups.of_tracks, at))
        yield from (np.sqrt(groups.shares[self.tracks]), np.log(groups.plays[self.tracks]))
        runs = statistics.followed_by_same(self.seeds, getattr(self.corpus.catalogue, kind)).astype(np.float32)
        yield self._each(self._seed_mean(runs))
        yield self._each(reduce_rows(self.seeds, np.add, runs * self.latest.data))
        yield self._each(np.diff(self.evidence.sources[kind][0].indptr) / self.counts)

    def latent(self) -> Columns:
        evidence, latent = self.evidence, self.evidence.latent
        by_title = mean_direction(powered(evidence.by_title, 2), latent.playlists)
        by_seeds = mean_direction(with_values(self.seeds, latent.focus[self.seeds.indices]), latent.tracks)
        tastes = np.stack([evidence.taste, by_title, by_seeds, mean_direction(self.latest, latent.tracks)], axis=1)
        bounds = pairwise(self.candidates.indptr)
        yield from np.hstack(
            [
                directions @ latent.tracks.take(self.tracks[start:stop], axis=0).astype(np.float32).T
                for directions, (start, stop) in zip(unit(tastes) / BYTE_SCALE, bounds, strict=True)
            ]
        )
        yield from map(self._each, np.linalg.norm(tastes[:, :3], axis=2).T)
        yield latent.focus[self.tracks]
        yield self._relative(self._source("latent"))

    def factors(self) -> Columns:
        """The score of alternating least squares, and its cosine; 0 for a track too rare to have factors."""
        latent = self.evidence.latent
        solved = latent.solve(self.corpus, self.evidence.queries)
        scores, cosines = np.zeros((2, len(self.tracks)), np.float32)
        for query, (start, stop) in zip(solved, pairwise(self.candidates.indptr), strict=True):
            places = start + np.flatnonzero(self.tracks[start:stop] < latent.factored_tracks)
            factors = latent.factors.take(self.tracks[places], axis=0)
            scores[places] = factors @ query
            cosines[places] = scores[places] / np.sqrt(
                np.einsum("ij,ij->i", factors, factors) * (query @ query) + 1e-20
            )
        yield from (scores, self._relative(np.maximum(scores, 0)), cosines)

    def layers(self) -> Columns:
        """The two layered models. Of layered_cf, the part that the features add to cf_track's neighbours."""
        cbf = self.corpus.derived(TRACK_MODELS["layered_cbf"].factors)
        tracks = np.unique(self.seeds.indices)
        slots, similar = self.evidence.slots, self.evidence.similar
        for seeds in (slots, with_values(slots, self.latest.data)):
            yield self._relative(product_at(seeds @ cbf.seeds(tracks), cbf.candidates, self.places))
        codes = self.corpus.derived(layer_codes)
        shared = per_entry(similar, codes[tracks]) & codes[similar.indices]
        above_chance = np.bitwise_count(shared << 64 - BITS) - np.bitwise_count(shared >> BITS) / np.float32(LAYERS)
        plain = self.evidence.sources["tracks"][1].to_csr()
        yield product_at(slots, with_values(plain, plain.data * above_chance), self.places) / (
            self._source("tracks") + 1e-9
        )

    def sound(self) -> Columns:
        neighbors = [self.evidence.close, powered(self.evidence.by_title, 2)]
        return sound_columns(self.corpus.derived(sounds), self.candidates, self.seeds, self.latest, neighbors)

    def genres(self) -> Columns:
        evidence, genres, at = self.evidence, self.evidence.genres, self._at("artists")
        latest = genres.profile(top_k(self.latest, evidence.artists.of_tracks, PROFILED_ARTISTS))
        titled = top_k(
            powered(evidence.by_title, 3), self.corpus.derived(statistics.playlist_artists), PROFILED_ARTISTS
        )
        for profile in (
            evidence.own_genres,
            evidence.related_genres,
            latest,
            genres.profile(titled),
            evidence.named_genres,
        ):
            yield np.sqrt(product_at(profile, genres.artists, at))
        yield np.sqrt(product_at(evidence.own_genres, genres.artists, at, largest=True))
        yield self._relative(self._source("genres"))
        counts = np.diff(genres.of_artists.indptr)[at.indices]
        yield from (counts > 0, np.log1p(counts))
        yield self._each(
            reduce_rows(
                evidence.own_genres,
                np.add,
                values_at(evidence.related_genres, evidence.own_genres) * evidence.own_genres.data,
            )
        )

    def _source(self, name: str) -> np.ndarray:
        return product_at(*self.evidence.sources[name], self.places)

    def _at(self, kind: str) -> csr_array:
        """The candidates' places among artists or albums."""
        numbers = getattr(self.corpus.catalogue, kind)[self.tracks]
        spare = getattr(self.evidence, kind).of_tracks.shape[1] - 1
        return csr(self.candidates.data, np.where(numbers < 0, spare, numbers), self.candidates.indptr, spare + 1)

    def _each(self, per_query: np.ndarray) -> np.ndarray:
        return per_entry(self.candidates, per_query.astype(np.float32, copy=False))

    def _seed_mean(self, per_seed: np.ndarray) -> np.ndarray:
        return reduce_rows(self.seeds, np.add, per_seed) / self.counts

    def _relative(self, values: np.ndarray) -> np.ndarray:
        return np.sqrt(values / self._each(np.maximum(reduce_rows(self.candidates, np.maximum, values), 1e-20)))

    def _with_best(self, values: np.ndarray) -> Columns:
        yield self._relative(values)
        yield self._each(np.log(reduce_rows(self.candidates, np.maximum, values) + 1e-3))

    def _lift(self, values: np.ndarray) -> np.ndarray:
        """A score against what the track's popularity alone would give it."""
        return self._relative(values / (self.plays + 2))
