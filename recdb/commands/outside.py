"""Importing and crawling outside data."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import recdb
from recdb.commands.shared import (
    DEFAULT_DATABASE,
    Database,
    Memory,
    Threads,
    count,
    progress,
)

if TYPE_CHECKING:
    from recdb.imports.importer import ImportReport

app = typer.Typer()
crawl = typer.Typer(
    help="Fetch from Spotify's Web API.\n\nIt needs SPOTIPY_CLIENT_ID and SPOTIPY_CLIENT_SECRET.", no_args_is_help=True
)
app.add_typer(crawl, name="crawl")
Tables = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="CSV, TSV, Parquet, JSON or SQLite files, or folders.")
]


@app.command()
def import_features(
    paths: Tables, db: Database = DEFAULT_DATABASE, threads: Threads = None, memory_limit: Memory = None
) -> None:
    """Add tracks' audio features from files.

    Of a track's repeated values, the last valid one stands. Example: recdb import-features features.csv
    """
    _print_import(
        recdb.import_features(paths, db, threads=threads, memory_limit=memory_limit, progress=progress),
        "features",
        "track",
    )


@app.command()
def import_genres(
    paths: Tables, db: Database = DEFAULT_DATABASE, threads: Threads = None, memory_limit: Memory = None
) -> None:
    """Add artists' genres from files.

    Example: recdb import-genres artists.csv
    """
    _print_import(
        recdb.import_genres(paths, db, threads=threads, memory_limit=memory_limit, progress=progress),
        "genres",
        "artist",
    )


def _print_import(report: "ImportReport", what: str, noun: str) -> None:
    typer.echo(f"Imported the {what} of {count(report.subjects, noun)} from {count(report.files, 'file')}.")
    typer.echo(f"{what.capitalize()} cover {report.coverage}. `recdb build` uses them, unless its --track is main.")


@crawl.command("features")
def crawl_features(
    db: Database = DEFAULT_DATABASE,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the N most played tracks.")] = None,
) -> None:
    """Fetch audio features, popularity and artists' genres.

    The most played tracks go first, and a stopped crawl goes on where it was.
    """
    report = recdb.crawl_features(db, limit=limit, progress=progress)
    fetched = ", ".join(
        f"{subject} for {number:,}" for subject, number in report.fetched.items() if subject not in report.closed
    )
    typer.echo(f"Fetched {fetched}; Spotify had no answer for {count(report.unknown, 'id')}.")
    typer.echo(f"Features cover {report.features}. Genres cover {report.genres}.")


@crawl.command("playlists")
def crawl_playlists(
    playlists: Annotated[list[str] | None, typer.Argument(metavar="[PLAYLIST]...", help="Ids, URIs or links.")] = None,
    db: Database = DEFAULT_DATABASE,
    user: Annotated[
        list[str] | None, typer.Option(metavar="ACCOUNT", help="A tastemaker's id or link; repeatable.")
    ] = None,
    previews: Annotated[bool, typer.Option(help="Save preview clips where they are offered.")] = True,
    clips: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="For the clips; by default beside the database.")
    ] = None,
) -> None:
    """Fetch playlists, or those of tastemakers, as curated ones.

    Example: recdb crawl playlists --user some_label
    """
    report = recdb.crawl_playlists(
        playlists or (), db, users=user or (), previews=previews, clips=clips, progress=progress
    )
    known = f"; {report.known:,} were there already" if report.known else ""
    typer.echo(f"Added {count(report.added, 'curated playlist')} with {count(report.entries, 'track')} to {db}{known}.")
    if report.skipped_items:
        typer.echo(f"Left out {count(report.skipped_items, 'item')}: episodes, local files and withdrawn tracks.")
    if report.previews:
        typer.echo(f"Saved {count(report.previews, 'preview clip')} in {report.clips}.")
