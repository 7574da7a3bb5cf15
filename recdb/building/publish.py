"""Making a build the database's own: the only step that writes to it."""

import shutil
from pathlib import Path

from recdb.building.folder import ModelFolder, Recipe, models_root
from recdb.building.options import STORED_GROUPS
from recdb.errors import RecdbError
from recdb.store.builds import current_build
from recdb.store.database import open_database
from recdb.store.parquet import pattern
from recdb.store.transaction import transaction


def publish(path: Path, recipe: Recipe, store: str, playlists: int, list_files: list[Path], threads: int) -> None:
    """In one transaction, drop the lists of other builds and of groups outside `store`, and add the new ones."""
    try:
        connection = open_database(path, "write", threads)
    except RecdbError as error:
        raise RecdbError(f"{error} The finished work is kept for the next `recdb build`.") from None
    with connection, transaction(connection):
        before = current_build(connection)
        kept = STORED_GROUPS[store] if before and before.build_id == recipe.build_id else ()
        connection.execute(
            "DELETE FROM recdb_lists WHERE pid NOT IN "
            "(SELECT pid FROM playlists WHERE if(is_challenge, 'challenge', 'training') IN ?::VARCHAR[])",
            [list(kept)],
        )
        if list_files:
            files = [pattern(file) for file in list_files]
            connection.execute("INSERT INTO recdb_lists FROM read_parquet(?, hive_partitioning = false)", [files])
        connection.execute("DELETE FROM recdb_build")
        connection.execute(
            "INSERT INTO recdb_build VALUES (?, ?, ?, ?, ?, now() AT TIME ZONE 'UTC')",
            [recipe.build_id, recipe.method, store, recipe.data_fingerprint, playlists],
        )


def tidy(path: Path, folder: ModelFolder) -> None:
    """Remove what a published build no longer needs: its blocks of lists, and the folders of other builds."""
    others = [other for other in models_root(path).glob("[0-9a-f]" * len(folder.path.name)) if other != folder.path]
    for leftover in [folder.lists_path, *others]:
        shutil.rmtree(leftover, ignore_errors=True)
    for scratch in folder.path.rglob("*.part"):
        scratch.unlink()
