"""What the re-ranker of a creative build knows of how tracks sound."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recdb.ext.sparse import in_parts, normalized, with_values
from recdb.models.corpus import Corpus
from recdb.models.layers import FEATURES
from recdb.models.matrices import storable

SPREAD = 3**0.5  # ranks from -SPREAD to SPREAD have a variance of 1
# A mean over few tracks is drawn toward the catalogue's, as if it had this many more typical ones.
PRIOR_TRACKS = 1.0


@dataclass(frozen=True)
class Sounds:
    """A column per feature, as a standardised rank; 0 where `known` is 0. `playlists` has each one's mean."""

    values: np.ndarray
    known: np.ndarray
    playlists: np.ndarray


@storable
def sounds(corpus: Corpus) -> Sounds:
    catalogue, table = corpus.catalogue, corpus.catalogue.descriptions.sounds
    assert table is not None
    values = np.full((catalogue.size, len(FEATURES)), np.nan, np.float32)
    numbers = catalogue.numbers(table["track_id"].to_numpy())
    for column, feature in zip(values.T, FEATURES, strict=True):
        column[numbers] = table[feature].to_numpy()
        measured, played = ~np.isnan(column), column[: catalogue.played]
        ordered = np.sort(played[~np.isnan(played)])
        ranks = sum(np.searchsorted(ordered, column[measured], side) for side in ("left", "right"))
        column[measured] = SPREAD * (ranks / len(ordered) - 1) if len(ordered) else np.nan
    known = ~np.isnan(values)
    values[~known] = 0
    weights = known.astype(np.float32)
    tracks = (with_values(part, np.ones(part.nnz)) for part in in_parts(corpus.playlists.places))
    playlists = np.vstack([part @ values / (part @ weights + PRIOR_TRACKS) for part in tracks])
    return Sounds(values, known, playlists)


def sound_columns(
    found: Sounds, candidates: csr_array, seeds: csr_array, recent: csr_array, neighbors: list[csr_array]
) -> Iterator[np.ndarray]:
    """How far each candidate is from the seeds, the latest seeds and other playlists."""
    values, known = found.values[candidates.indices], found.known[candidates.indices].astype(np.float32)
    own, own_known = found.values[seeds.indices], found.known[seeds.indices].astype(np.float32)

    def sums(weights: csr_array, per_seed: np.ndarray) -> np.ndarray:
        return csr_array((weights.data, np.arange(seeds.nnz), seeds.indptr), (seeds.shape[0], seeds.nnz)) @ per_seed

    def each(per_query: np.ndarray) -> np.ndarray:
        return np.repeat(per_query, np.diff(candidates.indptr), axis=0)

    counts = sums(seeds, own_known) + PRIOR_TRACKS
    means = sums(seeds, own) / counts
    variances = (sums(seeds, own**2) + 2 * PRIOR_TRACKS) / (counts + PRIOR_TRACKS) - means**2 + 0.1
    # How much likelier the value is among these seeds than among all tracks; 0 for one that is not known.
    fits = known * (values**2 - (values - each(means)) ** 2 / each(variances) - each(np.log(variances))) / 2
    # Only sums: given a track's values one by one, the network learns tracks by heart.
    yield fits.sum(axis=1)
    yield values[:, FEATURES.index("popularity")]
    yield from known[:, [FEATURES.index("energy"), FEATURES.index("popularity")]].T
    latest = sums(recent, own) / (sums(recent, own_known) + PRIOR_TRACKS)
    for centre in (latest, *(normalized(weights, 1) @ found.playlists for weights in neighbors)):
        centres = each(centre)
        yield (values * centres - known * centres**2 / 2).sum(axis=1)
