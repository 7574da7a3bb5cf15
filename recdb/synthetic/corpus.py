"""Seeded playlists with the skew of the Million Playlist Dataset, as arrays of track numbers."""

from dataclasses import dataclass

import numpy as np

from recdb.ext.sparse import offsets

TASTES = 96
CATALOGUE_TRACKS = 4_400_000
SHORTEST, LONGEST = 5, 250

# Plays by popularity rank, interpolated on log scales. A million playlists drawn from it come close to the MPD.
RANKS = (1, 10, 100, 1_000, 10_000, 100_000, 400_000, 1_000_000, 2_000_000, CATALOGUE_TRACKS)
PLAYS = (54_000, 42_000, 26_000, 10_000, 1_000, 50, 5.8, 1.25, 0.44, 0.17)


@dataclass(frozen=True)
class Playlists:
    """Playlist p holds tracks[offsets[p]:offsets[p + 1]], mostly of tastes[p]."""

    offsets: np.ndarray
    tracks: np.ndarray
    tastes: np.ndarray


class Catalogue:
    """Tracks laid out so that each album, artist and taste is one contiguous range."""

    def __init__(self, seed: int) -> None:
        random = np.random.default_rng([seed, 0])
        self.seed = seed
        self.album = _runs(random, CATALOGUE_TRACKS, mean=4.2)
        self.artist = _runs(random, int(self.album[-1]) + 1, mean=2.8)[self.album]
        self.artist_starts = _starts(self.artist)
        self.taste = (self.artist.astype(np.int64) * TASTES // (self.artist[-1] + 1)).astype(np.int32)
        self.taste_starts = _starts(self.taste)

        # Prolific artists are the famous ones, and hits cluster on few albums.
        appeal = (
            (1.3 * np.log(np.diff(self.artist_starts)) + random.normal(size=self.artist[-1] + 1))[self.artist]
            + 0.6 * random.normal(size=self.album[-1] + 1)[self.album]
            + 0.8 * random.normal(size=CATALOGUE_TRACKS)
            - 0.7 * np.log(self.taste + 2)
        )
        weights = np.empty(CATALOGUE_TRACKS)
        ranks = np.arange(1, CATALOGUE_TRACKS + 1)
        weights[np.argsort(-appeal)] = np.exp(np.interp(np.log(ranks), np.log(RANKS), np.log(PLAYS)))
        self._cumulative = np.concatenate([[0], np.cumsum(weights)])

    def playlists(self, count: int, stream: int) -> Playlists:
        """Draw playlists; each stream number gives another, repeatable set."""
        random = np.random.default_rng([self.seed, 1, stream])
        lengths = _lengths(random, count)
        starts = offsets(lengths)
        owner = np.repeat(np.arange(count), lengths)
        size = len(owner)

        tastes = self.taste[self._draw(random, np.zeros((count, 3), int), np.full((count, 3), CATALOGUE_TRACKS))]
        taste = tastes[owner, random.choice(3, size, p=(0.7, 0.2, 0.1))]
        tracks = self._draw(random, self.taste_starts[taste], self.taste_starts[taste + 1])

        # Listeners often add several tracks of one artist in a row, or copy part of an album.
        follows = random.random(size) < random.beta(0.7, 2.0, count)[owner]
        follows[starts[:-1]] = False
        leader = np.maximum.accumulate(np.where(follows, 0, np.arange(size)))
        artist = self.artist[tracks[leader]]
        same_artist = self._draw(random, self.artist_starts[artist], self.artist_starts[artist + 1])
        next_on_album = np.minimum(tracks[leader] + np.arange(size) - leader, CATALOGUE_TRACKS - 1)
        copies = (random.random(size) < 0.1)[leader] & (self.album[next_on_album] == self.album[tracks[leader]])
        tracks = np.where(follows, np.where(copies, next_on_album, same_artist), tracks)

        # Repeats are rare in real playlists, so they get two more chances.
        for _ in range(2):
            repeats = np.ones(size, bool)
            repeats[np.unique(owner * CATALOGUE_TRACKS + tracks, return_index=True)[1]] = False
            again = taste[repeats]
            tracks[repeats] = self._draw(random, self.taste_starts[again], self.taste_starts[again + 1])
        return Playlists(starts, tracks.astype(np.int32), tastes[:, 0])

    def _draw(self, random: np.random.Generator, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """One track from each range, in proportion to popularity."""
        points = random.uniform(self._cumulative[starts], self._cumulative[stops])
        return np.clip(np.searchsorted(self._cumulative, points, side="right") - 1, starts, stops - 1)


def _lengths(random: np.random.Generator, count: int) -> np.ndarray:
    lengths = np.arange(SHORTEST, LONGEST + 1)
    density = np.exp(-((np.log(lengths / 53.5) / 1.05) ** 2) / 2) / lengths
    return random.choice(lengths, count, p=density / density.sum())


def _runs(random: np.random.Generator, size: int, mean: float) -> np.ndarray:
    """Number `size` items by consecutive groups, whose sizes have a long tail."""
    sizes = np.ceil(random.lognormal(np.log(mean - 0.5) - 0.5, 1.0, size // 2)).astype(int)
    return np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[:size].copy()


def _starts(groups: np.ndarray) -> np.ndarray:
    return offsets(np.bincount(groups))
