"""From files to lists: loading, building, asking and exporting."""

import sys
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import recdb
from recdb.commands.shared import (
    DEFAULT_DATABASE,
    Database,
    Format,
    Memory,
    Method,
    Printed,
    Scheduler,
    Stored,
    Threads,
    Tracked,
    count,
    progress,
)

app = typer.Typer()


class Dialect(StrEnum):
    recsys = "2018"
    aicrowd = "aicrowd"


@app.command()
def demo(playlists: Annotated[int, typer.Option(min=20, metavar="N", help="How many to make up.")] = 1200) -> None:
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
    track: Tracked = None,
    threads: Threads = None,
    memory_limit: Memory = None,
    scheduler: Scheduler = None,
) -> None:
    """Load playlists in the MPD's formats, then build.

    Example: recdb load mpd/
    """
    from recdb.building.options import given_options, keep_options

    given = given_options(method, store, track)
    try:
        report = recdb.load(
            paths, db, threads=threads, memory_limit=memory_limit, scheduler=scheduler, progress=progress
        )
    finally:
        # They stand for the build that follows once a bad file is put right.
        with suppress(recdb.RecdbError):
            keep_options(db, given)
    known = f"; {report.known:,} were there already" if report.known else ""
    typer.echo(f"Loaded {count(report.added, 'new playlist')} from {count(report.files, 'file')} into {db}{known}.")
    if then_build and report.trainable:
        build(db, method, store, track, threads, memory_limit, scheduler)
    elif then_build:
        typer.echo("There is nothing to learn from yet, since challenge playlists are only queries. Load slices next.")


@app.command()
def build(
    db: Database = DEFAULT_DATABASE,
    method: Method = None,
    store: Stored = None,
    track: Tracked = None,
    threads: Threads = None,
    memory_limit: Memory = None,
    scheduler: Scheduler = None,
) -> None:
    """Train the models and store each playlist's list.

    --method, --store and --track stand until others are given. A stopped build goes on where it was.
    """
    report = recdb.build(
        db,
        method=method,
        store=store,
        track=track,
        threads=threads,
        memory_limit=memory_limit,
        scheduler=scheduler,
        progress=progress,
    )
    built = report.build
    trained = count(built.playlists, "playlist")
    summary = f"method {built.ranked_by}, {built.track} track, trained on {trained}, lists stored: {built.stored}"
    if built.note and report.changed:
        typer.echo(built.note)
    typer.echo(f"Built {db}: {summary}." if report.changed else f"{db} is up to date: {summary}.")


# A statement may start with a -- comment.
@app.command(context_settings={"ignore_unknown_options": True})
def sql(
    statement: Annotated[str, typer.Argument(metavar="STATEMENT", help="SQL, or - to read it from standard input.")],
    db: Database = DEFAULT_DATABASE,
    output_format: Printed = Format.table,
    threads: Threads = None,
    memory_limit: Memory = None,
) -> None:
    """Run SQL with recdb's functions registered.

    Example: recdb sql "SELECT * FROM continue_playlist(0, 10)"
    """
    from recdb.machine import Resources
    from recdb.shell import run_sql

    text = sys.stdin.read() if statement == "-" else statement
    run_sql(text, db, output_format, sys.stdout, Resources.of(threads, memory_limit))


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
    if state.tracks_with_features or state.artists_with_genres:
        tracks, artists = count(state.tracks_with_features, "track"), count(state.artists_with_genres, "artist")
        lines["Imported"] = f"features of {tracks}, genres of {artists}"
    if built := state.build:
        trained = count(built.playlists, "playlist")
        lines["Build"] = (
            f"method {built.method}, {built.track} track, trained on {trained}, {built.built_at:%Y-%m-%d %H:%M} UTC"
        )
        lines |= {"Note": built.note} if built.note else {}
        lines["Stored"] = f"{count(state.stored_lists, 'list')} (--store {built.stored})"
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
    threads: Threads = None,
    memory_limit: Memory = None,
) -> None:
    """Write the challenge playlists' lists as a submission."""
    written = recdb.export_submission(
        file, db, team=team, email=email, dialect=dialect, threads=threads, memory_limit=memory_limit, progress=progress
    )
    typer.echo(f"Wrote {written.path}: {count(written.playlists, 'playlist')}, 500 tracks each, {written.track} track.")
