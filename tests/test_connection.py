import gc
import json
import shutil
from pathlib import Path

import duckdb
import pytest
from support import ALL_LISTS, assert_each_list_alone, playlist, rows, write

import recdb


def test_live_lists_equal_stored_ones_in_any_batch(db, built):
    recdb.build(store="none")
    stored = rows(ALL_LISTS, built)
    assert rows(ALL_LISTS) == stored
    assert_each_list_alone(stored[::23])


def test_a_longer_list_continues_the_stored_one(built):
    longer = rows("FROM continue_playlist(3, 3000)", built)
    assert [row[0] for row in longer] == list(range(1, 3001))
    assert len({row[1] for row in longer}) == 3000
    assert longer[:500] == rows("FROM continue_playlist(3, 500)", built)


def test_a_playlist_loaded_after_the_build_is_answered(db, mpd):
    first = json.loads(next(mpd.glob("data/*")).read_text())["playlists"][0]
    recdb.load(write("more.json", [first | {"pid": 900}, playlist(901, [1, 2, 3])]))
    assert rows("SELECT count(*) FROM (VALUES (900), (901)) AS t(pid), continue_playlist(pid, 500)") == [(1000,)]


def test_the_functions_combine_into_the_paper_method(built):
    combined = rows("FROM ranked_tracks(album_boost(tail_boost(gap_boost(ensemble(seeds(5))))), 500)", built)
    assert combined == rows("FROM continue_playlist(5, 500)", built)


def test_arguments_can_differ_from_row_to_row(built):
    cases = [("cf_track", 3), ("title_tokens", 1), ("cf_track", 2)]
    call = "top_tracks(candidates(seeds(5), {}), {}).track_ids"
    together = rows(f"SELECT {call.format('model', 'n')} FROM (VALUES {str(cases)[1:-1]}) AS t(model, n)", built)
    assert together == [rows(f"SELECT {call.format(repr(model), n)}", built)[0] for model, n in cases]


def test_neighbors_covers_stored_and_rare_tracks_as_knn_does(built):
    [(common, rare)] = rows(
        "SELECT arg_max(track_id, playlists), arg_max(track_id, track_uri) FILTER (playlists = 1)"
        " FROM track_popularity",
        built,
    )
    for track_id in (common, rare):
        listed = f"SELECT neighbor_id, similarity FROM neighbors WHERE model = 'cf_track' AND track_id = {track_id}"
        direct = rows(f"SELECT unnest(knn('cf_track', {track_id}, 4), recursive := true)", built)
        assert len(direct) == 4
        assert rows(f"{listed} ORDER BY rank LIMIT 4", built) == direct


def test_second_connections_and_cursors_compute(built):
    first, second = recdb.connect(built), recdb.connect(built)
    assert isinstance(first, duckdb.DuckDBPyConnection)
    statement = "SELECT count(*) FROM playlists, continue_playlist(pid, 600) WHERE pid = 0"
    assert first.cursor().execute(statement).fetchall() == [(600,)]
    first.close()
    assert second.execute(statement).fetchall() == [(600,)]
    second.close()


def test_a_cursor_that_outlives_its_connection_raises(built):
    cursor = recdb.connect(built).cursor()
    gc.collect()
    with cursor, pytest.raises(duckdb.Error, match="connection is gone"):
        cursor.execute("FROM continue_playlist(0, 600)").fetchall()


@pytest.mark.parametrize("folder", ["it's here", "year=2017 [copy]"])
def test_the_database_and_its_models_move_together(built, folder):
    shutil.copytree(built.parent, folder)
    moved = Path(folder) / built.name
    for statement in ("FROM continue_playlist(0, 600)", "FROM neighbors WHERE track_id = 0 ORDER BY ALL"):
        assert rows(statement, moved) == rows(statement, built)
    recdb.build(moved, method="cf_track")
    assert len(rows("FROM continue_playlist(0, 500)", moved)) == 500


def test_users_tables_are_kept(db):
    with recdb.connect(read_only=False) as connection:
        connection.execute("CREATE TABLE mine AS FROM continue_playlist(0, 600)")
    recdb.build(method="popularity")
    with duckdb.connect(db) as stock:
        assert stock.execute("SELECT count(*) FROM mine").fetchall() == [(600,)]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("FROM continue_playlist(777777, 5)", "No playlist has pid 777777"),
        ("FROM continue_playlist(0, -1)", "whole number"),
        ("SELECT seeds(777777)", "No playlist has pid 777777"),
        ("SELECT candidates(seeds(0), 'best')", "no model 'best'"),
        ("SELECT knn('cf_track', -5, 3)", "no track_id -5"),
        ("SELECT knn('cf_track', 0, 0)", "at least 1"),
    ],
)
def test_errors_say_what_is_wrong(built, statement, message):
    with pytest.raises(duckdb.Error, match=message):
        rows(statement, built)


def test_before_a_load_or_a_build(mpd):
    with pytest.raises(recdb.RecdbError, match="recdb load"):
        recdb.connect()
    assert not Path("recdb.duckdb").exists()
    recdb.load(mpd)
    with pytest.raises(duckdb.Error, match="recdb build"):
        rows("FROM continue_playlist(0, 5)")


def test_users_own_names_and_broken_views_get_in_nobodys_way(db):
    with recdb.connect(read_only=False) as connection:
        connection.execute("CREATE VIEW mine AS FROM ranked_tracks(ensemble(seeds(0)), 3)")
        connection.execute("CREATE TABLE t AS SELECT 1; CREATE VIEW broken AS FROM t; DROP TABLE t")
        connection.cursor().execute("CREATE TABLE recdb.neighbors AS SELECT 7")
    assert rows("FROM neighbors") == [(7,)]
    assert len(rows("FROM mine")) == 3
    assert (
        len(rows("USE recdb; WITH tracks AS (SELECT 1), playlists AS (SELECT 1) FROM continue_playlist(0, 600)")) == 600
    )
