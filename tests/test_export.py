import gzip
import json
from pathlib import Path

import duckdb
import pytest
from support import ALL_LISTS, entry, playlist, query, rows, run, write

import recdb


def test_a_bare_export_is_valid_and_names_its_placeholders(db, mpd):
    result = run("export-submission")
    header, *lines = gzip.decompress(Path("submission.csv.gz").read_bytes()).decode().splitlines()
    assert header == "team_info,main,recdb,recdb@example.com"
    assert "--team recdb --email recdb@example.com" in result.stderr
    assert lines == [",".join([str(pid), *uris]) for pid, uris, _ in rows(ALL_LISTS) if pid >= 1_000_000]
    assert len(lines) == len(json.loads((mpd / "challenge_set.json").read_text())["playlists"])


def test_plain_csv_in_the_aicrowd_dialect(db):
    result = run(
        "export-submission", "out.csv", "--team", "Les Bleus", "--email", "a@example.org", "--dialect", "aicrowd"
    )
    assert Path("out.csv").read_text().startswith("team_info,Les Bleus,a@example.org\n1000000,spotify:track:")
    assert "placeholder" not in result.stderr


def test_lists_that_are_not_stored_are_computed(db):
    recdb.export_submission("stored.csv")
    recdb.build(store="none")
    recdb.export_submission("live.csv")
    assert Path("live.csv").read_bytes() == Path("stored.csv").read_bytes()


@pytest.mark.parametrize(
    "options", [{"team": "a,b"}, {"team": "a\nb"}, {"team": "=1+1"}, {"team": " "}, {"email": "me"}]
)
def test_a_header_that_would_break_is_refused(db, options):
    with pytest.raises(recdb.RecdbError, match=f"--{next(iter(options))}"):
        recdb.export_submission(**options)


@pytest.mark.parametrize("target", ["recdb.duckdb", "challenge_set.json", "missing/out.csv", "."])
def test_unfit_targets_are_refused(db, target):
    with pytest.raises(recdb.RecdbError, match="ame a"):
        recdb.export_submission(target)


def test_a_broken_rule_leaves_the_earlier_file(db):
    Path("out.csv").write_text("earlier")
    with duckdb.connect(db) as connection:
        connection.execute("UPDATE recdb_lists SET track_ids = track_ids[:499] || track_ids[:1] WHERE pid = 1000003")
    with pytest.raises(recdb.RecdbError, match="playlist 1000003 repeats a track"):
        recdb.export_submission("out.csv")
    assert Path("out.csv").read_text() == "earlier"
    assert not list(Path().glob("*.part"))


@pytest.mark.parametrize(
    ("training", "queries", "message"),
    [
        (playlist(0, range(600)), [], "no challenge playlists"),
        (playlist(0, range(20)), [query(9, [1])], "only 19 tracks"),
        (
            {"pid": 0, "tracks": [entry(n, n, track_uri=f"sku-{n}") for n in range(600)]},
            [query(9, [1])],
            "Spotify track URIs",
        ),
    ],
)
def test_what_cannot_be_submitted(training, queries, message):
    recdb.load([write("slice.json", [training]), write("challenge_set.json", queries)])
    recdb.build()
    with pytest.raises(recdb.RecdbError, match=message):
        recdb.export_submission()
    assert not Path("submission.csv.gz").exists()
