"""The reader for MPD slices and challenge_set.json."""

from itertools import chain
from operator import attrgetter
from typing import Annotated

import numpy as np
import pyarrow as pa
from msgspec import Meta, Struct

from recdb.errors import BadFileError
from recdb.ingest.batch import PLAYLISTS, TRACKS, Batch
from recdb.ingest.columns import table_of
from recdb.ingest.json_files import read_json
from recdb.ingest.sources import Source

LONGEST_PLAYLIST = 20_000
LONGEST_TITLE = 1_000

Count = Annotated[int, Meta(ge=0, le=2**31 - 1)]
Pid = Annotated[int, Meta(ge=0, le=2**63 - 1)]
EpochSeconds = Annotated[int, Meta(ge=0, lt=10**11)]


class Entry(Struct, gc=False):
    track_uri: Annotated[str, Meta(min_length=1)]
    pos: Count | None = None
    track_name: str | None = None
    artist_uri: str | None = None
    artist_name: str | None = None
    album_uri: str | None = None
    album_name: str | None = None
    # The MPD gives -1 where it does not know.
    duration_ms: Annotated[int, Meta(ge=-1, le=2**31 - 1)] | None = None


class Playlist(Struct, gc=False):
    pid: Pid
    tracks: list[Entry]
    name: str | None = None
    description: str | None = None
    collaborative: bool | None = None
    modified_at: EpochSeconds | None = None
    num_followers: Count | None = None
    num_edits: Count | None = None
    num_samples: Count | None = None
    num_holdouts: Count | None = None

    @property
    def num_tracks(self) -> int:
        return len(self.tracks) + (self.num_holdouts or 0)


class Slice(Struct):
    playlists: list[Playlist]


def read_mpd(source: Source) -> Batch:
    playlists = read_json(source, Slice, "an MPD slice or challenge set").playlists
    for playlist in playlists:
        if fault := _tidy(playlist):
            raise BadFileError(source.name, f"playlist {playlist.pid} {fault}", "Correct it, or leave the file out.")
    is_challenge = source.file_name.lower().startswith("challenge_set") or any(
        playlist.num_samples is not None or playlist.num_holdouts is not None for playlist in playlists
    )
    entries = list(chain.from_iterable(playlist.tracks for playlist in playlists))
    listed = table_of(entries, pa.schema({"pos": pa.int32(), "track_uri": pa.string()}))
    encoded = listed["track_uri"].combine_chunks().dictionary_encode()
    numbers = encoded.indices.to_numpy()

    # Half of all entries repeat a track. Their descriptions matter only where the first one lacks something.
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))
    tracks = table_of([entries[first] for first in firsts.tolist()], TRACKS)
    lacking = np.any([column.is_null().to_numpy() for column in tracks.columns], axis=0)[numbers]
    lacking[firsts] = False
    repeats = table_of([entries[repeat] for repeat in np.flatnonzero(lacking).tolist()], TRACKS)
    return Batch.of(
        source.name.encode(errors="replace").decode(),
        is_challenge,
        table_of(playlists, PLAYLISTS),
        np.array([len(playlist.tracks) for playlist in playlists], np.int64),
        listed.append_column("track", encoded.indices),
        pa.concat_tables([tracks, repeats]),
    )


def _tidy(playlist: Playlist) -> str | None:
    """Put the entries in order of position, or say what is wrong with the playlist."""
    entries = playlist.tracks
    if len(entries) > LONGEST_PLAYLIST:
        return f"has {len(entries):,} tracks, and the limit is {LONGEST_PLAYLIST:,}"
    if len(playlist.name or "") > LONGEST_TITLE:
        return f"has a title of more than {LONGEST_TITLE:,} characters"
    listed = [entry.pos for entry in entries]
    if listed == list(range(len(entries))):
        return None
    positions = set(listed)
    if positions == {None}:
        for position, entry in enumerate(entries):
            entry.pos = position
    elif None in positions:
        return 'gives "pos" for only some of its tracks'
    elif len(positions) < len(entries):
        return 'has two tracks with the same "pos"'
    entries.sort(key=attrgetter("pos"))
    return None
