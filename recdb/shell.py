"""Running a user's SQL text and printing its result."""

from typing import TextIO

import duckdb
from duckdb import StatementType

from recdb.connection import live_connection
from recdb.errors import RecdbError
from recdb.export.results import WRITERS
from recdb.machine import Resources
from recdb.store.database import PathLike, database_path

REFUSED_WRITE = "attached in read-only mode"
OUTSIDE_EFFECTS = {StatementType.ATTACH, StatementType.COPY, StatementType.EXPORT}


def run_sql(
    text: str, db: PathLike | None, output_format: str, output: TextIO, resources: Resources | None = None
) -> None:
    """Run the statements and print the last one's rows. The file is opened for writing only if one needs that."""
    kinds = [statement.type for statement in duckdb.extract_statements(text)]
    if not kinds:
        raise RecdbError('There is no statement to run. Try "SELECT * FROM continue_playlist(0, 10)".')

    def run(read_only: bool) -> None:
        with live_connection(database_path(db), resources or Resources.of(), read_only) as connection:
            rows = connection.sql(text)
            if rows is not None:
                WRITERS[output_format](rows, output)
            elif output_format == "json":
                output.write("[]\n")

    try:
        # If DuckDB refuses a write the script runs again, which must not repeat a change to some other file.
        repeatable = OUTSIDE_EFFECTS.isdisjoint(kinds) or sum(kind != StatementType.SELECT for kind in kinds) == 1
        run(read_only=repeatable)
    except duckdb.Error as error:
        # DuckDB knows best which statements write, and refuses one before it has changed anything.
        if REFUSED_WRITE not in str(error):
            raise
        run(read_only=False)
