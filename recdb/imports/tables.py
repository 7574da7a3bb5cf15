"""The wanted columns of a CSV, TSV, Parquet, JSON or SQLite file, whatever their order and spelling."""

import csv
import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from io import StringIO
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from recdb.errors import BadFileError
from recdb.ingest.sources import source_at

LARGEST_FILE = 2 * 2**30
HEAD, MOST_LINES_ABOVE_HEADER = 2**18, 50
SEPARATORS = ",\t;|"
NOT_SPACE = re.compile(r"\S")
ROWS_PER_FETCH = 100_000
ENDINGS = tuple(
    f".{ending}{zipped}"
    for ending in "csv tsv tab txt json jsonl ndjson parquet pq sqlite sqlite3 db".split()
    for zipped in ("", ".gz")
)


class WrongColumnsError(BadFileError):
    """A readable file that is about something else."""


@dataclass(frozen=True)
class Layout:
    """A file needs a column of `keys` and one of `values`. Names are in the form that `plain_name` gives."""

    subject: str
    keys: tuple[str, ...]
    values: tuple[str, ...]
    optional: tuple[str, ...]
    # In the API's JSON, objects of another type hold the wanted ones or describe something else.
    types: tuple[str, ...]
    example: str
    # Given all of a table's names, those that are about something else there.
    foreign: Callable[[set[str]], set[str]]

    def choose(self, names: Iterable[str]) -> dict[str, int]:
        """The place of each wanted column, or nothing if these are not the names of such a table."""
        found: dict[str, int] = {}
        plain = list(map(plain_name, names))
        wanted = {*self.keys, *self.values, *self.optional} - self.foreign(set(plain))
        for place, name in enumerate(plain):
            if name in wanted:
                found.setdefault(name, place)
        return found if found.keys() & self.keys and found.keys() & self.values else {}

    def refusal(self, file: str, names: Iterable[str]) -> WrongColumnsError:
        shown = ", ".join(repr(name[:30]) for name in islice(names, 8)) or "none"
        return WrongColumnsError(
            file, f"it holds no {self.subject} (its columns are {shown})", f"It needs columns such as {self.example}."
        )


@dataclass(frozen=True)
class Found:
    """Columns by their plain names, and the rows that were skipped since they have too few or too many fields."""

    table: pa.Table
    ragged: list[str] = field(default_factory=list)


