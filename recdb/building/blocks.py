"""The two steps that run the registered functions through SQL, block by block."""

from pathlib import Path

from recdb.building.fitted import Fitted
from recdb.building.loaded import LoadedBuild
from recdb.challenge import LIST_LENGTH
from recdb.progress import Progress
from recdb.ranking.functions import Functions, register_ranking
from recdb.store.database import scratch_instance
from recdb.store.parquet import is_written, pattern, write_parquet
from recdb.store.sql_files import sql


def write_neighbors(models: LoadedBuild, progress: Progress) -> None:
    blocks = {}
    for model, k in models.folder.read(Fitted).neighbor_counts.items():
        for file, numbers in models.folder.neighbor_files(model).items():
            if not is_written(file):
                blocks[file] = {
                    "model": model,
                    "k": k,
                    "track_ids": models.ranker().corpus.catalogue.track_ids[numbers].tolist(),
                }
    _write(models, "neighbors_block", blocks, progress, "Finding neighbours")


def write_lists(models: LoadedBuild, group: str, progress: Progress) -> list[Path]:
    method = models.folder.read(Fitted).method
    files = {models.folder.lists_path / seeds.name: seeds for seeds in models.folder.seed_files(group)}
    blocks = {
        file: {"method": method, "n": LIST_LENGTH, "seeds": pattern(seeds)}
        for file, seeds in files.items()
        if not is_written(file)
    }
    _write(models, "lists_block", blocks, progress, f"Ranking {group} playlists")
    return list(files)


def _write(
    models: LoadedBuild, statement: str, blocks: dict[Path, dict[str, object]], progress: Progress, step: str
) -> None:
    with scratch_instance(1) as worker:
        register_ranking(worker, Functions(models.ranker))
        for file in progress.track(step, list(blocks)):
            write_parquet(worker, sql(f"build/{statement}"), blocks[file], file)
