"""A DuckDB connection on which recdb's Python functions work."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from recdb.building.folder import ModelFolder
from recdb.building.loaded import LoadedBuild
from recdb.errors import RecdbError
from recdb.machine import default_threads
from recdb.ranking.functions import register_functions
from recdb.ranking.methods import DEFAULT_METHOD
from recdb.store.builds import current_build
from recdb.store.database import CATALOG, PathLike, database_path, literal, open_database
from recdb.store.migrate import STORED_MACROS
from recdb.store.parquet import pattern
from recdb.store.sql_files import sql

LIVE_MACROS = ("seeds", "ranked_tracks", "recdb_list", "continue_playlist")


def connect(path: PathLike | None = None, *, read_only: bool = True, threads: int | None = None) -> DuckDBPyConnection:
    """Open a recdb database with the ranking functions registered, so that `continue_playlist` can compute.

    Each call has a DuckDB instance of its own, with the file attached. The live macros are in that instance's
    in-memory catalog, which is where a `cursor()` starts, so they work on cursors too.
    """
    file = database_path(path)
    connection = open_database(file, "read" if read_only else "write", threads)
    try:
        _add_live_catalog(connection, file, threads or default_threads())
    except BaseException:
        connection.close()
        raise
    return connection


def _add_live_catalog(connection: DuckDBPyConnection, file: Path, threads: int) -> None:
    record = current_build(connection)
    models = LoadedBuild(ModelFolder(file, record.build_id) if record else None, threads)
    names = connection.execute(sql("live/names")).fetchall()
    connection.execute("USE memory")
    for (name,) in names:
        quoted = '"' + name.replace('"', '""') + '"'
        connection.execute(f"CREATE VIEW {quoted} AS FROM {CATALOG}.main.{quoted}")
    for macro in STORED_MACROS:
        if macro not in LIVE_MACROS:
            connection.execute(sql(f"stored/{macro}"))
    register_functions(connection, models)
    connection.execute(f"CREATE MACRO recdb_method() AS {literal(record.method if record else DEFAULT_METHOD)}")
    for macro in LIVE_MACROS:
        connection.execute(sql(f"live/{macro}"))
    _bind_neighbors(connection, models)

    # New tables go to the file. Its own continue_playlist would be found first, unless a temporary one shadows it.
    connection.execute(f"SET search_path = '{CATALOG}.main,memory.main'")
    connection.execute(
        "CREATE TEMP MACRO continue_playlist(pid, n) AS TABLE FROM memory.main.continue_playlist(pid, n)"
    )


def _bind_neighbors(connection: DuckDBPyConnection, models: LoadedBuild) -> None:
    """Make the view `neighbors` over the Parquet files where they are now, or one that says why there is none."""
    try:
        folder, manifest = models.folder, models.manifest
        if not folder.is_whole():
            raise RecdbError(folder.missing_message)
        if not manifest.neighbor_counts:
            raise RecdbError(f"The method {manifest.recipe.method} has no track neighbours. knn() gives any model's.")
    except RecdbError as error:
        connection.execute(
            f"CREATE OR REPLACE VIEW neighbors AS SELECT * FROM range(1) WHERE error({literal(str(error))})"
        )
        return
    counts = ", ".join(f"({literal(model)}, {k})" for model, k in manifest.neighbor_counts.items())
    files = literal(pattern(folder.path / "neighbors") + "/*/*.parquet")
    connection.execute(f"""
        CREATE VIEW recdb_neighbor_models AS FROM (VALUES {counts}) AS models(model, k);
        CREATE VIEW recdb_neighbor_files AS FROM read_parquet({files}, hive_partitioning = false);
        CREATE VIEW recdb_unstored_tracks AS
            FROM read_parquet({literal(pattern(folder.catalogue_file))}, file_row_number = true, hive_partitioning = false)
            WHERE file_row_number >= {manifest.stored_tracks};
    """)
    connection.execute(sql("live/neighbors"))
