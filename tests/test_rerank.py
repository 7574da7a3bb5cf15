import shutil

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from support import ALL_LISTS, assert_each_list_alone, playlist, rows, run, write

import recdb
from recdb.building.loaded import current_corpus
from recdb.machine import Resources
from recdb.models.parameters import Parameters
from recdb.progress import SILENT
from recdb.reranking import training
from recdb.reranking.network import Examples, Network, softmax_slopes
from recdb.reranking.spelling import character_runs
from recdb.store.database import open_database


@pytest.fixture
def copy(learned):
    shutil.copy(learned, ".")


def test_it_is_the_default_and_learns_from_every_playlist(learned):
    built = recdb.info(learned).build
    assert (built.method, built.ranked_by, built.playlists) == ("rerank", "rerank", 900)
    assert rows("FROM ranked_tracks(rerank(seeds(7)), 500)", learned) == rows("FROM continue_playlist(7, 500)", learned)
    assert rows("SELECT count(*) FROM recdb_lists WHERE len(list_distinct(track_ids)) = 500", learned) == [(1000,)]


def test_the_same_input_gives_the_same_lists_stored_or_live(learned):
    recdb.load([learned.parent / "mpd/challenge_set.json", learned.parent / "mpd/data"])
    recdb.build(store="none", threads=1)
    stored = rows(ALL_LISTS, learned)
    assert rows(ALL_LISTS) == stored
    assert_each_list_alone(stored[::19])


def test_training_playlists_are_absent_from_the_models_that_describe_them(learned, monkeypatch):
    with open_database(learned) as connection:
        corpus = current_corpus(connection, Resources.of(2), SILENT)
        entries = connection.execute("SELECT DISTINCT pid, track_id FROM playlist_tracks WHERE pid < 900").fetchnumpy()
    real, splits = training.examples, []
    monkeypatch.setattr(training, "examples", lambda split, *rest: splits.append(split) or real(split, *rest))

    training.train_reranker(corpus, Parameters.defaults(900), SILENT)

    assert len(splits) == 4
    for split in splits:
        pids, catalogue = split.corpus.playlists.pids, split.corpus.catalogue
        assert len(split.sources) and not np.isin(split.sources, pids).any()
        plays = np.bincount(entries["track_id"][np.isin(entries["pid"], pids)], minlength=catalogue.size)
        np.testing.assert_array_equal(catalogue.popularity, plays[catalogue.track_ids])
        # Nor may the order of equally popular tracks remember them.
        order = list(zip(-catalogue.popularity, catalogue.table["track_uri"].to_pylist(), strict=True))
        assert order == sorted(order)


def test_it_beats_the_paper_on_whole_playlists(copy):
    found = recdb.evaluate(methods=["paper", "rerank"], whole=True, playlists=400)
    assert found.differences["rerank"].mean["ndcg"].value > 0


def test_a_small_corpus_gets_the_papers_ensemble_and_is_told(db, built):
    assert "so the paper's ensemble ranks" in run("build", "--method", "rerank").stdout
    assert "needs 400 playlists" in run("info").stdout
    assert rows(ALL_LISTS) == rows(ALL_LISTS, built)
    with pytest.raises(duckdb.Error, match="no re-ranker"):
        rows("SELECT rerank(seeds(0))")


def test_a_network_that_does_not_win_is_not_used(copy, monkeypatch):
    def useless(examples, threads, progress):
        return Network([np.zeros((examples.features.shape[1], 1), np.float32)], [np.zeros(1, np.float32)])

    monkeypatch.setattr(training, "train", useless)
    shutil.rmtree("recdb.duckdb.models", ignore_errors=True)
    built = recdb.build(store="none").build
    assert built.ranked_by == "paper"
    assert "unseen playlists" in built.note


def test_playlists_that_share_nothing_teach_nothing():
    recdb.load(write("a.json", [playlist(pid, range(3 * pid, 3 * pid + 3)) for pid in range(450)]))
    assert "share too few tracks" in recdb.build().build.note
    assert len(rows("FROM continue_playlist(0, 500)")) == 500


def test_it_needs_only_track_ids(copy):
    with duckdb.connect("recdb.duckdb") as connection:
        connection.execute("UPDATE playlists SET name = NULL; DELETE FROM title_tokens")
        connection.execute("UPDATE tracks SET album_id = NULL, artist_id = NULL")
    assert "unseen playlists" in recdb.build(store="challenge").build.note
    assert recdb.export_submission().playlists == 100


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("cristmas", "Christmas"),
        ("roadtrip", "road trip"),
        ("🔥🔥🔥", "🔥 hot"),
        ("musica", "MÚSICA"),
        ("夏の歌", "夏"),
        ("летом", "Лето"),
    ],
)
def test_titles_find_their_like(typed, meant):
    others = ["Christmas", "road trip", "🔥 hot", "MÚSICA", "夏", "Лето", "rock", "🎄", "冬", ""]
    overlaps = (character_runs(pa.array(others)) @ character_runs(pa.array([typed])).T).toarray().ravel()
    assert others[overlaps.argmax()] == meant
    assert overlaps.max() > 2 * np.sort(overlaps)[-2]


def test_gradients_match_numerical_ones():
    random = np.random.default_rng(0)
    batch = Examples(
        random.normal(size=(9, 4)),
        np.array([1, 0, 0.5, 0, 0, 1, 0, 0, 0]),
        random.uniform(1, 5, 9),
        np.array([0, 4, 9]),
        [],
    )
    network = Network(
        [random.normal(size=size) for size in ((4, 5), (5, 1))], [random.normal(size=size) for size in (5, 1)]
    )

    def loss():
        scores = network.scores(batch.features)
        parts = (slice(0, 4), slice(4, 9))
        return np.mean(
            [batch.hits[part] @ (np.log(batch.counts[part] @ np.exp(scores[part])) - scores[part]) for part in parts]
        )

    layers = network.activations(batch.features)
    gradients = network.gradients(layers, softmax_slopes(layers[-1][:, 0], batch))
    for values, gradient in zip(network.weights + network.biases, gradients, strict=True):
        for place in np.ndindex(values.shape):
            before = loss()
            values[place] += 1e-6
            assert gradient[place] == pytest.approx((loss() - before) / 1e-6, abs=1e-4)
            values[place] -= 1e-6
