"""What the embedding models learn from, read from the loaded tables."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection
from scipy.sparse import csr_array, hstack

from recdb.errors import RecdbError
from recdb.ext.sparse import lengths, normalized, per_entry, where, with_values
from recdb.store.sql_files import sql
from recdb.store.vectors import matrix_of

# The length of each kind's part of a track's input, before the whole is scaled to 1.
KINDS = {"artist": 1.0, "genre": 1.0, "features": 0.5, "audio": 1.0}


@dataclass(frozen=True)
class Dataset:
    """Each matrix has a row per track, in order of URI. `known` counts the tracks that have each kind of input."""

    track_ids: np.ndarray
    artists: np.ndarray
    inputs: csr_array
    known: dict[str, int]
    playlists: csr_array
    pids: np.ndarray
    tags: csr_array
    tag_names: list[str]

    @property
    def plays(self) -> np.ndarray:
        return lengths(self.playlists)

    def without_tracks(self, tracks: np.ndarray) -> "Dataset":
        """The tracks keep their inputs, and lose their playlists and tags."""
        kept = np.ones(len(self.track_ids), bool)
        kept[tracks] = False
        playlists, tags = (where(labels, per_entry(labels, kept)) for labels in (self.playlists, self.tags))
        return replace(self, playlists=playlists, tags=tags)

    def without_playlists(self, columns: np.ndarray) -> "Dataset":
        kept = np.setdiff1d(np.arange(len(self.pids)), columns)
        return replace(self, playlists=self.playlists[:, kept], pids=self.pids[kept])


def read_dataset(connection: DuckDBPyConnection, curated: bool = False, followers: int | None = None) -> Dataset:
    pids = connection.execute(sql("embed/playlists"), {"curated": curated, "followers": followers}).fetchnumpy()["pid"]
    if len(pids) < 2:
        remedy = "Lower --min-followers, or run `recdb crawl playlists`." if curated else "Add some with `recdb load`."
        raise RecdbError(
            f"Embedding takes two or more {'curated ' * curated}playlists, and there are {len(pids)}. {remedy}"
        )
    query = "SELECT track_id, coalesce(artist_id, -1 - track_id) AS artist FROM tracks ORDER BY track_uri"
    tracks = connection.execute(query).fetchnumpy()
    count = len(tracks["track_id"])
    rows = np.zeros(tracks["track_id"].max() + 1, np.int32)
    rows[tracks["track_id"]] = np.arange(count)

    def marks(track_ids: pa.ChunkedArray, keys: pa.ChunkedArray, columns: pa.Array) -> csr_array:
        places = rows[track_ids.to_numpy()], pc.index_in(keys, columns).to_numpy()
        matrix = csr_array((np.ones(len(keys), bool), places), (count, len(columns)))
        return with_values(matrix, matrix.data)

    def named(table: pa.Table) -> tuple[csr_array, list[str]]:
        names = pc.unique(table["name"]).sort()
        return marks(table["track_id"], table["name"], names), names.to_pylist()

    given = connection.sql(sql("embed/inputs")).to_arrow_table()
    parts = {kind: named(given.filter(pc.field("kind") == kind))[0] for kind in KINDS}
    if len(audio := connection.sql("SELECT track_id, vector FROM audio_vectors").to_arrow_table()):
        owners = csr_array(
            (np.ones(len(audio)), (rows[audio["track_id"].to_numpy()], np.arange(len(audio)))), (count, len(audio))
        )
        parts["audio"] = owners @ csr_array(matrix_of(audio["vector"]))
    inputs = hstack([normalized(part, 2) * KINDS[kind] for kind, part in parts.items()], format="csr")
    known = {kind: int(np.count_nonzero(lengths(part))) for kind, part in parts.items()}
    tags = named(connection.sql("SELECT track_id, tag AS name FROM track_tags").to_arrow_table())

    connection.register("chosen_playlists", pa.table({"pid": pids}))
    entries = connection.sql(
        "SELECT track_id, pid FROM playlist_tracks SEMI JOIN chosen_playlists USING (pid)"
    ).to_arrow_table()
    playlists = marks(entries["track_id"], entries["pid"], pa.array(pids))
    return Dataset(tracks["track_id"], tracks["artist"], normalized(inputs, 2), known, playlists, pids, *tags)
