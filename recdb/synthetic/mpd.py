"""Writing the synthetic corpus as MPD slices and a challenge set."""

import gzip
from itertools import count, pairwise
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from recdb.challenge import CATEGORIES
from recdb.progress import SILENT, Progress
from recdb.synthetic.corpus import Catalogue
from recdb.synthetic.names import names, title, uris

SLICE = 1000
FIRST_CHALLENGE_PID = 1_000_000
FEWEST_PER_CATEGORY = 10
Json = dict[str, Any]


def write_mpd(
    folder: Path, playlists: int, *, seed: int = 0, compress: bool = False, indent: int = 0, progress: Progress = SILENT
) -> None:
    """Write data/mpd.slice.*.json with pids from 0, and a challenge set with one query per hundred playlists."""
    catalogue = Catalogue(seed)
    (folder / "data").mkdir(parents=True, exist_ok=True)

    def write(name: str, document: Json) -> None:
        data = msgspec.json.encode(document)
        data = msgspec.json.format(data, indent=indent) if indent else data
        (folder / (name + ".gz" * compress)).write_bytes(gzip.compress(data, 1, mtime=0) if compress else data)

    for first in progress.track("Writing playlists", range(0, playlists, SLICE)):
        pids = range(first, min(first + SLICE, playlists))
        drawn = _draw(catalogue, len(pids), stream=2 * (first // SLICE))
        span = f"{pids[0]}-{pids[-1]}"
        info = {"slice": span, "version": "v1", "description": "Synthetic playlists made by recdb"}
        write(
            f"data/mpd.slice.{span}.json",
            {"info": info, "playlists": [{"pid": pid, **drawn[pid - first]} for pid in pids]},
        )
    per_category = max(FEWEST_PER_CATEGORY, playlists // 100 // len(CATEGORIES))
    queries = _challenge(catalogue, per_category, max(FIRST_CHALLENGE_PID, playlists))
    write("challenge_set.json", {"date": "2018-01-16", "version": "v1", "playlists": queries})


def _draw(catalogue: Catalogue, playlists: int, stream: int) -> list[Json]:
    drawn = catalogue.playlists(playlists, stream)
    random = np.random.default_rng([catalogue.seed, 2, stream])
    tracks, places = np.unique(drawn.tracks, return_inverse=True)
    columns: Json = {"duration_ms": (120_000 + tracks.astype(np.int64) * 7919 % 200_000).tolist()}
    for kind, numbers in (("track", tracks), ("artist", catalogue.artist[tracks]), ("album", catalogue.album[tracks])):
        columns |= {f"{kind}_uri": uris(kind, numbers), f"{kind}_name": names(kind, numbers)}
    described = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]

    result = []
    for taste, (start, stop) in zip(drawn.tastes.tolist(), pairwise(drawn.offsets), strict=True):
        entries = [{"pos": pos, **described[place]} for pos, place in enumerate(places[start:stop].tolist())]
        result.append(
            {
                "name": title(taste, random),
                "collaborative": "true" if random.random() < 0.02 else "false",
                "modified_at": int(random.integers(14_700, 17_470)) * 86_400,
                "num_tracks": len(entries),
                "num_albums": len({entry["album_uri"] for entry in entries}),
                "num_artists": len({entry["artist_uri"] for entry in entries}),
                "num_followers": int(random.zipf(2.6)),
                "num_edits": int(random.integers(1, len(entries))),
                "duration_ms": sum(entry["duration_ms"] for entry in entries),
                "tracks": entries,
            }
        )
    return result


def _challenge(catalogue: Catalogue, per_category: int, first_pid: int) -> list[Json]:
    """Playlists that no slice has, each masked for one category."""
    random = np.random.default_rng([catalogue.seed, 3])
    unseen = (playlist for stream in count(1, 2) for playlist in _draw(catalogue, SLICE, stream))
    queries: list[Json] = []
    for category in CATEGORIES.values():
        for _ in range(per_category):
            playlist = next(found for found in unseen if category.shortest <= found["num_tracks"] <= category.longest)
            length = playlist["num_tracks"]
            queries.append(
                {
                    "pid": first_pid + len(queries),
                    **({"name": playlist["name"]} if category.titled else {}),
                    "num_tracks": length,
                    "num_samples": category.seeds,
                    "num_holdouts": length - category.seeds,
                    "tracks": [playlist["tracks"][pos] for pos in category.seed_positions(length, random)],
                }
            )
    return queries
