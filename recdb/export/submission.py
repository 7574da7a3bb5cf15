"""The challenge's submission file."""

import gzip
import re
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recdb.building.status import reasons_to_build
from recdb.challenge import LIST_LENGTH, TRACK_URI
from recdb.connection import connect
from recdb.errors import RecdbError
from recdb.files import check_output, replacing
from recdb.progress import SILENT, Progress
from recdb.store.builds import current_build
from recdb.store.database import PathLike, database_path
from recdb.store.sql_files import sql

HEADERS = {"2018": "team_info,{track},{team},{email}", "aicrowd": "team_info,{team},{email}"}
PLACEHOLDERS = {"team": "recdb", "email": "recdb@example.com"}
LINES_PER_WRITE = 250


@dataclass(frozen=True)
class Submission:
    path: Path
    playlists: int
    track: str


def export_submission(
    file: PathLike = "submission.csv.gz",
    db: PathLike | None = None,
    *,
    team: str | None = None,
    email: str | None = None,
    dialect: str = "2018",
    threads: int | None = None,
    memory_limit: str | None = None,
    progress: Progress = SILENT,
) -> Submission:
    """Check the challenge playlists' lists against the challenge's rules, then write them; gzipped if named .gz."""
    target, path = Path(file), database_path(db)
    given = {"team": team, "email": email}
    fields = _checked(dialect, {name: PLACEHOLDERS[name] if value is None else value for name, value in given.items()})
    check_output(target, path, ".csv", ".gz", ".txt")
    with connect(path, threads=threads, memory_limit=memory_limit) as connection:
        if not connection.execute("FROM playlists WHERE is_challenge LIMIT 1").fetchall():
            raise RecdbError(f"{path}: no challenge playlists are loaded. Run `recdb load challenge_set.json`.")
        if (built := current_build(connection)) is None:
            raise RecdbError(f"{path}: nothing is built yet. Run `recdb build`.")
        for reason in reasons_to_build(connection, path):
            progress.note(f"{reason} These lists are the last build's; `recdb build` makes new ones.")
        lists = connection.sql(sql("report/submission")).to_arrow_table()
        tracks = connection.sql("SELECT track_id, track_uri FROM tracks").to_arrow_table()

    pids, uris = lists["pid"].to_numpy(), tracks["track_uri"].combine_chunks()
    track_ids = _checked_ids(pids, lists)
    rows = pc.index_in(pa.array(track_ids.ravel()), tracks["track_id"]).to_numpy().reshape(track_ids.shape)
    malformed = np.flatnonzero(pc.invert(pc.match_substring_regex(uris, TRACK_URI)).to_numpy(zero_copy_only=False))
    if len(listed := np.intersect1d(malformed, rows) if len(malformed) else malformed):
        raise RecdbError(f"A list holds {uris[listed[0]].as_py()!r}, and a submission takes only Spotify track URIs.")

    with replacing(target) as scratch, scratch.open("wb") as raw:
        # Ids are random text: higher levels take three times as long to save a sixth.
        zipped = target.suffix.lower() == ".gz"
        with gzip.GzipFile(target.name, "wb", 1, raw, mtime=0) if zipped else nullcontext(raw) as output:
            output.write(f"{HEADERS[dialect.lower()].format(track=built.track, **fields)}\n".encode())
            for start in progress.track("Writing the submission", range(0, len(pids), LINES_PER_WRITE)):
                block = slice(start, start + LINES_PER_WRITE)
                output.write(_lines(pids[block], rows[block], uris))
    if missing := [f"--{name} {PLACEHOLDERS[name]}" for name, value in given.items() if value is None]:
        progress.note(f"The header has placeholders: {' '.join(missing)}. Give your own before you submit.")
    return Submission(target, len(pids), built.track)


def _checked(dialect: str, fields: dict[str, str]) -> dict[str, str]:
    if dialect.lower() not in HEADERS:
        raise RecdbError(f"--dialect takes {' or '.join(HEADERS)}, not {dialect!r}.")
    fields = {name: value.strip() for name, value in fields.items()}
    for name, value in fields.items():
        # The verifier splits on commas and knows no quoting, and a spreadsheet would run a formula.
        if not value or not value.isprintable() or "," in value or value[0] in '=+-@"':
            raise RecdbError(
                f"--{name} {value!r} does not fit the header. "
                'Give one line of text with no comma that does not start with =, +, -, @ or ".'
            )
    if not re.fullmatch(r"[^@\s]+@[^@\s]+", fields["email"]):
        raise RecdbError(f"--email {fields['email']!r} is not an address. Give one like {PLACEHOLDERS['email']}.")
    return fields


def _checked_ids(pids: np.ndarray, lists: pa.Table) -> np.ndarray:
    """A row of track ids per playlist, each of the right length, with no repeat and no seed."""
    lengths = pc.list_value_length(lists["track_ids"]).to_numpy()
    if lengths.min() < LIST_LENGTH:
        raise RecdbError(
            f"Playlist {pids[lengths.argmin()]} has only {lengths.min()} tracks to recommend, and the challenge "
            f"asks for {LIST_LENGTH}. Add more slices with `recdb load`."
        )
    track_ids = pc.list_flatten(lists["track_ids"]).to_numpy().reshape(len(pids), LIST_LENGTH)
    for pid, seeds, row in zip(pids, lists["seeds"].to_pylist(), track_ids, strict=True):
        if len(set(row.tolist()).difference(seeds)) < LIST_LENGTH:
            raise RecdbError(
                f"The list of playlist {pid} repeats a track or holds one of its seeds. Run `recdb build`."
            )
    return track_ids


def _lines(pids: np.ndarray, rows: np.ndarray, uris: pa.Array) -> bytes:
    lists = pa.ListArray.from_arrays(np.arange(len(pids) + 1) * LIST_LENGTH, uris.take(rows.ravel()))
    joined = pc.binary_join(lists, ",").to_pylist()
    return "".join(f"{pid},{line}\n" for pid, line in zip(pids, joined, strict=True)).encode()
