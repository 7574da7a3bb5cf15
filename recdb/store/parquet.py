"""Parquet files that DuckDB writes and reads."""

import glob
import os
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from recdb.files import replacing
from recdb.store.database import literal

MAGIC = b"PAR1"
# Ids and similarities hardly repeat, so looking for a dictionary only costs time.
OPTIONS = "FORMAT parquet, COMPRESSION lz4_raw, DICTIONARY_SIZE_LIMIT 0"


def write_parquet(connection: DuckDBPyConnection, query: str, values: Mapping[str, object], path: Path) -> None:
    """Write the query's rows to `path`, unless an earlier run did."""
    if not is_written(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            connection.execute(f"COPY (\n{query}) TO {literal(scratch)} ({OPTIONS})", values)


def write_table(rows: pa.Table, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        pq.write_table(rows, scratch, compression="lz4", use_dictionary=False, write_statistics=False)


def is_written(path: Path) -> bool:
    """Whether the file is there to its end. recdb leaves no half file, but a copy can."""
    try:
        with path.open("rb") as file:
            file.seek(-len(MAGIC), os.SEEK_END)
            return file.read() == MAGIC
    except OSError:
        return False


def pattern(path: Path) -> str:
    """A path as read_parquet must be given it, since it takes *, ? and [ in a folder's name for wildcards."""
    return glob.escape(str(path))
