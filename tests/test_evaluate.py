import gzip
import json
import math
import os
import re
import shutil
import subprocess
from pathlib import Path

import duckdb
import numpy as np
import pytest
from support import ALL_LISTS, playlist, rows, run, uri, write

import recdb
from recdb.challenge import CATEGORIES
from recdb.evaluation.intervals import Bootstrap, Estimate, Summary, borda
from recdb.ext.sparse import binary, offsets
from recdb.ranking.metrics import METRICS, measure


def matrix(lists):
    return binary(np.concatenate(lists).astype(int), offsets(np.array(list(map(len, lists)))), 900)


def twin(ranked, truth, artist):
    head, ranks = ranked[: len(truth)], [rank for rank, track in enumerate(ranked) if track in truth]
    exact, wanted = len(set(head) & truth) / len(truth), {artist[track] for track in truth}
    return [
        exact + len({artist[track] for track in head} & wanted) / len(truth) / 4,
        exact,
        exact + len({artist[track] for track in head if track not in truth} & wanted) / len(wanted) / 4,
        sum(1 / math.log2(rank + 2) for rank in ranks)
        / sum(1 / math.log2(rank + 2) for rank in range(min(len(truth), 500))),
        ranks[0] // 10 if ranks else 51,
    ]


def test_metrics_match_their_definitions():
    random = np.random.default_rng(0)
    artists = random.integers(0, 150, 900)
    lists = [random.permutation(900)[:length].tolist() for length in [500] * 30 + [0, 7]]
    answers = [random.permutation(900)[: random.choice([1, 2, 40, 600])].tolist() for _ in lists]
    expected = [twin(ranked, set(truth), artists) for ranked, truth in zip(lists, answers, strict=True)]
    np.testing.assert_allclose(measure(matrix(lists), matrix(answers), artists), expected)

    by_artist = [
        twin(list(dict.fromkeys(artists[ranked])), set(artists[truth]), range(150))
        for ranked, truth in zip(lists, answers, strict=True)
    ]
    np.testing.assert_allclose(
        measure(matrix(lists), matrix(answers), artists, "artist"), np.array(by_artist)[:, [1, 1, 1, 3, 4]]
    )


def test_intervals_count_playlists_not_their_repeated_queries():
    values = np.repeat(np.random.default_rng(0).normal(size=(400, len(METRICS))), 5, axis=0)
    found = Bootstrap(np.repeat(np.arange(400), 5), np.tile(np.arange(5), 400)).summary(values).mean["ndcg"]
    assert found.value == pytest.approx(values[:, 3].mean())
    assert found.high - found.low == pytest.approx(2 * 1.96 / 20, rel=0.15)


def test_borda_count():
    def summary(*values):
        return Summary(
            {
                name: Estimate(value, 0, 0)
                for name, value in zip(("r_precision", "ndcg", "clicks"), values, strict=True)
            },
            {},
        )

    found = borda({"steady": summary(2, 2, 5), "spiky": summary(3, 1, 5), "other": summary(1, 3, 1)})
    assert list(found.items()) == [("other", 7), ("steady", 6), ("spiky", 5)]


def test_evaluate_is_seeded_recorded_and_leaves_the_build(db, built):
    first = json.loads(
        run("evaluate", "--method", "paper", "--method", "popularity", "--format", "json", "--playlists", 100).stdout
    )
    assert first["ndcg"] == first["methods"]["paper"]["ndcg"] > first["methods"]["popularity"]["ndcg"]
    assert first["differences"]["popularity"]["intervals"]["ndcg"][1] < 0
    assert first["borda"] == {"paper": 6, "popularity": 3}
    assert recdb.evaluate(playlists=100, threads=1).as_dict()["ndcg"] == first["ndcg"]
    assert recdb.evaluate(playlists=100, seed=1).as_dict()["ndcg"] != first["ndcg"]

    stored = (
        "SELECT value FROM run_scores WHERE run_id = 1 AND method = 'paper' AND category IS NULL AND metric = 'ndcg'"
    )
    assert rows(stored) == [(first["ndcg"],)]
    assert rows("SELECT count(DISTINCT run_id) FROM runs JOIN run_parameters USING (run_id)") == [(3,)]
    assert recdb.info().out_of_date == []
    assert rows(ALL_LISTS) == rows(ALL_LISTS, built)


@pytest.fixture(scope="module")
def exported(built, tmp_path_factory):
    """A split, loaded and built on its own, with the submission for it."""
    folder = tmp_path_factory.mktemp("split")
    recdb.write_split(folder / "mpd", built, playlists=100)
    recdb.load(folder / "mpd", folder / "recdb.duckdb")
    recdb.build(folder / "recdb.duckdb", method="paper", store="challenge")
    recdb.export_submission(folder / "submission.csv", folder / "recdb.duckdb")
    return folder


