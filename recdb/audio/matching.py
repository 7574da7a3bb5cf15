"""Which track a music file is: by an id, by its artist and title, or else a new one."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from recdb.audio.decoding import Clip
from recdb.files import storable_name
from recdb.ingest.batch import TRACKS, Role
from recdb.ingest.writer import add_tracks
from recdb.spotify_ids import uris_of
from recdb.store.sql_files import sql
from recdb.store.track_names import LONGEST_NAME, find_tracks


def match_tracks(connection: DuckDBPyConnection, clips: dict[Path, Clip]) -> tuple[np.ndarray, int]:
    """Each clip's track_id, and how many tracks had to be added."""
    described = [_described(file, clip) for file, clip in clips.items()]
    keys = [(track["track_uri"], f"{track['artist_name']} - {track['track_name']}") for track in described]
    found = find_tracks(
        connection,
        [key for track, pair in zip(described, keys, strict=True) for key in pair[: 1 + bool(track["artist_name"])]],
    )
    track_ids = np.array([found.get(uri, found.get(name, -1)) for uri, name in keys])
    new = [track for track, track_id in zip(described, track_ids, strict=True) if track_id < 0]
    if new:
        # A new track by a known artist shares what the models have learnt of that artist.
        names = {"names": [track["artist_name"] for track in new]}
        artists = {given: known for given, *known in connection.execute(sql("embed/artists_named"), names).fetchall()}
        for track in new:
            track["artist_uri"], track["artist_name"] = artists.get(track["artist_name"], (None, track["artist_name"]))
        track_ids[track_ids < 0] = add_tracks(connection, pa.Table.from_pylist(new, TRACKS), Role.CURATED)
    return track_ids, len({track["track_uri"] for track in new})


def _described(file: Path, clip: Clip) -> dict:
    stem = storable_name(file.stem)
    # A title can be 22 letters long too, but a Spotify id starts with a digit below 8.
    linked = [
        value
        for key, value in clip.tags.items()
        if "spotify" in f"{key} {value}".lower() and "artist" not in key and "album" not in key
    ]
    bare = re.findall(r"(?<![0-9A-Za-z])[0-7][0-9A-Za-z]{21}(?![0-9A-Za-z])", stem)
    uri = next(iter(uris_of(pa.array([*linked, *bare], pa.string()), "track").drop_null().to_pylist()), None)
    artist, _, title = re.sub(r"^\d{1,3}(\. | ?- )(?=.* - )", "", stem).partition(" - ")
    return {
        "track_uri": uri or f"recdb:audio:{clip.digest}",
        "track_name": (clip.tags.get("title") or title or stem)[:LONGEST_NAME],
        "artist_name": (clip.tags.get("artist") or (artist if title else ""))[:LONGEST_NAME] or None,
        "album_name": clip.tags.get("album", "")[:LONGEST_NAME] or None,
        # A clip's length is not its track's.
        "duration_ms": None if uri else clip.duration_ms,
    }
