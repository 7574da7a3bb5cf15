"""Decoded objects as an Arrow table."""

import sys
from operator import attrgetter

import pyarrow as pa

from recdb.ext._columns import text_buffers


def table_of(rows: list, schema: pa.Schema) -> pa.Table:
    """A column for each of the schema's fields, from the attribute of that name."""
    return pa.table([_column(rows, field) for field in schema], schema=schema)


def _column(rows: list, field: pa.Field) -> pa.Array:
    if field.type != pa.string():
        return pa.array(list(map(attrgetter(field.name), rows)), field.type)
    # Python looks an attribute up fastest by an interned name.
    buffers = text_buffers(rows, sys.intern(field.name))
    return pa.Array.from_buffers(field.type, len(rows), list(map(pa.py_buffer, buffers)))
