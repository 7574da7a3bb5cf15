"""The recdb command. Each command parses, calls the library and prints: results to stdout, progress to stderr."""

import json
import re
import sys
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import recdb
from recdb.progress import StderrProgress

if TYPE_CHECKING:
    from recdb.imports.importer import ImportReport

app = typer.Typer(
    help="A playlist recommender that lives in a DuckDB file. Start with `recdb demo`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
crawl = typer.Typer(
    help="Fetch from Spotify's Web API, with SPOTIPY_CLIENT_ID and SPOTIPY_CLIENT_SECRET.", no_args_is_help=True
)
app.add_typer(crawl, name="crawl")
progress = StderrProgress()


class Store(StrEnum):
    all = "all"
    challenge = "challenge"
    none = "none"


class Track(StrEnum):
    auto = "auto"
    main = "main"
    creative = "creative"


class Model(StrEnum):
    features = "features"
    tags = "tags"
    tri = "tri"


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


class Level(StrEnum):
    track = "track"
    artist = "artist"


class ScoreFormat(StrEnum):
    table = "table"
    json = "json"


class Dialect(StrEnum):
    recsys = "2018"
    aicrowd = "aicrowd"


Database = Annotated[Path, typer.Option("--db", envvar="RECDB_DB", metavar="FILE", help="The database.")]
Method = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Rank with `rerank` (the default), `paper` or one model, such as cf_track."),
]
Stored = Annotated[Store | None, typer.Option(case_sensitive=False, help="Whose lists to store; all by default.")]
Tracked = Annotated[
    Track | None,
    typer.Option(
        case_sensitive=False, help="`main` reads no imported or crawled data; `auto`, the default, reads any."
    ),
]
Embedded = Annotated[Model, typer.Option(case_sensitive=False, help="The embedding model.")]
Printed = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print rows.")]
Threads = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Threads to use; by default one per core that the machine allows."),
]
Memory = Annotated[
    str | None, typer.Option(metavar="SIZE", help="Memory to use, such as 8GB; by default all that the machine allows.")
]
Scheduler = Annotated[str | None, typer.Option(metavar="tcp://HOST:PORT", help="Run the blocks on this Dask cluster.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31, metavar="N", help="Decides which playlists are hidden.")]
Hidden = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="How many to hide; by default a tenth, up to 10,000.")
]
Tables = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="CSV, TSV, Parquet, JSON or SQLite files, or folders.")
]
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
    typer.echo(f"Loaded {_count(report.added, 'new playlist')} from {_count(report.files, 'file')} into {db}{known}.")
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
    trained = _count(built.playlists, "playlist")
    summary = f"method {built.ranked_by}, {built.track} track, trained on {trained}, lists stored: {built.stored}"
    if built.note and report.changed:
        typer.echo(built.note)
    typer.echo(f"Built {db}: {summary}." if report.changed else f"{db} is up to date: {summary}.")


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


@app.command()
def import_audio(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Preview clips, or your own music files.")],
    db: Database = DEFAULT_DATABASE,
    threads: Threads = None,
    memory_limit: Memory = None,
) -> None:
    """Describe tracks by their sound, for `recdb embed`.

    A file is matched by a Spotify id or by its artist and title, or else becomes a new track.
    """
    report = recdb.import_audio(folder, db, threads=threads, memory_limit=memory_limit, progress=progress)
    others = [f"{report.known:,} were there already"] * bool(report.known)
    others += [f"{len(report.unreadable):,} could not be read"] * bool(report.unreadable)
    typer.echo(
        "; ".join([f"Imported {_count(report.files, 'file')}, with {_count(report.new_tracks, 'new track')}", *others])
        + "."
    )


@app.command()
def embed(
    db: Database = DEFAULT_DATABASE,
    model: Embedded = Model.tri,
    curated: Annotated[bool, typer.Option("--curated", help="Learn only from tastemakers' playlists.")] = False,
    min_followers: Annotated[
        int | None,
        typer.Option(min=0, max=2**31, metavar="N", help="Count playlists with N followers or more as curated."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31, metavar="N", help="Decides the random draws.")] = 0,
    threads: Threads = None,
    memory_limit: Memory = None,
) -> None:
    """Train embeddings, for `recdb generate`.

    It needs loaded playlists and no build. Imported features, genres and audio make it better.
    """
    report = recdb.embed(
        db,
        model=model,
        curated=curated,
        min_followers=min_followers,
        seed=seed,
        threads=threads,
        memory_limit=memory_limit,
        progress=progress,
    )
    counts = _count(report.tracks, "track"), _count(report.playlists, "playlist"), _count(report.tags, "tag")
    typer.echo("Embedded {}, {} and {} with the model {}.".format(*counts, report.model))
    typer.echo(
        "Tracks with each input: " + ", ".join(f"{kind} {count:,}" for kind, count in report.inputs.items()) + "."
    )
    typer.echo(f"Precision at 10 on held-out tracks was best after round {report.rounds}, at {report.precision:.3f}.")


