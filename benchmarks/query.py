"""One continuation from a stock connection and from recdb's, against a plain join of a stored list to its names."""

import statistics
import time
from pathlib import Path
from typing import Annotated

import duckdb
import typer

import recdb

PLAIN_JOIN = """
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
        print(f"first computed list: {seconds(live, f'FROM continue_playlist({pids[0]}, 501)'):.1f} s")
        cases = {
            "plain join": (stock, PLAIN_JOIN),
            "stored, stock connection": (stock, "FROM continue_playlist({}, 500)"),
            "stored, recdb.connect()": (live, "FROM continue_playlist({}, 500)"),
            "computed, recdb.connect()": (live, "FROM continue_playlist({}, 501)"),
        }
        for name, (connection, statement) in cases.items():
            median = statistics.median(seconds(connection, statement.format(pid)) for pid in pids[:50])
            print(f"{name}: {1000 * median:.0f} ms")
        lateral = seconds(stock, f"FROM (SELECT unnest({pids}) AS pid), continue_playlist(pid, 500)")
        print(f"stored, each of {len(pids):,} in a lateral join: {1000 * lateral / len(pids):.1f} ms")


if __name__ == "__main__":
    typer.run(main)
