"""The recdb command. Each command parses, calls the library and prints: results to stdout, progress to stderr."""

import re
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import recdb
from recdb.progress import StderrProgress

app = typer.Typer(
    help="A playlist recommender that lives in a DuckDB file. Start with `recdb demo`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
progress = StderrProgress()


class Store(StrEnum):
    all = "all"
    challenge = "challenge"
    none = "none"


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


class Dialect(StrEnum):
    recsys = "2018"
    aicrowd = "aicrowd"


Database = Annotated[Path, typer.Option("--db", envvar="RECDB_DB", metavar="FILE", help="The database.")]
Method = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Rank with `paper` (the default) or with one model, such as cf_track."),
]
Stored = Annotated[Store | None, typer.Option(case_sensitive=False, help="Whose lists to store; all by default.")]
Threads = Annotated[int | None, typer.Option(min=1, metavar="N", help="Threads to use; one per core by default.")]
DEFAULT_DATABASE = Path("recdb.duckdb")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"recdb {version('recdb')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


@app.command()
def demo(playlists: Annotated[int, typer.Option(min=1, metavar="N", help="How many to make up.")] = 2000) -> None:
    """Try recdb on made-up playlists, in demo.duckdb."""
    from recdb.demo import run_demo
    from recdb.shell import run_sql

    database = run_demo(playlists, progress)
    typer.echo("\nPlaylist 0 ends with:")
    ending = (
        "SELECT name AS playlist, pos, track_name, artist_name, album_name FROM playlists JOIN playlist_tracks USING "
        "(pid) JOIN tracks USING (track_id) JOIN artists USING (artist_id) JOIN albums USING (album_id) "
        "WHERE pid = 0 QUALIFY pos > max(pos) OVER () - 5 ORDER BY pos"
    )
    run_sql(ending, database, "table", sys.stdout)
    typer.echo("recdb continues it with:")
    run_sql("SELECT * EXCLUDE track_uri FROM continue_playlist(0, 10)", database, "table", sys.stdout)
    typer.echo(f'Next, try:\n  recdb sql --db {database} "SELECT * FROM continue_playlist(1, 20)"')
    typer.echo(f"  recdb export-submission --db {database} demo-submission.csv.gz")


@app.command()
def load(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Folders, slices, challenge sets or zips.")],
    db: Database = DEFAULT_DATABASE,
    then_build: Annotated[bool, typer.Option("--build/--no-build", help="Build after loading.")] = True,
    method: Method = None,
    store: Stored = None,
    threads: Threads = None,
) -> None:
    """Load playlists in the MPD's formats, then build.

    Example: recdb load mpd/
    """
    from recdb.building.options import given_options, keep_options

    given = given_options(method, store)
    report = recdb.load(paths, db, threads=threads, progress=progress)
    keep_options(db, given)
    known = f"; {report.known:,} were there already" if report.known else ""
    typer.echo(f"Loaded {_count(report.added, 'new playlist')} from {_count(report.files, 'file')} into {db}{known}.")
    if then_build and report.trainable:
        build(db, threads=threads)
    elif then_build:
        typer.echo("There is nothing to learn from yet, since challenge playlists are only queries. Load slices next.")


@app.command()
def build(
    db: Database = DEFAULT_DATABASE, method: Method = None, store: Stored = None, threads: Threads = None
) -> None:
    """Train the models and store each playlist's list.

    --method and --store stand until others are given. A stopped build goes on where it was.
    """
    report = recdb.build(db, method=method, store=store, threads=threads, progress=progress)
    summary = f"method {report.method}, trained on {_count(report.playlists, 'playlist')}, lists stored: {report.store}"
    typer.echo(f"Built {db}: {summary}." if report.changed else f"{db} is up to date: {summary}.")


@app.command()
def sql(
    statement: Annotated[str, typer.Argument(metavar="STATEMENT", help="SQL, or - to read it from standard input.")],
    db: Database = DEFAULT_DATABASE,
    output_format: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="How to print rows.")
    ] = Format.table,
) -> None:
    """Run SQL with recdb's functions registered.

    Example: recdb sql "SELECT * FROM continue_playlist(0, 10)"
    """
    from recdb.shell import run_sql

    run_sql(sys.stdin.read() if statement == "-" else statement, db, output_format, sys.stdout)


@app.command()
def info(db: Database = DEFAULT_DATABASE) -> None:
    """Show what is loaded, built and out of date."""
    state = recdb.info(db)
    lines = {
        "Database": str(state.path),
        "Playlists": f"{state.playlists:,} for training, {state.challenge_playlists:,} challenge",
        "Entries": f"{state.entries:,}",
        "Catalogue": f"{state.tracks:,} tracks, {state.albums:,} albums, {state.artists:,} artists",
    }
    if built := state.build:
        trained = _count(built.playlists, "playlist")
        lines["Build"] = f"method {built.method}, trained on {trained}, {built.built_at:%Y-%m-%d %H:%M} UTC"
        lines["Stored"] = f"{_count(state.stored_lists, 'list')} (--store {built.stored})"
    stale = " ".join(state.out_of_date)
    lines["Status"] = f"out of date. {stale} Run `recdb build`." if stale else "up to date"
    for label, text in lines.items():
        typer.echo(f"{label:<10} {text}")


@app.command()
def export_submission(
    file: Annotated[Path, typer.Argument(metavar="[FILE]", help="Gzipped if it ends in .gz.")] = Path(
        "submission.csv.gz"
    ),
    db: Database = DEFAULT_DATABASE,
    team: Annotated[str | None, typer.Option(metavar="NAME", help="The team's name.")] = None,
    email: Annotated[str | None, typer.Option(metavar="ADDRESS", help="The team's address.")] = None,
    dialect: Annotated[
        Dialect, typer.Option(case_sensitive=False, help="The 2018 header names the track; AIcrowd's does not.")
    ] = Dialect.recsys,
) -> None:
    """Write the challenge playlists' lists as a submission."""
    written = recdb.export_submission(file, db, team=team, email=email, dialect=dialect, progress=progress)
    typer.echo(f"Wrote {written.path}: {_count(written.playlists, 'playlist')}, 500 tracks each.")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _explain(error: Exception) -> str | None:
    """The message for a failure that the user can put right, or None for a fault of recdb's."""
    if isinstance(error, recdb.RecdbError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else str(error)
    import duckdb

    if not isinstance(error, duckdb.Error):
        return None
    # DuckDB wraps what a registered function raises in a message of its own, with a traceback.
    wrapped = re.search(r"RecdbError: (.*)", str(error))
    return wrapped[1] if wrapped else str(error).removeprefix("Invalid Input Error: ")


def main() -> None:
    try:
        app()
    except Exception as error:
        message = _explain(error)
        if message is None:
            raise
        typer.echo(f"error: {message}", err=True)
        sys.exit(1)
