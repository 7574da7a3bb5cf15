"""The two steps that run the registered functions through SQL, block by block, on threads or on a cluster."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from recdb.building.fitted import Fitted
from recdb.building.folder import ModelFolder
from recdb.building.loaded import LoadedBuild, read_table
from recdb.challenge import LIST_LENGTH
from recdb.machine import Resources
from recdb.progress import Progress
from recdb.ranking.functions import Functions, register_ranking
from recdb.ranking.ranker import Ranker
from recdb.store.database import scratch_instance
from recdb.store.parquet import is_written, write_table
from recdb.store.sql_files import sql
from recdb.workers import Parcel, Workers

# A few seconds of one thread's work at the size of the MPD, which is all that a stop can cost.
PLAYLISTS_PER_BLOCK = 256


@dataclass(frozen=True)
class Block:
    """A statement of sql/build/, over the table `block`. Its result goes to `file`, within the build's folder."""

    file: str
    statement: str
    values: dict[str, Any]
    rows: pa.Table = field(repr=False)


def compute_block(ranker: Ranker, block: Block) -> pa.Table:
    with scratch_instance() as connection:
        register_ranking(connection, Functions(ranker.on_one_thread))
        connection.register("block", block.rows)
        return connection.sql(sql(f"build/{block.statement}"), params=block.values).to_arrow_table()


def open_ranker(path: Path) -> Ranker:
    return LoadedBuild(ModelFolder(path), Resources.of(threads=1)).ranker()


class Blocks:
    """Writes the blocks that a build's folder lacks."""

    def __init__(self, models: LoadedBuild, workers: Workers) -> None:
        self._ranker, self._folder, self._workers = models.ranker(), models.folder, workers
        self._fitted = self._folder.read(Fitted)

    def write_neighbors(self, progress: Progress) -> None:
        corpus = self._ranker.corpus
        wanted = [
            (model, k, file, numbers)
            for model, k in self._fitted.neighbor_counts.items()
            for file, numbers in self._folder.neighbor_files(model).items()
            if not is_written(file)
        ]
        blocks = (
            Block(
                self._name(file),
                "neighbors_block",
                {"model": model, "k": k},
                pa.table({"track_id": corpus.catalogue.track_ids[numbers]}),
            )
            for model, k, file, numbers in wanted
        )
        self._write(blocks, len(wanted), progress, "Finding neighbours")

    def write_lists(self, group: str, progress: Progress) -> list[Path]:
        """Returns all the group's files, those of an earlier run too."""
        starts = {
            self._folder.lists_path / f"{seeds.stem}-{start:07}.parquet": (seeds, start)
            for seeds in self._folder.seed_files(group)
            for start in range(0, pq.read_metadata(seeds).num_rows, PLAYLISTS_PER_BLOCK)
        }
        values, read = {"method": self._fitted.method, "n": LIST_LENGTH}, lru_cache(1)(read_table)

        def block(file: Path) -> Block:
            seeds, start = starts[file]
            return Block(self._name(file), "lists_block", values, _copy(read(seeds).slice(start, PLAYLISTS_PER_BLOCK)))

        wanted = [file for file in starts if not is_written(file)]
        self._write(map(block, wanted), len(wanted), progress, f"Ranking {group} playlists")
        return list(starts)

    def _name(self, file: Path) -> str:
        return file.relative_to(self._folder.path).as_posix()

    def _write(self, blocks: Iterator[Block], count: int, progress: Progress, step: str) -> None:
        parcel = Parcel(self._ranker, lambda: (self._folder.path, self._folder.ranking_files()), open_ranker)
        finished = self._workers.run(compute_block, blocks, parcel, spare=self._workers.slots * self._workers.is_remote)
        for _ in progress.track(step, range(count)):
            block, rows = next(finished)
            write_table(rows, self._folder.path / block.file)


def _copy(rows: pa.Table) -> pa.Table:
    """A slice would travel to a worker with its whole table behind it."""
    return rows.take(np.arange(len(rows)))
