"""The tracks as the models number them."""

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from recdb.ext.sparse import one_per_row, transposed_pattern


class Catalogue:
    """Tracks are numbered from the most played, so that the kernel's ties go to the more popular one.

    The `played` tracks that training playlists hold come first. The others can be seeds but are never recommended.
    No number depends on the order in which files were loaded.
    """

    def __init__(self, tracks: pa.Table) -> None:
        self.table = tracks
        self.size = len(tracks)
        self.track_ids = tracks["track_id"].to_numpy()
        self.popularity = tracks["playlists"].to_numpy().astype(np.float32)
        self.played = int(np.count_nonzero(self.popularity))
        self.artists = self._groups(tracks["artist_id"])
        self.albums = self._groups(tracks["album_id"])
        self._numbers = np.full(self.track_ids.max(initial=-1) + 2, -1, np.int32)
        self._numbers[self.track_ids] = np.arange(self.size)

    def numbers(self, track_ids: np.ndarray) -> np.ndarray:
        """Each track id's number, or -1 for a track that these models do not know."""
        return self._numbers[np.clip(track_ids, -1, len(self._numbers) - 1)]

    def played_members(self, groups: np.ndarray) -> csr_array:
        """For `artists` or `albums`, each one's played tracks."""
        played = np.where(np.arange(self.size) < self.played, groups, -1)
        return transposed_pattern(one_per_row(played, group_count(groups)))

    def recounted(self, popularity: np.ndarray) -> "Catalogue":
        """The same tracks, numbered for another count of plays. The order keeps no trace of the old counts."""
        table = self.table.drop_columns("playlists").append_column("playlists", pa.array(popularity))
        return Catalogue(table.take(np.lexsort((table["uri_rank"].to_numpy(), -popularity))))

    def _groups(self, ids: pa.ChunkedArray) -> np.ndarray:
        """Each track's artist or album, numbered by first appearance; -1 if it has none with a played track."""
        groups = ids.combine_chunks().dictionary_encode().indices.fill_null(-1).to_numpy()
        return np.where(groups <= groups[: self.played].max(initial=-1), groups, -1)


def group_count(groups: np.ndarray) -> int:
    """The columns of a matrix by artist or album. The last is spare: no track has it, so -1 can stand for it."""
    return int(groups.max(initial=-1)) + 2


def alone_if_missing(groups: np.ndarray) -> np.ndarray:
    """Tracks with no artist, or no album, do not all share one: each gets a number of its own."""
    return np.where(groups >= 0, groups, group_count(groups) + np.arange(len(groups)))
