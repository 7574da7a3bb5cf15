"""Registering Python functions with DuckDB."""

import inspect
import weakref
from collections.abc import Callable

import pyarrow as pa
from duckdb import DuckDBPyConnection
from duckdb.func import PythonUDFType

from recdb.errors import RecdbError

# DuckDB frees a function with the connection that registered it, and crashes if a cursor calls it after that.
# These small stand-ins stay; the functions behind them, and their models, go with the connection.
_STAND_INS: list[Callable[..., pa.Array]] = []


def register(connection: DuckDBPyConnection, name: str, function: Callable[..., pa.Array], *types: str) -> None:
    """Register a function over Arrow batches. The last of `types` is its result's."""
    slot = [function]
    weakref.finalize(connection, slot.clear)

    def call(*arguments: pa.ChunkedArray) -> pa.Array:
        if not slot:
            raise RecdbError("This cursor's connection is gone. Keep what recdb.connect() returns while you use it.")
        return slot[0](*arguments)

    call.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    _STAND_INS.append(call)
    *parameters, result = map(connection.sqltype, types)
    # Declaring side effects keeps the planner from running a costly call twice, or while it plans.
    connection.create_function(name, call, [*parameters], result, type=PythonUDFType.ARROW, side_effects=True)
