"""`recdb import-genres`."""

import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from recdb.imports import values
from recdb.imports.importer import Importer, ImportReport, Loaded, Note
from recdb.imports.tables import Layout
from recdb.machine import Resources
from recdb.progress import SILENT, Progress
from recdb.store.database import PathLike
from recdb.store.sql_files import sql

IDS = tuple("artisturi artisturis artistid principalartistid spotifyuri spotifyid uri id artisturl url link".split())
NAMES = ("artistname", "principalartistname", "artist", "name")
GENRE_COLUMNS = ("artistgenres", "genres", "genre")
LAYOUT = Layout("genres", IDS + NAMES, GENRE_COLUMNS, (), ("artist",), "artist_uri and genres")
# A list as Python or JSON writes it has its items in quotes. Other lists have only separators.
QUOTED, SEPARATOR = re.compile(r""""([^"]*)"|'([^']*)'"""), re.compile(r"[,;|]")
LONGEST_GENRE = 100


def import_genres(
    paths: PathLike | Iterable[PathLike],
    db: PathLike | None = None,
    *,
    threads: int | None = None,
    memory_limit: str | None = None,
    progress: Progress = SILENT,
) -> ImportReport:
    """Add artists' genres from files or folders. They replace what earlier imports gave for those artists."""
    return GENRES.run(paths, db, Resources.of(threads, memory_limit), progress)


def clean_genres(table: pa.Table, loaded: Loaded, note: Note) -> pa.Table:
    def first(names: tuple[str, ...]) -> pa.Array:
        found = [table[name] for name in names if name in table.column_names]
        return pc.utf8_trim_whitespace(values.text(found[0])) if found else pa.nulls(len(table), pa.string())

    uris, names, cells = (
        values.uris(table, IDS, "artist", loaded),
        first(NAMES),
        first(GENRE_COLUMNS).dictionary_encode(),
    )
    lists = pa.array(map(_genres, cells.dictionary.to_pylist()), pa.list_(pa.string())).take(cells.indices)
    rows = pa.table({"artist_uri": uris, "artist_name": pc.if_else(pc.equal(names, ""), None, names)})
    rows = rows.take(lists.value_parent_indices()).append_column("genre", lists.flatten())
    named = rows.filter(pc.or_(rows["artist_uri"].is_valid(), rows["artist_name"].is_valid()))
    if len(named) < len(rows):
        note(f"skipped {len(rows) - len(named):,} of its genres for having no artist's id, URI, link or name.")
    return named


def _genres(cell: str) -> list[str]:
    items = ["".join(item) for item in QUOTED.findall(cell)] if re.match(r"""\[\s*['"]""", cell) else None
    genres = (" ".join(item.lower().split()) for item in items or SEPARATOR.split(cell.strip("[]{}")))
    return [genre for genre in genres if genre not in values.BLANKS and len(genre) <= LONGEST_GENRE]


def store_genres(connection: DuckDBPyConnection, rows: pa.Table) -> int:
    """Call it within a transaction."""
    connection.register("incoming_genres", rows.unify_dictionaries())
    connection.execute(sql("import/add_genres"))
    return len(pc.unique(pc.coalesce(rows["artist_uri"], pc.utf8_lower(rows["artist_name"]))))


GENRES = Importer(LAYOUT, "SELECT artist_uri FROM artists", "import/with_genres", clean_genres, store_genres)
