"""A DuckDB connection on which recdb's Python functions work."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from recdb.building.fitted import Fitted
from recdb.building.folder import ModelFolder, Snapshot
from recdb.building.loaded import LoadedBuild
from recdb.errors import RecdbError
from recdb.machine import default_threads
from recdb.ranking.functions import SEEDS, Functions, register_ranking
from recdb.ranking.methods import DEFAULT_METHOD
from recdb.store.builds import current_build
from recdb.store.database import CATALOG, PathLike, database_path, literal, open_database
from recdb.store.migrate import STORED_MACROS
from recdb.store.parquet import pattern
from recdb.store.seeds import SeedReader
from recdb.store.sql_files import sql
from recdb.store.udf import register

LIVE_MACROS = ("ranked_tracks", "recdb_list", "continue_playlist")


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
    models = LoadedBuild(ModelFolder.of(file, record.build_id) if record else None, threads)
    names = connection.execute(sql("live/names")).fetchall()
    connection.execute("USE memory")
    for (name,) in names:
        quoted = '"' + name.replace('"', '""') + '"'
        connection.execute(f"CREATE VIEW {quoted} AS FROM {CATALOG}.main.{quoted}")
    for macro in STORED_MACROS:
        if macro not in LIVE_MACROS:
            connection.execute(sql(f"stored/{macro}"))
    seeds = SeedReader(connection.cursor())
    register(connection, "seeds", lambda pids: seeds.read(pids.to_numpy()), "BIGINT", SEEDS)
    register_ranking(connection, Functions(models.ranker, seeds.read))
    connection.execute(f"CREATE MACRO recdb_method() AS {literal(record.ranked_by if record else DEFAULT_METHOD)}")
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
        folder = models.folder
        if not folder.is_whole():
            raise RecdbError(folder.missing_message)
        fitted = folder.read(Fitted)
        if not fitted.neighbor_counts:
            raise RecdbError(f"The method {fitted.method} has no track neighbours. knn() gives any model's.")
    except RecdbError as error:
        connection.execute(
            f"CREATE OR REPLACE VIEW neighbors AS SELECT * FROM range(1) WHERE error({literal(str(error))})"
        )
        return
    counts = ", ".join(f"({literal(model)}, {k})" for model, k in fitted.neighbor_counts.items())
    files = literal(pattern(folder.path / "neighbors") + "/*/*.parquet")
    tracks = literal(pattern(folder.catalogue_file))
    connection.execute(f"""
        CREATE VIEW recdb_neighbor_models AS FROM (VALUES {counts}) AS models(model, k);
        CREATE VIEW recdb_neighbor_files AS FROM read_parquet({files}, hive_partitioning = false);
        CREATE VIEW recdb_unstored_tracks AS FROM read_parquet({tracks}, file_row_number = true)
            WHERE file_row_number >= {folder.read(Snapshot).stored_tracks};
    """)
    connection.execute(sql("live/neighbors"))