@app.command()
def generate(
    like: Annotated[list[str], typer.Option(metavar="TRACK", help='A URI, a link or "Artist - Title"; repeatable.')],
    unlike: Annotated[
        list[str] | None, typer.Option(metavar="TRACK", help="A track to steer away from; repeatable.")
    ] = None,
    n: Annotated[int, typer.Option("-n", min=1, max=1000, metavar="N", help="How many tracks.")] = 30,
    model: Embedded = Model.tri,
    per_artist: Annotated[
        int, typer.Option(min=0, max=1000, metavar="N", help="The most tracks by one artist; 0 for any.")
    ] = 3,
    output_format: Printed = Format.table,
    db: Database = DEFAULT_DATABASE,
    threads: Threads = None,
    memory_limit: Memory = None,
) -> None:
    """Make a playlist like some tracks and unlike others.

    Example: recdb generate --like "Rihanna - Work" --unlike "Gojira - Stranded"
    """
    from recdb.export.results import WRITERS

    with recdb.connect(db, threads=threads, memory_limit=memory_limit) as connection:
        statement = "FROM generate_playlist(?, ?, ?, model := ?, per_artist := ?)"
        rows = connection.sql(statement, params=[like, unlike or [], n, model.value, per_artist])
        WRITERS[output_format](rows, sys.stdout)


def _print_import(report: "ImportReport", what: str, noun: str) -> None:
    typer.echo(f"Imported the {what} of {_count(report.subjects, noun)} from {_count(report.files, 'file')}.")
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
        f"{subject} for {count:,}" for subject, count in report.fetched.items() if subject not in report.closed
    )
    typer.echo(f"Fetched {fetched}; Spotify had no answer for {_count(report.unknown, 'id')}.")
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
    typer.echo(
        f"Added {_count(report.added, 'curated playlist')} with {_count(report.entries, 'track')} to {db}{known}."
    )
    if report.skipped_items:
        typer.echo(f"Left out {_count(report.skipped_items, 'item')}: episodes, local files and withdrawn tracks.")
    if report.previews:
        typer.echo(f"Saved {_count(report.previews, 'preview clip')} in {report.clips}.")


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
        tracks, artists = _count(state.tracks_with_features, "track"), _count(state.artists_with_genres, "artist")
        lines["Imported"] = f"features of {tracks}, genres of {artists}"
    if built := state.build:
        trained = _count(built.playlists, "playlist")
        lines["Build"] = (
            f"method {built.method}, {built.track} track, trained on {trained}, {built.built_at:%Y-%m-%d %H:%M} UTC"
        )
        lines |= {"Note": built.note} if built.note else {}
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
    threads: Threads = None,
    memory_limit: Memory = None,
) -> None:
    """Write the challenge playlists' lists as a submission."""
    written = recdb.export_submission(
        file, db, team=team, email=email, dialect=dialect, threads=threads, memory_limit=memory_limit, progress=progress
    )
    typer.echo(
        f"Wrote {written.path}: {_count(written.playlists, 'playlist')}, 500 tracks each, {written.track} track."
    )


