import shutil
import time
from pathlib import Path

import pytest
from support import ALL_LISTS, import_made_up, rows, run

import recdb
from recdb.building.loaded import current_corpus
from recdb.evaluation.splits import Splitter
from recdb.machine import Resources
from recdb.models.parameters import Parameters
from recdb.progress import SILENT
from recdb.store.database import open_database
from recdb.tuning import schedule, search, stages
from recdb.tuning import tune as tuning

CRIPPLED = "".join(
    f"[{part}]\nweight = 0\n" for part in Parameters.defaults(0).values if part not in ("ensemble", "popularity")
)


@pytest.fixture
def copy(learned):
    shutil.copy(learned, ".")


@pytest.fixture
def few_trials(monkeypatch):
    """Searches that end by their number of trials, so that the machine's speed does not matter."""
    real = tuning.plan
    monkeypatch.setattr(search, "TRIALS_PER_DIMENSION", 2)
    monkeypatch.setattr(
        tuning,
        "plan",
        lambda *given: {
            stage: [one for one in found if one.category in (3, 5)] for stage, found in real(*given).items()
        },
    )


def test_the_search_finds_a_smooth_peak():
    dimensions = [search.Dimension("a", "k", 10, 1000, whole=True), search.Dimension("a", "beta", 0, 1)]

    def objective(values):
        time.sleep(0.005)
        return -((values[0] / 300 - 1) ** 2) - (values[1] - 0.7) ** 2

    (k, beta), trials = search.maximize(objective, dimensions, [20, 0.1], lambda: True, seed=0)
    assert (k, beta, trials) == (pytest.approx(300, rel=0.2), pytest.approx(0.7, abs=0.15), 80)


def test_the_search_never_sees_the_judging_playlists(learned):
    with open_database(learned) as connection:
        splitter = Splitter(current_corpus(connection, Resources.of(1), SILENT), 0, 10**7)
    searched, judging = splitter.tuning()
    seen = {*searched.sources, *searched.corpus.playlists.pids}
    assert not seen & {*judging.sources, *splitter.evaluation().sources}
    assert not set(searched.sources) & set(searched.corpus.playlists.pids)


def test_winning_parameters_are_adopted_and_built(copy, few_trials):
    Path("bad.toml").write_text(CRIPPLED)
    recdb.load_parameters("bad.toml")
    recdb.build(method="paper", store="none")
    before = rows("FROM continue_playlist(1000020, 20)")

    report = recdb.tune()

    assert report.adopted and report.trials > 100
    assert rows("SELECT DISTINCT command, method FROM runs JOIN run_scores USING (run_id) ORDER BY ALL") == [
        ("tune", "before"),
        ("tune", "tuned"),
    ]
    assert recdb.info().out_of_date == ["The parameters have changed."]
    recdb.build()
    assert rows("FROM continue_playlist(1000020, 20)") != before


def test_losing_parameters_are_not_adopted(copy, monkeypatch):
    def spoil(split, parameters, found, may_go_on, seed):
        return [("popularity", "weight", found.category, 1e6)], 1

    monkeypatch.setattr(schedule, "run", spoil)
    assert not recdb.tune().adopted
    assert rows("FROM parameters") == []


def test_a_stopped_search_resumes(copy, few_trials, monkeypatch):
    ran = []

    def stop_once(split, parameters, found, may_go_on, seed):
        ran.append(found)
        if found.stage == "weights" and len([one for one in ran if one.stage == "weights"]) == 1:
            raise KeyboardInterrupt
        return stages.run(split, parameters, found, may_go_on, seed)

    monkeypatch.setattr(schedule, "run", stop_once)
    with pytest.raises(KeyboardInterrupt):
        recdb.tune(threads=1)
    finished = len(ran)
    recdb.tune(threads=1)
    assert {found.stage for found in ran[finished:]} == {"weights", "clusters", "boosts"}
    assert not Path("recdb.duckdb.models/tuning.json").exists()


def test_the_command_gives_a_verdict(copy):
    assert "so the new parameters are" in run("tune", "--minutes", 0.05).stdout


def test_parameters_go_to_a_file_and_back(db, built):
    run("parameters", "--export", "all.toml")
    Path("mine.toml").write_text("[Layered_CF]\nk = 5\ncluster_2 = 3", encoding="utf-8-sig")
    run("parameters", "--load", "mine.toml")
    assert "k = 5\n" in run("parameters").stdout
    recdb.build()
    assert rows(ALL_LISTS) != rows(ALL_LISTS, built)
    recdb.load_parameters("all.toml")
    recdb.build()
    assert rows(ALL_LISTS) == rows(ALL_LISTS, built)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("k = ", "not a TOML file"),
        ("[cf_track]\nk = 'many'", "cf_track.k must be a number"),
        ("[cf_track]\nk = [1, 2]", "a list of 10"),
        ("", "sets no parameter"),
        ("[cf_trak]\nweight = 1", "cf_trak"),
        ("[cf_track]\nk = 0", "whole number from 1"),
        ("[cf_track]\npower = nan", "must be a number"),
        ("[cf_track]\nalpha = 1", "no parameter cf_track.alpha"),
    ],
)
def test_bad_parameter_files_change_nothing(db, text, cause):
    Path("mine.toml").write_text(text)
    with pytest.raises(recdb.RecdbError, match=f"mine.toml: .*{cause}"):
        recdb.load_parameters("mine.toml")
    assert rows("FROM parameters") == []


def test_large_corpora_get_the_authors_parameters():
    assert Parameters.defaults(1_000_000).values["cf_track"]["k"][1:4] == [500, 1800, 1700]


def test_what_was_tuned_on_outside_data_stays_off_the_main_track(copy, few_trials):
    Path("bad.toml").write_text(CRIPPLED)
    recdb.load_parameters("bad.toml")
    recdb.build(method="paper", store="none")
    import_made_up()
    assert recdb.tune().adopted
    assert not recdb.build(track="main").changed
