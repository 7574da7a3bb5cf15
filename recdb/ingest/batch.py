"""What a reader hands to the loader."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

PLAYLISTS = pa.schema(
    {
        "pid": pa.int64(),
        "name": pa.string(),
        "description": pa.string(),
        "collaborative": pa.bool_(),
        "modified_at": pa.timestamp("s"),
        "num_followers": pa.int64(),
        "num_edits": pa.int64(),
        "num_tracks": pa.int64(),
        "num_holdouts": pa.int64(),
        "digest": pa.int64(),
    }
)
TRACKS = pa.schema(
    {
        "track_uri": pa.string(),
        "track_name": pa.string(),
        "artist_uri": pa.string(),
        "artist_name": pa.string(),
        "album_uri": pa.string(),
        "album_name": pa.string(),
        "duration_ms": pa.int32(),
    }
)


@dataclass(frozen=True)
class Batch:
    """One file's playlists. `entries` has pid, pos and track, which is a row number of `tracks`."""

    source: str
    is_challenge: bool
    playlists: pa.Table
    tracks: pa.Table
    entries: pa.Table

    def only(self, wanted: list[bool]) -> "Batch":
        """The batch with just the wanted playlists and their tracks."""
        if all(wanted):
            return self
        playlists = self.playlists.filter(wanted)
        entries = self.entries.filter(pc.is_in(self.entries["pid"], playlists["pid"]))
        used, numbers = np.unique(entries["track"].to_numpy(), return_inverse=True)
        entries = entries.drop_columns("track").append_column("track", pa.array(numbers, pa.int32()))
        return Batch(self.source, self.is_challenge, playlists, self.tracks.take(used), entries)
