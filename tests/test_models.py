"""Every model and boost, through SQL, against the papers' formulas on dense arrays."""

from pathlib import Path

import numpy as np
import pytest
from support import playlist, query, uri, write

import recdb
from recdb.challenge import nearest_categories
from recdb.models.parameters import Parameters
from recdb.models.registry import MODELS

TRACKS, PLAYLISTS = 40, 60
RANDOM = np.random.default_rng(3)
TRAINING = [RANDOM.choice(TRACKS, RANDOM.integers(3, 9), replace=False).tolist() for _ in range(PLAYLISTS)]
TITLES = [("rock", "Rock", "jazz rock", "jazz", "pop")[pid % 5] for pid in range(PLAYLISTS)]
SEEDS, CATEGORY = [3, 17, 28, 21, 22], 3
ORDERED, SCATTERED = list(range(0, 20, 2)), list(range(0, 36, 2))
PARAMETERS = Parameters.defaults(PLAYLISTS)

R = np.array([np.isin(np.arange(TRACKS), tracks) for tracks in TRAINING], float)
ALBUMS, ARTISTS = (np.eye(TRACKS // size)[np.arange(TRACKS) // size].T for size in (5, 10))
Q = np.isin(np.arange(TRACKS), SEEDS).astype(float)


def bm25(collection, documents=None):
    documents = collection if documents is None else documents
    idf = np.maximum(np.log(len(collection) / (1 + (collection > 0).sum(axis=0))), 0.05)
    lengths = documents.sum(axis=-1, keepdims=True) / collection.sum(axis=1).mean()
    return idf * documents * 2.2 / (documents + 1.2 * (0.25 + 0.75 * lengths))


def both_ways(*layers):
    contexts = np.vstack(layers)
    return without_self(bm25(contexts.T) @ bm25(contexts))


def without_self(similarity):
    return similarity * (1 - np.eye(TRACKS))


def pairs(groups):
    contexts = (R[:, None] * groups).reshape(-1, TRACKS)
    return contexts[contexts.any(axis=1)]


def counted(groups):
    return bm25(R @ groups.T), bm25(R @ groups.T, Q @ groups.T)


TRACK_SIMILARITIES = {
    "top_track": without_self(R.T @ R),
    "top_album": without_self(ALBUMS.T @ (ALBUMS @ R.T > 0) @ R),
    "cf_track": both_ways(R),
    "cbf_track_artist": both_ways(ARTISTS),
    "cbf_track_album": both_ways(ALBUMS),
    "cbf_track_album_artist": both_ways(1.1 * ALBUMS, 0.65 * ARTISTS),
    "layered_cf": both_ways(pairs(ALBUMS), pairs(ARTISTS), ALBUMS, ARTISTS, R, R, R, R),
    "rp3beta": without_self(
        np.sqrt((R / R.sum(axis=0)).T @ (R / R.sum(axis=1)[:, None])) / (R.sum(axis=0) ** 0.5 + 250)
    ),
}
PLAYLIST_FEATURES = {
    "cf_playlist": (R, Q),
    "cbf_playlist_artist": counted(ARTISTS),
    "cbf_playlist_album": counted(ALBUMS),
    "cbf_playlist_album_artist": counted(np.vstack([ALBUMS, ARTISTS])),
    "title_tokens": (
        np.array([[word in title.lower() for word in ("rock", "jazz", "pop")] for title in TITLES], float),
        np.array([1, 0, 0]),
    ),
    "title_exact": (np.array([[title.lower() == "rock"] for title in TITLES], float), np.ones(1)),
}


def expected_scores(model):
    settings = PARAMETERS.of(model, CATEGORY)
    if model in TRACK_SIMILARITIES:
        assert settings["k"] >= TRACKS or "cbf" in model
        scores = Q @ TRACK_SIMILARITIES[model] ** settings["power"]
    elif model in PLAYLIST_FEATURES:
        assert settings["k"] >= PLAYLISTS
        others, own = PLAYLIST_FEATURES[model]
        overlap = others @ own
        missing, extra = own @ own - overlap, (others**2).sum(axis=1) - overlap
        divisor = settings["alpha"] * missing + settings["beta"] * extra + overlap + settings["shrink"]
        scores = (overlap / divisor) ** settings["power"] @ R
    else:
        scores = R.sum(axis=0)
    return scores * (1 - Q)


@pytest.fixture(scope="module")
def connection(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    write(folder / "mpd.slice.0-59.json", list(map(playlist, range(PLAYLISTS), TRAINING, TITLES)))
    gapped = np.cumsum(np.arange(len(SCATTERED)) % 4 + 1).tolist()
    queries = [query(100, SEEDS, "ROCK"), query(101, ORDERED, "x"), query(102, SCATTERED, "x", gapped), query(103, [])]
    write(folder / "challenge_set.json", queries)
    recdb.load(folder, folder / "db.duckdb")
    recdb.build(folder / "db.duckdb", method="paper")
    with recdb.connect(folder / "db.duckdb") as opened:
        yield opened


def scores_of(connection, ranking):
    [(track_ids, scores)] = connection.execute(f"SELECT r.track_ids, r.scores FROM (SELECT {ranking} AS r)").fetchall()
    assert scores == sorted(scores, reverse=True)
    numbers = dict(connection.execute("SELECT track_id, track_uri[15:]::INTEGER FROM tracks").fetchall())
    dense = np.zeros(TRACKS)
    dense[[numbers[track_id] for track_id in track_ids]] = scores
    return dense


@pytest.mark.parametrize("model", [*TRACK_SIMILARITIES, *PLAYLIST_FEATURES, "popularity"])
def test_model_matches_its_formula(connection, model):
    expected = expected_scores(model)
    assert expected.any()
    np.testing.assert_allclose(scores_of(connection, f"candidates(seeds(100), '{model}')"), expected, rtol=1e-4)


def test_ensemble_is_the_weighted_sum(connection):
    [(cluster,)] = connection.execute("SELECT cluster FROM artist_heterogeneity WHERE pid = 100").fetchall()
    weights = {model: PARAMETERS.weights(model, CATEGORY)[cluster] for model in MODELS}
    expected = sum(
        weight * expected_scores(model) / expected_scores(model).max() for model, weight in weights.items() if weight
    )
    np.testing.assert_allclose(scores_of(connection, "ensemble(seeds(100))"), expected, rtol=1e-4)


def test_gap_boost(connection):
    settings, before = PARAMETERS.of("gap_boost", 8), scores_of(connection, "ensemble(seeds(102))")
    similar = TRACK_SIMILARITIES["cf_track"] / TRACK_SIMILARITIES["cf_track"].sum(axis=1, keepdims=True)
    distances = np.arange(1, len(SCATTERED)) % 4 + 1.0
    bonus = distances ** -settings["distance_power"] @ (similar[SCATTERED[:-1]] * similar[SCATTERED[1:]])
    expected = before / before.sum() + settings["weight"] * bonus * (before > 0)
    np.testing.assert_allclose(scores_of(connection, "gap_boost(ensemble(seeds(102)))"), expected, rtol=1e-4)


def test_tail_boost(connection):
    settings, before = PARAMETERS.of("tail_boost", 5), scores_of(connection, "ensemble(seeds(101))")
    similar = TRACK_SIMILARITIES["cf_track"] / np.linalg.norm(TRACK_SIMILARITIES["cf_track"], axis=1, keepdims=True)
    back = np.arange(min(int(settings["seeds"]), len(ORDERED)))
    bonus = (np.log(len(ORDERED) - back) * settings["discount"] ** back) @ similar[np.array(ORDERED)[-1 - back]]
    bonus[ORDERED] = 0
    expected = before / np.linalg.norm(before) + settings["weight"] * bonus
    np.testing.assert_allclose(scores_of(connection, "tail_boost(ensemble(seeds(101)))"), expected, rtol=1e-4)


def test_album_boost_lifts_the_rest_of_the_last_seeds_album(connection):
    settings, before = PARAMETERS.of("album_boost", CATEGORY), scores_of(connection, "ensemble(seeds(100))")
    lifted = sorted([20, 23, 24], key=lambda track: -R[:, track].sum())[: int(settings["tracks"])]
    expected = before / before.sum() + settings["weight"] * np.isin(np.arange(TRACKS), lifted)
    np.testing.assert_allclose(scores_of(connection, "album_boost(ensemble(seeds(100)))"), expected, rtol=1e-4)


def test_a_boost_leaves_other_categories_alone(connection):
    boosted = scores_of(connection, "gap_boost(ensemble(seeds(100)))")
    np.testing.assert_array_equal(boosted, scores_of(connection, "ensemble(seeds(100))"))


def test_a_playlist_is_not_its_own_neighbour(connection):
    nearest = connection.execute("SELECT pid, knn('cf_playlist', pid, 100) FROM playlists WHERE pid < 60").fetchall()
    for pid, neighbors in nearest:
        assert {neighbor["id"] for neighbor in neighbors} == set(np.flatnonzero(R @ R[pid])) - {pid}


def test_neighbors_view_has_the_similarities(connection):
    found = connection.execute(
        "SELECT neighbor_uri[15:]::INTEGER, similarity FROM neighbors "
        "WHERE model = 'cf_track' AND track_uri = ? ORDER BY rank",
        [uri(3)],
    ).fetchall()
    expected = TRACK_SIMILARITIES["cf_track"][3]
    np.testing.assert_allclose(
        [similarity for _, similarity in found], np.sort(expected[expected > 0])[::-1], rtol=1e-4
    )
    np.testing.assert_allclose(
        [similarity for _, similarity in found], expected[[track for track, _ in found]], rtol=1e-4
    )


def test_a_list_is_short_only_when_the_catalogue_is(connection):
    lengths = connection.execute(
        "SELECT pid, count(*) FROM playlists, continue_playlist(pid, 500) GROUP BY pid"
    ).fetchall()
    seeds = dict(enumerate(TRAINING)) | {100: SEEDS, 101: ORDERED, 102: SCATTERED, 103: []}
    assert dict(lengths) == {pid: TRACKS - len(tracks) for pid, tracks in seeds.items()}


@pytest.mark.parametrize(
    ("titled", "seeds", "span", "category"),
    [
        (True, 0, 0, 1),
        (False, 1, 1, 2),
        (True, 5, 5, 3),
        (False, 4, 40, 4),
        (True, 12, 12, 5),
        (False, 10, 10, 6),
        (True, 30, 32, 7),
        (True, 25, 101, 8),
        (False, 4000, 4000, 9),
        (True, 100, 150, 10),
    ],
)
def test_nearest_category(titled, seeds, span, category):
    assert nearest_categories(np.array([titled]), np.array([seeds]), np.array([span])).tolist() == [category]


def test_the_layered_models_match_their_formulas():
    """With two features for half of the tracks. Durations are all equal, so the URIs' order layers them."""
    recdb.load(write("a.json", list(map(playlist, range(PLAYLISTS), TRAINING, TITLES))))
    recdb.load(write("challenge_set.json", [query(100, SEEDS, "ROCK")]))
    lines = [f"{uri(track)},{track * 7 % 20 / 20},{60 + track * 3 % 20}" for track in range(0, TRACKS, 2)]
    Path("features.csv").write_text("\n".join(["id,energy,tempo", *lines]))
    recdb.import_features("features.csv")
    recdb.build(method="popularity", store="none")
    with recdb.connect() as opened:
        measured = "SELECT feature, track_uri[15:]::INTEGER, layer FROM feature_layers WHERE NOT is_filled"
        layers = {feature: np.zeros((4, TRACKS)) for feature in ("energy", "tempo", "popularity", "duration")}
        for feature, track, layer in opened.execute(measured).fetchall():
            layers[feature][layer - 1, track] = 1
        contexts = (ARTISTS[:, None] * np.vstack(list(layers.values()))).reshape(-1, TRACKS)
        agreement = 11 / 4 + sum(one.T @ one - np.outer(one.sum(0), one.sum(0)) / 4 for one in layers.values())
        stacked = np.vstack([pairs(ALBUMS), pairs(ARTISTS), ALBUMS, ARTISTS, R, R, R, R])
        playlists = without_self(bm25(stacked.T)[:, -4 * PLAYLISTS :] @ bm25(stacked)[-4 * PLAYLISTS :])
        similarities = {
            "layered_cbf": both_ways(contexts[contexts.any(axis=1)]),
            "layered_cf": TRACK_SIMILARITIES["layered_cf"] + playlists * (agreement / (11 / 4) - 1),
        }
        for model, similarity in similarities.items():
            expected = Q @ similarity.clip(0) ** PARAMETERS.of(model, CATEGORY)["power"] * (1 - Q)
            np.testing.assert_allclose(scores_of(opened, f"candidates(seeds(100), '{model}')"), expected, rtol=1e-4)
