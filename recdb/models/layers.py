"""Tracks' layers, as the view feature_layers gives them, packed into one number a track."""

import numpy as np
from scipy.sparse import csr_array

from recdb.ext.sparse import binary, offsets
from recdb.models.catalogue import group_count
from recdb.models.corpus import Corpus
from recdb.models.matrices import storable

FEATURES = (
    "acousticness danceability energy instrumentalness liveness loudness speechiness tempo valence popularity duration"
).split()
LAYERS = 4
BITS = LAYERS * len(FEATURES)


@storable
def layer_codes(corpus: Corpus) -> np.ndarray:
    """Bit 4 f + l is set if feature f is in layer l, from 0, and bit 44 + f if that feature was measured at all."""
    catalogue, layers = corpus.catalogue, corpus.catalogue.descriptions.layers
    codes = np.zeros(catalogue.size, np.uint64)
    codes[catalogue.numbers(layers["track_id"].to_numpy())] = layers["layers"].to_numpy()
    if catalogue.descriptions.is_of_more_playlists and layers["is_counted"].to_numpy().any():
        # Counts that include hidden playlists would give their tracks away. Tracks are numbered by the new counts.
        cuts, first = np.ceil(np.arange(1, LAYERS) * catalogue.played / LAYERS), LAYERS * FEATURES.index("popularity")
        recounted = np.searchsorted(cuts, catalogue.played - 1 - np.arange(catalogue.size), side="right")
        codes = codes & ~np.uint64(15 << first) | np.uint64(1 << first) << recounted.astype(np.uint64)
    for feature in range(len(FEATURES)):
        codes |= (codes >> LAYERS * feature & 15 > 0).astype(np.uint64) << BITS + feature
    return codes


def layer_marks(codes: np.ndarray) -> csr_array:
    """A binary row per code, with a column per feature and layer."""
    bits = np.unpackbits(codes.astype("<u8").view(np.uint8).reshape(-1, 8), axis=1, count=BITS, bitorder="little")
    columns = np.broadcast_to(np.arange(BITS, dtype=np.int8), bits.shape)[bits.view(bool)]
    return binary(columns, offsets(np.bitwise_count(codes >> BITS)), BITS)


def artist_layers(corpus: Corpus) -> csr_array:
    """Each track's contexts of (artist, feature, layer), numbered among those that occur."""
    artists = corpus.catalogue.artists
    marks = layer_marks(np.where(artists >= 0, corpus.derived(layer_codes), 0))
    contexts = marks.indices + np.repeat(artists.astype(np.int64) * BITS, np.diff(marks.indptr))
    occurs = np.zeros(group_count(artists) * BITS, bool)
    occurs[contexts] = True
    return binary(np.cumsum(occurs, dtype=np.int32)[contexts] - 1, marks.indptr, int(occurs.sum()))
