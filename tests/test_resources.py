"""Limits on threads and memory, and the mapped matrices."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pytest
from support import ALL_LISTS, rows, run

import recdb
from recdb import progress
from recdb.building import loaded, memory
from recdb.machine import GIB, Resources

LONGER_LISTS = "FROM range(5) AS _(pid), continue_playlist(pid, 600) ORDER BY pid, rank"
SETTINGS = "SELECT current_setting('threads'), parse_formatted_bytes(current_setting('memory_limit'))"


@pytest.mark.parametrize(("text", "size"), [("8GB", 8 * 10**9), ("1.5 gib", 1.5 * GIB), ("2G", 2 * 10**9)])
def test_sizes_as_people_type_them(text, size):
    assert Resources.of(memory_limit=text).memory == size


@pytest.mark.parametrize(("text", "cause"), [("8", "with its unit"), ("lots", "with its unit"), ("50MB", "too low")])
def test_unusable_sizes(db, text, cause):
    assert cause in run("build", "--memory-limit", text, status=1).stderr


def test_duckdb_gets_a_share_of_the_limits(built):
    with recdb.connect(built, threads=1, memory_limit="3GiB") as connection:
        assert connection.sql(SETTINGS).fetchall() == [(1, GIB)]


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_the_defaults_follow_what_the_process_is_allowed():
    script = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]);"
        "from recdb.machine import Resources; print(Resources.of().threads, Resources.of().memory)"
    )
    allowed = os.environ | {"SLURM_MEM_PER_NODE": "2000"}
    threads, size = map(int, subprocess.check_output([sys.executable, "-P", "-c", script], env=allowed).split())
    assert threads == 1 and size == pytest.approx(2e9, rel=0.1)


def test_a_corpus_past_the_limit_is_refused_at_once(db, monkeypatch):
    monkeypatch.setattr(memory, "WORKING_BYTES", 100_000)
    with pytest.raises(recdb.RecdbError, match=r"needs about \d+\.\d GiB of memory, and the limit is 2\.0 GiB"):
        recdb.build(method="cf_track", memory_limit="2GiB")
    assert len([path for path in Path("recdb.duckdb.models").iterdir() if path.is_dir()]) == 1


def test_matrices_that_take_turns_in_memory_give_the_same_results(db, built, monkeypatch):
    expected = recdb.evaluate(methods="paper").as_dict()["ndcg"]
    monkeypatch.setattr(loaded, "matrix_budget", lambda *_: 300_000)
    assert recdb.evaluate(methods="paper").as_dict()["ndcg"] == expected
    recdb.build(method="popularity")
    recdb.build(method="paper")
    assert rows(ALL_LISTS) == rows(ALL_LISTS, built)


@pytest.mark.parametrize("source", ["built", "learned"])
def test_a_new_process_derives_nothing_and_gets_the_same_without_the_files(source, request, monkeypatch):
    shutil.copytree(request.getfixturevalue(source).parent, ".", dirs_exist_ok=True)
    expected = rows(LONGER_LISTS)
    with monkeypatch.context() as patch:
        holder = loaded.Matrices._holder
        patch.setattr(loaded.Matrices, "_holder", lambda self, name: holder(self, name) or pytest.fail(name))
        assert (
            len(rows("SELECT rank_tracks(seeds, recdb_method(), 1).track_ids FROM playlist_seeds WHERE pid % 7 = 0"))
            > 50
        )
    shutil.rmtree(next(Path().glob("*.models/*/matrices")))
    assert rows(LONGER_LISTS) == expected
    assert "incomplete" in recdb.info().out_of_date[0]
    assert recdb.build().changed and not recdb.info().out_of_date


@pytest.mark.parametrize("damage", ["cut", "index", "escape"])
def test_a_damaged_matrix_raises(db, damage):
    description = next(Path().glob("*.models/*/matrices/track_factors-shared_playlists.json"))
    indices = description.with_name(json.loads(description.read_text())["candidates"][1][0])
    if damage == "cut":
        indices.write_bytes(indices.read_bytes()[:400])
    elif damage == "index":
        np.full(indices.stat().st_size // 4, -5, np.int32).tofile(indices)
    else:
        description.write_text(description.read_text().replace(indices.name, "../recipe.json"))
    with pytest.raises(duckdb.Error, match="damaged"):
        rows("FROM continue_playlist(0, 600)")


def test_a_long_step_is_announced_early(monkeypatch):
    notes, clock = [], iter(range(0, 10_000, 4))
    listener = progress.Progress()
    listener.note = lambda text: notes.append((done, text))
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(clock))
    for done in progress.Forecast(listener, "The rest", "Skip it.").track("Ranking", range(304)):  # noqa: B007
        pass
    assert notes == [(3, "The rest will take about 20 minutes more. Skip it.")]
