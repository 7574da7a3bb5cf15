"""All of a change, or none of it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import duckdb


@contextmanager
def transaction(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    connection.begin()
    try:
        yield
    except BaseException:
        # After a fatal error the rollback fails too, and would hide the cause.
        with suppress(duckdb.Error):
            connection.rollback()
        raise
    connection.commit()
