"""Running a user's SQL text and printing its result."""

from typing import TextIO

import duckdb

from recdb.connection import connect
from recdb.errors import RecdbError
from recdb.export.results import WRITERS
from recdb.store.database import PathLike

REFUSED_WRITE = "attached in read-only mode"


def run_sql(text: str, db: PathLike | None, output_format: str, output: TextIO) -> None:
    """Run the statements and print the last one's rows. The file is opened for writing only if one needs that."""
    kinds = [statement.type for statement in duckdb.extract_statements(text)]
    if not kinds:
        raise RecdbError('There is no statement to run. Try "SELECT * FROM continue_playlist(0, 10)".')
    try:
        # A script that attaches another database could change that one twice if it ran again.
        _run(text, db, output_format, output, read_only=duckdb.StatementType.ATTACH not in kinds)
    except duckdb.Error as error:
        # DuckDB knows best which statements write, and refuses one before it has changed anything.
        if REFUSED_WRITE not in str(error):
            raise
        _run(text, db, output_format, output, read_only=False)


def _run(text: str, db: PathLike | None, output_format: str, output: TextIO, read_only: bool) -> None:
    with connect(db, read_only=read_only) as connection:
        rows = connection.sql(text)
        if rows is not None:
            WRITERS[output_format](rows, output)
        elif output_format == "json":
            output.write("[]\n")
