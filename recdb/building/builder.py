"""The build, step by step. Each finished block is a file, so a stopped build goes on where it was."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from zipfile import is_zipfile

from recdb.building.blocks import write_lists, write_neighbors
from recdb.building.fitted import Fitted, fit
from recdb.building.folder import ModelFolder
from recdb.building.latent_file import write_latent
from recdb.building.loaded import LoadedBuild, read_snapshot
from recdb.building.lock import only_one
from recdb.building.options import STORED_GROUPS, given_options, keep_options, standing_options
from recdb.building.publish import publish, tidy
from recdb.building.recipe import Recipe
from recdb.building.snapshot import write_snapshot
from recdb.errors import BusyError
from recdb.machine import default_threads
from recdb.models.blas import single_threaded_blas
from recdb.models.corpus import Corpus
from recdb.models.parameters import Parameters
from recdb.progress import SILENT, Progress
from recdb.ranking.methods import check_method
from recdb.reranking.latent import latent
from recdb.store.builds import BuildRecord, current_build, training_playlists
from recdb.store.database import PathLike, database_path, open_database


@dataclass(frozen=True)
class BuildReport:
    """The build that the database now has, and whether there was anything to do for it."""

    build: BuildRecord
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
    given = given_options(method, store)
    # Kept now if no reader is in the way, so that a stopped build resumes with them, and at the end in any case.
    with suppress(BusyError):
        keep_options(path, given, patience=0)
    with only_one("build", path):
        with open_database(path, threads=threads) as connection:
            options, before = replace(standing_options(connection), **given), current_build(connection)
            check_method(options.method)
            recipe, playlists = Recipe.of(connection, options.method), training_playlists(connection)
            folder = ModelFolder.of(path, recipe.build_id)
            stored = before.stored if before and before.build_id == recipe.build_id else "none"
            if before and (before.build_id, before.stored) == (recipe.build_id, options.store) and folder.is_whole():
                tidy(path, folder)
                return BuildReport(before, changed=False)
            if not folder.has_snapshot():
                write_snapshot(connection, folder, progress)

        folder.write(recipe)
        fitted, models = _fit(folder, recipe, threads, progress), LoadedBuild(folder, threads)
        write_neighbors(models, progress)

        def record(stored: str) -> BuildRecord:
            now = datetime.now(UTC).replace(tzinfo=None)
            return BuildRecord(
                recipe.build_id,
                recipe.method,
                fitted.method,
                fitted.note,
                stored,
                recipe.data_fingerprint,
                playlists,
                now,
            )

        files: list[Path] = []
        for group in STORED_GROUPS[options.store]:
            if group not in STORED_GROUPS[stored]:
                # The challenge lists can answer early, unless that would take away an older build's other lists.
                if (
                    files
                    and not (before and before.stored == "all")
                    and publish(path, record("challenge"), files, threads, wait=False)
                ):
                    files = []
                files += write_lists(models, group, progress)
        del models
        finished = record(options.store)
        publish(path, finished, files, threads, progress=progress)
        keep_options(path, given)
        tidy(path, folder)
    return BuildReport(finished, changed=True)


def _fit(folder: ModelFolder, recipe: Recipe, threads: int, progress: Progress) -> Fitted:
    """Train what the method needs and the folder lacks."""
    parameters, corpus = (
        Parameters(recipe.parameters),
        cache(lambda: Corpus(*read_snapshot(folder), {}, threads=threads)),
    )
    if not folder.has(Fitted):
        folder.write(fit(recipe.method, corpus, parameters, progress)[0])
    fitted = folder.read(Fitted)
    if fitted.weights and not is_zipfile(folder.latent_file):
        with progress.step("Learning latent factors"), single_threaded_blas():
            write_latent(latent(corpus()), folder.latent_file)
    return fitted
