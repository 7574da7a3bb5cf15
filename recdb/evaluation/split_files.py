"""`recdb split`: a split in the challenge's own formats, for other tools."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from recdb.building.loaded import current_corpus
from recdb.building.memory import for_snapshot
from recdb.building.options import choose_track
from recdb.errors import RecdbError
from recdb.evaluation.splits import Splitter, missing_categories, next_pid
from recdb.ext.sparse import lengths
from recdb.files import scratch_beside
from recdb.machine import Resources
from recdb.models.split import WHOLE, Split
from recdb.progress import SILENT, Progress
from recdb.store.database import PathLike, database_path, open_database
from recdb.store.sql_files import sql

SLICE = 1000


@dataclass(frozen=True)
class SplitReport:
    playlists: int
    queries: int


def write_split(
    folder: PathLike,
    db: PathLike | None = None,
    *,
    seed: int = 0,
    playlists: int | None = None,
    for_tuning: bool = False,
    threads: int | None = None,
    memory_limit: str | None = None,
    progress: Progress = SILENT,
) -> SplitReport:
    """Write the split that `evaluate`, or `tune`, uses: data/mpd.slice.*.json, challenge_set.json and holdouts.json."""
    target = Path(folder).resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise RecdbError(f"{folder}: there is something there already. Name a new or empty folder.")
    scratch, resources = scratch_beside(target), Resources.of(threads, memory_limit)
    with open_database(database_path(db), "read", for_snapshot(resources)) as connection:
        choose_track(connection)
        splitter = Splitter(current_corpus(connection, resources, progress), seed, next_pid(connection))
        parts = splitter.tuning() if for_tuning else (splitter.evaluation(playlists),)
        if np.isin(parts[0].sources, parts[0].corpus.playlists.pids).any():
            raise RecdbError("No playlist has the length, or the title, that one of the challenge's categories needs.")
        if WHOLE not in parts[0].categories and (note := missing_categories(parts[0])):
            progress.note(note)
        try:
            (scratch / "data").mkdir(parents=True)
            _write(connection, parts, scratch, progress)
            target.mkdir(exist_ok=True)
            for written in scratch.iterdir():
                written.rename(target / written.name)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    return SplitReport(len(parts[0].corpus.playlists), sum(len(part.seeds) for part in parts))


def _write(connection: DuckDBPyConnection, parts: tuple[Split, ...], folder: Path, progress: Progress) -> None:
    def write(name: str, head: str, statement: str, values: dict[str, object]) -> None:
        playlists = ",\n".join(text for (text,) in connection.execute(sql(f"report/{statement}"), values).fetchall())
        (folder / name).write_text(f'{{{head}, "playlists": [\n{playlists}\n]}}\n', encoding="utf-8")

    for definition in ("described_tracks", "mpd_entry"):
        connection.execute(sql(f"report/{definition}"))
    corpus = parts[0].corpus
    for start in progress.track("Writing slices", range(0, len(corpus.playlists), SLICE)):
        pids = corpus.playlists.pids[start : start + SLICE].tolist()
        span, values = f"{pids[0]}-{pids[-1]}", {"pids": pids, "first": pids[0], "last": pids[-1]}
        write(f"data/mpd.slice.{span}.json", f'"info": {{"slice": "{span}", "version": "v1"}}', "slice", values)

    tables = [
        pa.table({"seeds": part.seeds, "source": part.sources, "holdouts": lengths(part.answers)}) for part in parts
    ]
    connection.register("masked_queries", pa.concat_tables(tables))
    write("challenge_set.json", '"version": "v1"', "challenge_set", {})
    holdouts = {}
    for part in parts:
        uris = corpus.catalogue.table["track_uri"].take(part.answers.indices).combine_chunks()
        answers = pa.ListArray.from_arrays(part.answers.indptr, uris).to_pylist()
        for pid, category, tracks in zip(part.queries.pids.tolist(), part.categories.tolist(), answers, strict=True):
            holdouts[pid] = {"category": category, "tracks": tracks}
    (folder / "holdouts.json").write_text(json.dumps(holdouts), encoding="utf-8")
