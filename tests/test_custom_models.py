import json
import re
import shutil
from pathlib import Path

import pyarrow as pa
import pytest
from support import rows

import recdb
from recdb.models.registry import custom_models

MANUAL = Path(__file__).parent.parent / "docs" / "custom-models.md"


@pytest.fixture(autouse=True)
def unregister():
    yield
    for name in custom_models():
        recdb.unregister_model(name)


def test_the_manuals_example(learned):
    shutil.copy(learned, "demo.duckdb")
    names = {}
    for block in re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL):
        exec(block, names)
    assert names["found"].differences["shared_playlists"].mean["ndcg"].value > 0
    assert len(Path("mine.csv").read_text().splitlines()) == 101


def test_a_function_sees_only_training_playlists(db):
    seen = set()

    def scores(query, training):
        seen.add(len(training.pids))
        return training.matrix.sum(axis=0) - 10

    recdb.register_model("mine", scores)
    found = recdb.evaluate(methods=["popularity", "mine"])
    assert seen == {270}
    assert found.differences["mine"].mean["ndcg"].value == 0


def test_a_table_of_scores_for_a_written_split(db):
    recdb.write_split("split")
    holdouts = json.loads(Path("split/holdouts.json").read_text())
    oracle = [
        {"pid": int(pid), "track_uri": uri, "score": 1} for pid, case in holdouts.items() for uri in case["tracks"]
    ]
    recdb.register_model("oracle", pa.Table.from_pylist(oracle))
    assert recdb.evaluate(methods="oracle").as_dict()["ndcg"] == pytest.approx(1)


def test_a_table_by_seed_joins_the_ensemble_and_a_new_one_rebuilds(db):
    [(seed,)] = rows("SELECT track_uri FROM playlist_tracks JOIN tracks USING (track_id) WHERE pid = 1000010")
    for (uri,) in rows("SELECT track_uri FROM track_popularity WHERE playlists = 1 ORDER BY ALL LIMIT 2"):
        recdb.register_model("mine", pa.table({"seed_uri": [seed], "track_uri": [uri], "score": [1.0]}), weight=10_000)
        recdb.build()
        assert rows("SELECT track_uri FROM continue_playlist(1000010, 1)") == [(uri,)]
    recdb.unregister_model("mine")
    assert recdb.info().out_of_date == []
    assert recdb.export_submission().playlists == 100


def test_parameters_that_need_an_absent_model_are_not_silently_dropped(db):
    Path("mine.toml").write_text("[mine]\nweight = 5")
    recdb.register_model("mine", lambda query, training: {})
    recdb.load_parameters("mine.toml")
    recdb.unregister_model("mine")
    with pytest.raises(recdb.RecdbError, match="mine, which is not registered"):
        recdb.build()


@pytest.mark.parametrize(
    ("name", "scores"),
    [
        ("paper", len),
        ("My Model", len),
        ("mine", pa.table({"score": [1]})),
        ("mine", pa.table({"playlist": [1], "track_uri": ["a"], "score": [1]})),
    ],
)
def test_unfit_models_are_refused(name, scores):
    with pytest.raises(recdb.RecdbError):
        recdb.register_model(name, scores)


def test_negative_scores_keep_their_order(db):
    uris = [
        uri for (uri,) in rows("SELECT track_uri FROM track_popularity WHERE playlists = 1 ORDER BY ALL DESC LIMIT 5")
    ]
    recdb.register_model("mine", lambda query, training: dict(zip(uris, [1e-3, 0, -2, -3, -1e9], strict=True)))
    recdb.build(method="mine", store="none")
    assert rows("SELECT list(track_uri ORDER BY rank) FROM continue_playlist(1000000, 5)") == [(uris,)]
