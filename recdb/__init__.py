"""A playlist recommender that lives in a DuckDB file."""

from importlib import import_module
from typing import TYPE_CHECKING

from recdb.errors import RecdbError

if TYPE_CHECKING:
    from recdb.building.builder import build
    from recdb.building.status import info
    from recdb.connection import connect
    from recdb.export.submission import export_submission
    from recdb.ext.nearest import nearest_neighbors
    from recdb.ingest.loader import load

__all__ = ["RecdbError", "build", "connect", "export_submission", "info", "load", "nearest_neighbors"]

# Imported on first use, so that `recdb --help` waits for none of DuckDB, SciPy and Arrow.
_MODULES = {
    "build": "building.builder",
    "connect": "connection",
    "export_submission": "export.submission",
    "info": "building.status",
    "load": "ingest.loader",
    "nearest_neighbors": "ext.nearest",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'recdb' has no attribute {name!r}")
    return getattr(import_module(f"recdb.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
