"""The statements in the sql/ folder."""

from functools import cache
from importlib.resources import files


@cache
def sql(name: str) -> str:
    """The text of sql/NAME.sql."""
    return (files("recdb") / "sql" / f"{name}.sql").read_text(encoding="utf-8")