def plain_name(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def read_tables(path: Path, layout: Layout) -> list[Found]:
    """The file's tables that fit the layout; only SQLite can have several. Its contents decide its format."""
    source = source_at(path)
    head = bytes(source.head(HEAD))
    try:
        if head.startswith(b"SQLite format 3\0"):
            return _sqlite(path, layout)
        if head.startswith(b"PK\3\4"):
            raise BadFileError(source.name, "it is a zip or a workbook", "Unpack it, or save the sheet as CSV.")
        data = source.read(LARGEST_FILE)
        if head.startswith(b"PAR1"):
            return [_parquet(source.name, data, layout)]
        encoding = json.detect_encoding(head)
        text = head.decode(encoding, "replace").strip()
        if not text:
            raise BadFileError(source.name, "it is empty")
        if re.match(r'\{\s*["}]|\[\s*([{\[\]]|null)', text):
            return [_json(source.name, str(data, encoding), layout)]
        return [_csv(source.name, data, head.decode(encoding, "replace"), encoding, layout)]
    except (pa.ArrowException, sqlite3.Error, json.JSONDecodeError, UnicodeError, RecursionError, OSError) as error:
        raise BadFileError(source.name, f"it is cut off or damaged ({str(error).splitlines()[0][:200]})") from None


def _csv(name: str, data: memoryview, head: str, encoding: str, layout: Layout) -> Found:
    lines = re.split(r"\r\n|\r|\n", head)[: MOST_LINES_ABOVE_HEADER + 1]
    headers = [(above, mark, _fields(line, mark)) for (above, line), mark in product(enumerate(lines), SEPARATORS)]
    above, separator, names = next((header for header in headers if layout.choose(header[2])), None) or max(
        headers[: len(SEPARATORS)], key=lambda header: len(header[2])
    )
    if not (chosen := layout.choose(names)):
        raise layout.refusal(name, names)
    columns = [str(place) for place in chosen.values()]
    ragged: list[str] = []

    def skip(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row.text)
        return "skip"

    def read(contents: memoryview | bytes, **options: Any) -> pa.Table:
        return pyarrow.csv.read_csv(
            pa.BufferReader(contents),
            pyarrow.csv.ReadOptions(skip_rows=above + 1, column_names=list(map(str, range(len(names))))),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, **options),
            pyarrow.csv.ConvertOptions(
                include_columns=columns,
                column_types=dict.fromkeys(columns, pa.binary()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        ).rename_columns(list(chosen))

    # A row for each line shows that no stray quote has swallowed any.
    with suppress(pa.ArrowInvalid):
        if len(table := read(data)) + above + 1 == np.count_nonzero(np.frombuffer(data[:-1], np.uint8) == 10) + 1:
            return Found(table)
    text = str(data, encoding, "replace")
    stray = _stray_quote(text, above, separator)
    if stray and separator != "\t":
        raise BadFileError(name, f"a quote that opens on line {stray} does not close its field", "Correct that line.")
    table = read(text.encode(), invalid_row_handler=skip, quote_char=False if stray else '"')
    return Found(table, [row for row in ragged if row.strip(f"{separator} \t")])


def _stray_quote(text: str, above: int, separator: str) -> int | None:
    """The line where one opens. Files with tabs are often written with no quoting at all."""
    rows, line = csv.reader(islice(StringIO(text, newline=""), above, None), delimiter=separator, strict=True), 0
    try:
        for _ in rows:
            line = rows.line_num
    except csv.Error:
        return above + line + 1
    return None


def _fields(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _parquet(name: str, data: memoryview, layout: Layout) -> Found:
    file = pq.ParquetFile(pa.BufferReader(data))
    names = file.schema_arrow.names
    if not (chosen := layout.choose(names)):
        raise layout.refusal(name, names)
    return Found(file.read([names[place] for place in chosen.values()]).rename_columns(list(chosen)))


def _sqlite(path: Path, layout: Layout) -> list[Found]:
    found, names = [], []
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as connection:
        connection.text_factory = bytes
        for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            source = _quoted(table.decode())
            names = [column[0] for column in connection.execute(f"SELECT * FROM {source} LIMIT 0").description]
            if chosen := layout.choose(names):
                # As text, since a column of SQLite can hold values of any type.
                columns = ", ".join(f"CAST({_quoted(names[place])} AS TEXT)" for place in chosen.values())
                found.append(Found(_fetched(connection.execute(f"SELECT {columns} FROM {source}"), chosen)))
    if not found:
        raise layout.refusal(str(path), names)
    return found


def _fetched(rows: sqlite3.Cursor, names: Iterable[str]) -> pa.Table:
    kind = pa.struct(dict.fromkeys(names, pa.binary()))
    parts = [pa.array(part, kind) for part in iter(lambda: rows.fetchmany(ROWS_PER_FETCH), [])]
    return pa.Table.from_struct_array(pa.chunked_array([pa.array([], kind), *parts]))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _json(name: str, text: str, layout: Layout) -> Found:
    # One document after another, by Python's own decoder, which takes the NaN that Python writes.
    documents, end = [], 0
    while start := NOT_SPACE.search(text, end):
        document, end = json.JSONDecoder().raw_decode(text, start.start())
        documents.append(document)
    if not (table := table_of_objects(documents, layout)):
        raise layout.refusal(name, next((document for document in documents if isinstance(document, dict)), {}))
    return Found(table)


def table_of_objects(document: Any, layout: Layout) -> pa.Table:
    """A row for each object, at any depth, that has the layout's keys."""
    known: dict[tuple[str, ...], dict[str, str]] = {}

    def wanted(keys: tuple[str, ...]) -> Mapping[str, str]:
        if keys not in known:
            known[keys] = {name: keys[place] for name, place in layout.choose(keys).items()}
        return known[keys]

    rows = list(_objects(document, wanted, layout.types))
    names = dict.fromkeys(name for chosen in known.values() for name in chosen) if rows else {}
    return pa.table({name: pa.array([row.get(name) for row in rows], pa.string()) for name in names})


def _objects(
    value: Any, wanted: Callable[[tuple[str, ...]], Mapping[str, str]], types: tuple[str, ...]
) -> Iterator[dict[str, str | None]]:
    if isinstance(value, dict) and value.get("type", types[0]) in types and (chosen := wanted(tuple(value))):
        yield {name: None if value[key] is None else str(value[key]) for name, key in chosen.items()}
        yield from _objects(value.get("audio_features"), wanted, types)
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _objects(inner, wanted, types)
