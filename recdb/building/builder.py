"""The build, step by step. Each finished block is a file, so a stopped build goes on where it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection
from filelock import FileLock, Timeout

from recdb.building.folder import ModelFolder, Recipe, models_root
from recdb.building.loaded import LoadedBuild
from recdb.building.options import STORED_GROUPS, given_options, keep_options, standing_options
from recdb.building.publish import publish, tidy
from recdb.building.snapshot import write_snapshot
from recdb.challenge import LIST_LENGTH
from recdb.errors import RecdbError
from recdb.machine import default_threads
from recdb.models.parameters import Parameters
from recdb.progress import SILENT, Progress
from recdb.ranking.functions import Functions, register_ranking
from recdb.store.builds import current_build, data_fingerprint, training_playlists
from recdb.store.database import PathLike, database_path, open_database, scratch_instance
from recdb.store.parquet import pattern, write_parquet
from recdb.store.sql_files import sql


@dataclass(frozen=True)
class BuildReport:
    """The options that the build used, the playlists that it learnt from, and whether it had anything to do."""

    method: str
    store: str
    playlists: int
    changed: bool


def build(
    db: PathLike | None = None,
    *,
    method: str | None = None,
    store: str | None = None,
    threads: int | None = None,
    progress: Progress = SILENT,
) -> BuildReport:
    """Train the models on the loaded playlists and store their lists. Options stand until others are given."""
    path, threads = database_path(db), threads or default_threads()
    keep_options(path, given_options(method, store))
    with _only_builder(path):
        with open_database(path, threads=threads) as connection:
            options, before = standing_options(connection), current_build(connection)
            playlists = training_playlists(connection)
            if not playlists:
                raise RecdbError(f"{path}: there are no playlists to learn from. Add MPD slices with `recdb load`.")
            recipe = Recipe(data_fingerprint(connection), options.method, Parameters.defaults(playlists).values)
            folder = ModelFolder(path, recipe.build_id)
            stored = before.stored if before and before.build_id == recipe.build_id else None
            changed = stored != options.store or not folder.is_whole()
            if not folder.has_snapshot():
                write_snapshot(connection, folder, recipe, progress)

        if changed:
            models = LoadedBuild(folder, threads)
            with scratch_instance(threads) as worker:
                register_ranking(worker, Functions(models.ranker))
                _write_neighbors(worker, models, progress)
                files: list[Path] = []
                for group in STORED_GROUPS[options.store]:
                    if group in STORED_GROUPS[stored or "none"]:
                        continue
                    # The challenge lists can answer early, unless that would take away an older build's other lists.
                    if files and not (before and before.stored == "all"):
                        publish(path, recipe, "challenge", playlists, files, threads)
                        files = []
                    files += _write_lists(worker, models, group, progress)
            publish(path, recipe, options.store, playlists, files, threads)
        tidy(path, folder)
    return BuildReport(options.method, options.store, playlists, changed)


@contextmanager
def _only_builder(path: Path) -> Iterator[None]:
    models_root(path).mkdir(exist_ok=True)
    try:
        lock = FileLock(models_root(path) / "lock").acquire(blocking=False)
    except Timeout:
        raise RecdbError(f"{path}: another build of this database is running. Wait for it to finish.") from None
    with lock:
        yield


def _write_neighbors(worker: DuckDBPyConnection, models: LoadedBuild, progress: Progress) -> None:
    for model, k in models.manifest.neighbor_counts.items():
        blocks = [
            block for block in models.folder.neighbor_files(models.manifest, model).items() if not block[0].exists()
        ]
        for file, numbers in progress.track(f"Finding neighbours ({model})", blocks):
            track_ids = models.ranker().corpus.catalogue.track_ids[numbers].tolist()
            write_parquet(worker, sql("build/neighbors_block"), {"model": model, "k": k, "track_ids": track_ids}, file)


def _write_lists(worker: DuckDBPyConnection, models: LoadedBuild, group: str, progress: Progress) -> list[Path]:
    files = {models.folder.lists_path / seeds.name: seeds for seeds in models.folder.seed_files(models.manifest, group)}
    for file in progress.track(f"Ranking {group} playlists", [file for file in files if not file.exists()]):
        values = {"method": models.manifest.recipe.method, "n": LIST_LENGTH, "seeds": pattern(files[file])}
        write_parquet(worker, sql("build/lists_block"), values, file)
    return list(files)
