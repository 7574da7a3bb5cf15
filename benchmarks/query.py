"""One continuation from a stock connection and from recdb's, against plain joins of a stored list to its names."""

import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Annotated

import duckdb
import typer

import recdb

NAIVE_JOIN = """
    SELECT rank, track_uri, track_name, artist_name, album_name
    FROM recdb_lists, unnest(track_ids) WITH ORDINALITY AS listed(track_id, rank)
    JOIN tracks USING (track_id) LEFT JOIN artists USING (artist_id) LEFT JOIN albums USING (album_id)
    WHERE pid = {} ORDER BY rank
"""
# The least that a query can do: no order, no scores and no checks.
BARE_JOIN = """
    SELECT track_uri, track_name, artist_name, album_name
    FROM (SELECT unnest(track_ids) AS track_id FROM recdb_lists WHERE pid = {})
    JOIN tracks USING (track_id) LEFT JOIN artists USING (artist_id) LEFT JOIN albums USING (album_id)
"""


def seconds(connection: duckdb.DuckDBPyConnection, statement: str) -> float:
    started = time.perf_counter()
    connection.sql(statement).to_arrow_table()
    return time.perf_counter() - started


def main(db: Annotated[Path, typer.Argument(help="A database with stored lists.")]) -> None:
    with duckdb.connect(db, read_only=True) as stock, recdb.connect(db) as live:
        pids = [pid for (pid,) in stock.sql("SELECT pid FROM recdb_lists ORDER BY hash(pid) LIMIT 1000").fetchall()]
        started, statement = time.perf_counter(), f"FROM continue_playlist({pids[0]}, 501)"
        subprocess.run(
            [Path(sys.executable).with_name("recdb"), "sql", "--db", db, statement], check=True, capture_output=True
        )
        print(f"first computed list, as the whole of `recdb sql`: {time.perf_counter() - started:.1f} s")
        cases = {
            "naive join": (stock, NAIVE_JOIN),
            "bare join": (stock, BARE_JOIN),
            "stored, stock connection": (stock, "FROM continue_playlist({}, 500)"),
            "stored, recdb.connect()": (live, "FROM continue_playlist({}, 500)"),
            "computed, recdb.connect()": (live, "FROM continue_playlist({}, 501)"),
        }
        for name, (connection, statement) in cases.items():
            median = statistics.median(seconds(connection, statement.format(pid)) for pid in pids[:50])
            print(f"{name}: {1000 * median:.1f} ms")
        lateral = seconds(stock, f"FROM (SELECT unnest({pids}) AS pid), continue_playlist(pid, 500)")
        print(f"stored, each of {len(pids):,} in a lateral join: {1000 * lateral / len(pids):.1f} ms")


if __name__ == "__main__":
    typer.run(main)