@app.command()
def evaluate(
    db: Database = DEFAULT_DATABASE,
    method: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A method to score. Repeat it to compare.")
    ] = None,
    ablate: Annotated[bool, typer.Option("--ablate", help="Also show what each part of a method adds.")] = False,
    generation: Annotated[
        bool, typer.Option("--generation", help="Score the embedding models instead; --method picks some.")
    ] = False,
    level: Annotated[Level, typer.Option(case_sensitive=False, help="What counts as a hit.")] = Level.track,
    whole: Annotated[
        bool, typer.Option("--whole", help="Hide only the playlists' ends, and train on the rest.")
    ] = False,
    holdouts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score the challenge playlists by these answers.")
    ] = None,
    submission: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --holdouts, score this submission.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a page with plots.")] = None,
    output_format: Annotated[
        ScoreFormat, typer.Option("--format", case_sensitive=False, help="How to print scores.")
    ] = ScoreFormat.table,
    track: Tracked = None,
    seed: Seed = 0,
    playlists: Hidden = None,
    threads: Threads = None,
    memory_limit: Memory = None,
) -> None:
    """Score methods on playlists that they never saw.

    Example: recdb evaluate --method rerank --method paper
    """
    from recdb.evaluation.report import check_report
    from recdb.evaluation.tables import as_text, generation_text

    if generation:
        if ablate or whole or holdouts or submission or report or track or level != Level.track:
            raise recdb.RecdbError("--generation takes only --method, --seed, --playlists and --format.")
        scores = recdb.evaluate_generation(
            db,
            models=method or (),
            seed=seed,
            pairs=playlists,
            threads=threads,
            memory_limit=memory_limit,
            progress=progress,
        )
        typer.echo(json.dumps(scores.as_dict()) if output_format == ScoreFormat.json else generation_text(scores))
        return
    if report:
        check_report(report, db)
    found = recdb.evaluate(
        db,
        methods=method or (),
        ablate=ablate,
        level=level,
        seed=seed,
        playlists=playlists,
        whole=whole,
        holdouts=holdouts,
        submission=submission,
        track=track,
        threads=threads,
        memory_limit=memory_limit,
        progress=progress,
    )
    typer.echo(json.dumps(found.as_dict()) if output_format == ScoreFormat.json else as_text(found))
    if report:
        recdb.write_report(found, report, db)
        progress.note(f"Wrote {report}.")


@app.command()
def split(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new or empty folder.")],
    db: Database = DEFAULT_DATABASE,
    seed: Seed = 0,
    playlists: Hidden = None,
    for_tuning: Annotated[bool, typer.Option("--for-tuning", help="Write the split that `tune` uses instead.")] = False,
    threads: Threads = None,
    memory_limit: Memory = None,
) -> None:
    """Write evaluate's split in the challenge's formats."""
    written = recdb.write_split(
        folder,
        db,
        seed=seed,
        playlists=playlists,
        for_tuning=for_tuning,
        threads=threads,
        memory_limit=memory_limit,
        progress=progress,
    )
    typer.echo(
        f"Wrote {folder}: {_count(written.playlists, 'playlist')} to learn from and {written.queries:,} to continue."
    )


@app.command()
def tune(
    db: Database = DEFAULT_DATABASE,
    minutes: Annotated[float, typer.Option(metavar="N", help="The time budget.")] = 10,
    seed: Seed = 0,
    track: Tracked = None,
    threads: Threads = None,
    memory_limit: Memory = None,
    scheduler: Scheduler = None,
) -> None:
    """Search for better parameters of the paper's system.

    They are adopted only if they win on playlists that the search never saw. A stopped search goes on where it was.
    """
    from recdb.evaluation.tables import side_by_side, summary_line

    report = recdb.tune(
        db,
        minutes=minutes,
        seed=seed,
        track=track,
        threads=threads,
        memory_limit=memory_limit,
        scheduler=scheduler,
        progress=progress,
    )
    typer.echo(
        f"{report.trials:,} trials, judged on {summary_line(report.evaluation)}\n\n{side_by_side(report.evaluation)}\n"
    )
    gain = report.evaluation.differences["tuned"].mean["ndcg"]
    verdict = "adopted. `recdb build --method paper` uses them" if report.adopted else "not adopted. The old ones stand"
    typer.echo(
        f"NDCG changed by {gain.value:+.4f} ({gain.low:+.4f} to {gain.high:+.4f}), so the new parameters are {verdict}."
    )


@app.command()
def parameters(
    db: Database = DEFAULT_DATABASE,
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Write them to a TOML file.")] = None,
    load: Annotated[Path | None, typer.Option(metavar="FILE", help="Take them from a TOML file.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Return to the defaults.")] = False,
) -> None:
    """Print, export, load or reset the parameters."""
    from recdb.building.parameters import parameters_text

    if sum(map(bool, (export, load, reset))) > 1:
        raise recdb.RecdbError("Give one of --export, --load and --reset at a time.")
    if export:
        recdb.export_parameters(export, db)
        typer.echo(f"Wrote {export}.")
    elif load or reset:
        recdb.load_parameters(load, db)
        typer.echo(f"The next `recdb build` uses {f'the parameters of {load}' if load else 'the default parameters'}.")
    else:
        typer.echo(parameters_text(db), nl=False)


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
        # Within a query, DuckDB turns Ctrl-C into errors of its own.
        if re.search(r"UDF: KeyboardInterrupt|^Query interrupted|^INTERRUPT Error", str(error)):
            sys.exit(130)
        message = _explain(error)
        if message is None:
            raise
        typer.echo(f"error: {message}", err=True)
        sys.exit(1)
