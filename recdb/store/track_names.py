"""Finding loaded tracks by what people call them."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from recdb.spotify_ids import uris_of
from recdb.store.sql_files import sql

LONGEST_NAME = 500


def find_tracks(connection: DuckDBPyConnection, texts: list[str]) -> dict[str, int]:
    """The track_id of each text that is a loaded track's id, URI or link, or its "Artist - Title"."""
    uris = dict(zip(texts, uris_of(pa.array(texts, pa.string()), "track").to_pylist(), strict=True))
    query = "SELECT track_uri, track_id FROM tracks WHERE track_uri IN (SELECT unnest(?::VARCHAR[]))"
    by_uri = dict(connection.execute(query, [[*texts, *uris.values()]]).fetchall())
    found = {text: by_uri[key] for text in texts for key in (uris[text], text) if key in by_uri}
    if names := [text for text in texts if text not in found and len(text) <= LONGEST_NAME]:
        named = connection.execute(sql("embed/tracks_named"), {"texts": names}).fetchall()
        found |= {text: track_id for text, track_id, _ in named}
    return found
