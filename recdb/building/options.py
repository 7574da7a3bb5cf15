"""A build's options, which stand until others are given."""

from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection

from recdb.errors import RecdbError
from recdb.ranking.methods import DEFAULT_METHOD, check_method
from recdb.store.builds import read_options, track_of, write_options
from recdb.store.database import LOCK_WAIT_SECONDS, open_database

# The groups of playlists whose lists each choice stores, in the order in which they are ranked.
STORED_GROUPS = {"all": ("challenge", "training", "other"), "challenge": ("challenge",), "none": ()}
TRACKS = ("auto", "main", "creative")


@dataclass(frozen=True)
class BuildOptions:
    method: str = DEFAULT_METHOD
    store: str = "all"
    track: str = "auto"

    def __post_init__(self) -> None:
        if self.store not in STORED_GROUPS:
            raise RecdbError(f"--store takes {', '.join(STORED_GROUPS)}, not {self.store!r}.")
        if self.track not in TRACKS:
            raise RecdbError(f"--track takes {', '.join(TRACKS)}, not {self.track!r}.")


def given_options(method: str | None, store: str | None, track: str | None = None) -> dict[str, str]:
    """The options that are not None, checked."""
    given = {
        name: value for name, value in (("method", method), ("store", store), ("track", track)) if value is not None
    }
    check_method(BuildOptions(**given).method)
    return given


def standing_options(connection: DuckDBPyConnection) -> BuildOptions:
    return BuildOptions(**read_options(connection))


def choose_track(connection: DuckDBPyConnection, track: str | None = None) -> None:
    """Make this connection's views show what the given track may read, or else the standing one."""
    chosen = BuildOptions(track=track) if track else standing_options(connection)
    connection.execute("SET VARIABLE recdb_track = ?", [chosen.track])


def is_creative(connection: DuckDBPyConnection) -> bool:
    """Whether the chosen track has the creative models. Only outside data puts a submission in the creative track."""
    [(track,)] = connection.execute("SELECT getvariable('recdb_track')").fetchall()
    return "creative" in (track, track_of(connection))


def keep_options(path: Path, given: dict[str, str], patience: float = LOCK_WAIT_SECONDS) -> None:
    """Make the given options the standing ones. The file is opened for writing only if they are news."""
    with open_database(path) as connection:
        if given.items() <= read_options(connection).items():
            return
    with open_database(path, "write", patience=patience) as connection:
        write_options(connection, given)
