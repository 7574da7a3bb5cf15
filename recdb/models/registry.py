"""The models by name."""

from recdb.errors import RecdbError
from recdb.models import playlist_features, track_factors
from recdb.models.base import Model, Popularity
from recdb.models.custom import CustomModel
from recdb.models.playlist_knn import PlaylistKnn
from recdb.models.track_knn import TrackKnn

TRACK_MODELS = {
    model.name: model
    for model in (
        TrackKnn("top_track", track_factors.playlists_of_track),
        TrackKnn("top_album", track_factors.playlists_of_album),
        TrackKnn("cf_track", track_factors.shared_playlists),
        TrackKnn("cbf_track_artist", track_factors.shared_artist),
        TrackKnn("cbf_track_album", track_factors.shared_album),
        TrackKnn("cbf_track_album_artist", track_factors.shared_album_and_artist),
        TrackKnn("rp3beta", track_factors.random_walk, root=0.5),
        TrackKnn("layered_cf", track_factors.shared_layers),
        TrackKnn("layered_cbf", track_factors.shared_artist_layers),
    )
}
PLAYLIST_MODELS = {
    "cf_playlist": PlaylistKnn(playlist_features.tracks),
    "cbf_playlist_artist": PlaylistKnn(playlist_features.artists, bm25=True),
    "cbf_playlist_album": PlaylistKnn(playlist_features.albums, bm25=True),
    "cbf_playlist_album_artist": PlaylistKnn(playlist_features.albums_and_artists, bm25=True),
    "title_tokens": PlaylistKnn(playlist_features.title_tokens),
    "title_exact": PlaylistKnn(playlist_features.exact_title),
}
BUILT_IN: dict[str, Model] = {**TRACK_MODELS, **PLAYLIST_MODELS, "popularity": Popularity()}
# recdb.register_model adds to these, for this process.
MODELS = dict(BUILT_IN)


def custom_models() -> dict[str, CustomModel]:
    return {name: model for name, model in sorted(MODELS.items()) if isinstance(model, CustomModel)}


def model_named(name: str) -> Model:
    if name not in MODELS:
        raise RecdbError(f"There is no model {name!r}. The models are {', '.join(MODELS)}.")
    return MODELS[name]
