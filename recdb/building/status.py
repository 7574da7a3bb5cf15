"""What is loaded, what is built, and how the two differ."""

from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection

from recdb.building.folder import ModelFolder, Recipe
from recdb.building.options import standing_options
from recdb.models.parameters import Parameters
from recdb.store.builds import BuildRecord, current_build, data_fingerprint
from recdb.store.database import PathLike, database_path, open_database
from recdb.store.sql_files import sql


@dataclass(frozen=True)
class Info:
    """`out_of_date` has a sentence for each reason to build, and is empty if there is none."""

    path: Path
    playlists: int
    challenge_playlists: int
    entries: int
    tracks: int
    albums: int
    artists: int
    stored_lists: int
    build: BuildRecord | None
    out_of_date: list[str]


def info(db: PathLike | None = None) -> Info:
    """Report what a database holds, without changing it."""
    path = database_path(db)
    with open_database(path) as connection:
        [counts] = connection.execute(sql("report/counts")).fetchall()
        return Info(path, *counts, current_build(connection), reasons_to_build(connection, path))  # type: ignore[call-arg]


def reasons_to_build(connection: DuckDBPyConnection, path: Path) -> list[str]:
    built, options = current_build(connection), standing_options(connection)
    if built is None:
        return ["Nothing is built yet."]
    recipe = Recipe(built.data_fingerprint, built.method, Parameters.defaults(built.playlists).values)
    reasons = {
        "The playlists have changed since the build.": built.data_fingerprint != data_fingerprint(connection),
        f"The method is now {options.method}.": built.method != options.method,
        f"The lists to store are now: {options.store}.": built.stored != options.store,
        "The models or their parameters have changed.": built.build_id != recipe.build_id,
        "The model folder is missing or incomplete.": not ModelFolder(path, built.build_id).is_whole(),
    }
    return [reason for reason, holds in reasons.items() if holds]
