"""The reader for MPD slices and challenge_set.json."""

from itertools import chain
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Meta, Struct

from recdb.errors import BadFileError
from recdb.ext.sparse import offsets
from recdb.files import storable_name
from recdb.ingest.batch import ENTRIES, PLAYLISTS, Batch, Role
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
    is_challenge = source.file_name.lower().startswith("challenge_set") or any(
        playlist.num_samples is not None or playlist.num_holdouts is not None for playlist in playlists
    )
    return batch_of(playlists, source.name, Role.CHALLENGE if is_challenge else Role.TRAINING)


def batch_of(playlists: list[Playlist], source: str, role: Role) -> Batch:
    """It empties the list, so that each entry can be freed while it is still in the processor's cache."""
    headers, sizes = (
        table_of(playlists, PLAYLISTS),
        np.array([len(playlist.tracks) for playlist in playlists], np.int64),
    )
    rows = list(chain.from_iterable(playlist.tracks for playlist in playlists))
    playlists.clear()
    entries = _in_order(source, headers, sizes, table_of(rows, ENTRIES, consume=True))
    return Batch.of(storable_name(source), role, headers, sizes, entries)


def _in_order(source: str, headers: pa.Table, sizes: np.ndarray, entries: pa.Table) -> pa.Table:
    """The entries by playlist and position. A playlist that gives no positions has them in the order listed."""

    def refuse(rows: np.ndarray, cause: str) -> None:
        if len(rows):
            fault = f"playlist {headers['pid'][rows[0]].as_py()} {cause.format(size=sizes[rows[0]])}"
            raise BadFileError(source, fault, "Correct it, or leave the file out.")

    refuse(np.flatnonzero(sizes > LONGEST_PLAYLIST), f"has {{size:,}} tracks, and the limit is {LONGEST_PLAYLIST:,}")
    too_long = pc.utf8_length(headers["name"]).fill_null(0).to_numpy() > LONGEST_TITLE
    refuse(np.flatnonzero(too_long), f"has a title of more than {LONGEST_TITLE:,} characters")
    owners, given = np.repeat(np.arange(len(sizes)), sizes), entries["pos"].fill_null(-1).to_numpy()
    listed = np.arange(len(entries)) - offsets(sizes)[owners]
    if np.array_equal(given, listed):
        return entries
    missing = np.bincount(owners[given < 0], minlength=len(sizes))
    refuse(np.flatnonzero((missing > 0) & (missing < sizes)), 'gives "pos" for only some of its tracks')
    positions = np.where(given < 0, listed, given).astype(np.int32)
    order = np.lexsort((positions, owners))
    refuse(owners[1:][(np.diff(owners) == 0) & (np.diff(positions[order]) == 0)], 'has two tracks with the same "pos"')
    return entries.drop_columns("pos").append_column("pos", pa.array(positions)).take(order)