def test_a_written_split_follows_the_challenge(exported):
    holdouts = json.loads((exported / "mpd/holdouts.json").read_text())
    [training] = [json.loads(file.read_text())["playlists"] for file in exported.glob("mpd/data/*")]
    known = {track["track_uri"] for found in training for track in found["tracks"]}
    assert len(training) == 200
    assert {case["category"] for case in holdouts.values()} == set(CATEGORIES)
    for query in json.loads((exported / "mpd/challenge_set.json").read_text())["playlists"]:
        case = holdouts[str(query["pid"])]
        category = CATEGORIES[case["category"]]
        assert (len(query["tracks"]), "name" in query) == (category.seeds, category.titled)
        assert ([track["pos"] for track in query["tracks"]] != list(range(category.seeds))) == category.scattered
        assert set(case["tracks"]) <= known - {track["track_uri"] for track in query["tracks"]}


def test_masking_scores_what_a_build_without_the_hidden_playlists_does(db, exported):
    masked = recdb.evaluate(playlists=100).as_dict()
    known = {"db": exported / "recdb.duckdb", "holdouts": exported / "mpd/holdouts.json"}
    for options in ({}, {"methods": "paper"}, {"submission": exported / "submission.csv"}):
        found = recdb.evaluate(**known, **options).as_dict()
        assert [found[metric] for metric in METRICS] == pytest.approx([masked[metric] for metric in METRICS])


@pytest.mark.parametrize(
    "change",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: ("# mine\n\n" + text.replace(",", " , ").replace("\n", "\r\n\r\n")).encode("utf-8-sig"),
        lambda text: text.replace(",", ";").encode("utf-16"),
    ],
)
def test_submissions_as_people_save_them(exported, change):
    known, data = (
        {"db": exported / "recdb.duckdb", "holdouts": exported / "mpd/holdouts.json"},
        change((exported / "submission.csv").read_text()),
    )
    file = Path("theirs.csv" + ".gz" * data.startswith(b"\x1f"))
    file.write_bytes(data)
    assert recdb.evaluate(**known, submission=file).as_dict()["ndcg"] == recdb.evaluate(**known).as_dict()["ndcg"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lines: lines[:-1], "no line for playlist"),
        (lambda lines: [*lines, lines[1]], "is the second for playlist"),
        (lambda lines: [*lines[:-1], lines[-1][:-37]], "499 tracks"),
        (lambda lines: [line.replace("spotify:track:", "") for line in lines], "neither a Spotify track URI"),
        (lambda lines: [], "no line of the form"),
    ],
)
def test_broken_submissions_are_refused(exported, change, cause):
    Path("theirs.csv").write_text("\n".join(change((exported / "submission.csv").read_text().splitlines())))
    with pytest.raises(recdb.RecdbError, match=f"theirs.csv: .*{cause}"):
        recdb.evaluate(exported / "recdb.duckdb", holdouts=exported / "mpd/holdouts.json", submission="theirs.csv")


def test_holdouts_of_other_playlists_are_refused(db):
    Path("holdouts.json").write_text(json.dumps({5: {"category": 1, "tracks": [uri(1)]}}))
    with pytest.raises(recdb.RecdbError, match="playlist 5 is not a loaded challenge playlist"):
        recdb.evaluate(holdouts="holdouts.json")


def test_a_report_replaces_no_other_kind_of_file(db):
    Path("mine.csv").write_text("kept")
    run("evaluate", "--report", "mine.csv", status=1)
    assert Path("mine.csv").read_text() == "kept"


def test_only_the_categories_that_exist_are_scored(db):
    with duckdb.connect(db) as connection:
        connection.execute("UPDATE playlists SET name = NULL; DELETE FROM title_tokens")
    found = recdb.evaluate()
    assert list(found.queries) == [4, 6]
    assert "has a title" in found.notes[0]


def test_playlists_too_short_for_any_category_lose_their_ends():
    recdb.load(write("a.json", [playlist(pid, range(pid % 9, pid % 9 + 5)) for pid in range(80)]))
    assert "None of the ten categories exists" in run("evaluate").stdout


def test_ablations_and_their_report_in_a_browser(db):
    found = recdb.evaluate(methods=["paper", "cf_track"], ablate=True, playlists=60)
    parts = found.ablations["paper"]
    assert {"cf_track", "title_tokens", "arh_clusters", "gap_boost", "tail_boost", "album_boost"} <= set(parts)
    assert parts["title_tokens"].categories[1]["ndcg"].value != 0
    assert parts["gap_boost"].categories[3]["ndcg"] == Estimate(0, 0, 0)

    found.notes.append("<script>alert(1)</script>")
    recdb.write_report(found, "report.html")
    page = Path("report.html").read_text()
    assert not re.search(r"""<script|<link|(src|href)=["'](?!#)|url\((?!#)""", page)
    if not (browser := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={Path('profile').resolve()}"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    shown = subprocess.check_output(
        [browser, *flags, "--dump-dom", Path("report.html").resolve().as_uri()], text=True, timeout=60
    )
    assert shown.count("<svg") == 4
    assert all(text in shown for text in ("20 random tracks", "Popularity bias", "arh_clusters", "Borda"))
