"""The reader for MPD slices and challenge_set.json."""

from hashlib import blake2b
from itertools import chain
from operator import attrgetter
from typing import Annotated

import numpy as np
import pyarrow as pa
from msgspec import Meta, Struct

from recdb.errors import BadFileError
from recdb.ingest.batch import PLAYLISTS, TRACKS, Batch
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

    @property
    def digest(self) -> int:
        uris = [entry.track_uri for entry in self.tracks]
        text = "\n".join([self.name or "", str([entry.pos for entry in self.tracks]), *uris])
        return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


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
    # Most entries repeat a track, so each description goes to Arrow once.
    numbers: dict[tuple[object, ...], int] = {}
    tracks = [numbers.setdefault(track, len(numbers)) for track in map(attrgetter(*TRACKS.names), entries)]
    pids = np.array([playlist.pid for playlist in playlists], np.int64)
    return Batch(
        source.name,
        is_challenge,
        playlists=_table(list(map(attrgetter(*PLAYLISTS.names), playlists)), PLAYLISTS),
        tracks=_table(list(numbers), TRACKS),
        entries=pa.table(
            {
                "pid": np.repeat(pids, [len(playlist.tracks) for playlist in playlists]),
                "pos": pa.array([entry.pos for entry in entries], pa.int32()),
                "track": pa.array(tracks, pa.int32()),
            }
        ),
    )


def _tidy(playlist: Playlist) -> str | None:
    """Put the entries in order of position, or say what is wrong with the playlist."""
    entries = playlist.tracks
    if len(entries) > LONGEST_PLAYLIST:
        return f"has {len(entries):,} tracks, and the limit is {LONGEST_PLAYLIST:,}"
    if len(playlist.name or "") > LONGEST_TITLE:
        return f"has a title of more than {LONGEST_TITLE:,} characters"
    positions = {entry.pos for entry in entries}
    if positions == {None}:
        for position, entry in enumerate(entries):
            entry.pos = position
    elif None in positions:
        return 'gives "pos" for only some of its tracks'
    elif len(positions) < len(entries):
        return 'has two tracks with the same "pos"'
    entries.sort(key=attrgetter("pos"))
    return None


def _table(rows: list[tuple[object, ...]], schema: pa.Schema) -> pa.Table:
    return pa.Table.from_struct_array(pa.array(rows, pa.struct(schema)))
