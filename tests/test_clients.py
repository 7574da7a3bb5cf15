"""The stored macro from stock clients, on a read-only copy of the file alone.

The 2.0 shell comes with the `test` extra. `.ci/run` installs the other two and names them in the environment.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import rows

import recdb

COLUMNS = ["rank", "track_uri", "track_name", "artist_name", "album_name", "score"]
NODE_SCRIPT = """
const { DuckDBInstance } = require('@duckdb/node-api');
const [file, statement] = process.argv.slice(1);
DuckDBInstance.create(file, file === ':memory:' ? {} : { access_mode: 'READ_ONLY' })
  .then((instance) => instance.connect())
  .then((connection) => connection.runAndReadAll(statement))
  .then((reader) => console.log(JSON.stringify(reader.getRowObjectsJson())))
  .catch((error) => { console.error(error.message); process.exit(1); });
"""


def from_environment(name):
    if name not in os.environ:
        pytest.skip(f"{name} is not set")
    return os.environ[name]


@pytest.fixture(params=["shell 2.0", "shell 1.5", "node"])
def ask(request):
    if request.param == "node":
        command, environment = ["node", "-e", NODE_SCRIPT], {"NODE_PATH": from_environment("RECDB_TEST_NODE_MODULES")}
    elif request.param == "shell 1.5":
        command, environment = [from_environment("RECDB_TEST_OLD_SHELL"), "-json"], {}
    else:
        command, environment = [shutil.which("duckdb", path=Path(sys.executable).parent), "-json"], {}

    def ask(statement, file="moved.duckdb"):
        flags = ["-readonly"] if request.param != "node" and file != ":memory:" else []
        result = subprocess.run(
            [*command, *flags, file, statement], capture_output=True, text=True, env=os.environ | environment
        )
        if result.returncode:
            raise RuntimeError(result.stderr)
        return json.loads(result.stdout)

    return ask


@pytest.fixture(autouse=True)
def moved(built):
    shutil.copy(built, "moved.duckdb")


def test_a_list(ask, built):
    found = ask("SELECT * FROM continue_playlist(0, 500)")
    expected = rows("FROM continue_playlist(0, 500)", built)
    assert list(found[0]) == COLUMNS
    assert [tuple(row.values())[:5] for row in found] == [row[:5] for row in expected]
    assert [row["score"] for row in found] == pytest.approx([row[5] for row in expected])


def test_a_lateral_join_whatever_the_columns_are_called(ask, built):
    expected = [rows(f"SELECT track_uri FROM continue_playlist({pid}, 2)", built)[-1][0] for pid in (0, 1, 2)]
    for pid, n in (("pid", "n"), ("track_id", "levels"), ("n", "pid")):
        found = ask(
            f"SELECT track_uri FROM (SELECT range AS {pid}, 2 AS {n} FROM range(3)) AS asked, "
            f"continue_playlist({pid}, {n}) WHERE rank = 2 ORDER BY asked.{pid}"
        )
        assert [row["track_uri"] for row in found] == expected


def test_a_callers_own_names_do_not_replace_the_tables(ask):
    assert len(ask("WITH tracks AS (SELECT 1), artists AS (SELECT 1) FROM continue_playlist(0, 500)")) == 500


def test_attach_and_use(ask):
    found = ask("ATTACH 'moved.duckdb' AS music (READ_ONLY); USE music; FROM continue_playlist(0, 3)", ":memory:")
    assert [row["rank"] for row in found] == [1, 2, 3]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("777777, 5", "No playlist has pid 777777"),
        ("NULL, 5", "pid NULL"),
        ("0, 501", "500 or fewer"),
        ("0, -1", "whole number"),
    ],
)
def test_errors_instead_of_short_results(ask, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        ask(f"SELECT count(*) FROM continue_playlist({arguments})")


def test_a_list_that_is_not_stored(ask, db):
    recdb.build(store="challenge")
    lateral = "SELECT count(*)::INTEGER AS found FROM playlists, continue_playlist(pid, 500)"
    assert ask(f"{lateral} WHERE is_challenge", db.name) == [{"found": 50_000}]
    with pytest.raises(RuntimeError, match="recdb build --store all"):
        ask(lateral, db.name)
