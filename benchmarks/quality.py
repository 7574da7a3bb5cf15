"""recdb's methods against popularity, implicit's ALS and similaripy's RP3β, all on the same queries.

Each peer's settings are chosen on validation playlists that are taken from its training playlists. The queries are
the challenge playlists with --holdouts, and otherwise the split of `recdb evaluate`, on reshaped copies with --shape.
"""

import shutil
import warnings
from collections.abc import Callable
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import duckdb
import numpy as np
import similaripy
import typer
from implicit.als import AlternatingLeastSquares
from scipy.sparse import csr_array, csr_matrix

from recdb.building.loaded import current_corpus
from recdb.evaluation.evaluate import key_of
from recdb.evaluation.known import KnownAnswers
from recdb.evaluation.methods import add_method
from recdb.evaluation.results import Evaluation
from recdb.evaluation.splits import Splitter, next_pid
from recdb.evaluation.tables import side_by_side
from recdb.ext.sparse import csr, lengths, offsets
from recdb.ext.top_k import top_k
from recdb.machine import Resources
from recdb.models.blas import single_threaded_blas
from recdb.models.parameters import Parameters
from recdb.models.split import Split
from recdb.progress import SILENT
from recdb.ranking.cut import top_tracks
from recdb.ranking.metrics import mean_of_categories, ndcg
from recdb.ranking.ranker import Ranker
from recdb.store.database import open_database

THREADS, LENGTH = 2, 500
NO_TITLES = "UPDATE playlists SET name = NULL; DELETE FROM title_tokens;"
NO_ALBUMS = "UPDATE tracks SET album_id = NULL;"
NO_ORDER = """
    CREATE OR REPLACE TABLE playlist_tracks AS
    SELECT pid, (row_number() OVER (PARTITION BY pid ORDER BY hash(pid, pos)) - 1)::INTEGER AS pos, track_id
    FROM playlist_tracks;
"""
SHAPES = {
    "plain": "",
    "dense": "DELETE FROM playlist_tracks USING track_popularity AS p "
    "WHERE p.track_id = playlist_tracks.track_id AND playlists < 10;",
    "sparse": "DELETE FROM playlist_tracks WHERE hash(pid, pos) % 3 > 0;",
    "small": "DELETE FROM playlist_tracks WHERE pid % 5 > 0; DELETE FROM playlists WHERE pid % 5 > 0;",
    "shuffled": NO_ORDER,
    "bare": NO_TITLES + NO_ALBUMS + NO_ORDER,
    "ids": NO_TITLES + NO_ALBUMS + NO_ORDER + "UPDATE tracks SET artist_id = NULL;",
}


def als(split: Split, regularization: float, alpha: float, final: bool) -> csr_array:
    """The search uses half the factors and fewer iterations."""
    played, (factors, iterations) = split.corpus.catalogue.played, (256, 15) if final else (128, 6)
    model = AlternatingLeastSquares(
        factors, regularization, alpha, iterations=iterations, num_threads=THREADS, random_state=0
    )
    model.fit(csr_matrix(split.corpus.playlists.tracks[:, :played]), show_progress=False)
    seeds = csr_matrix(split.queries.tracks[:, :played])
    tracks, scores = model.recommend(np.arange(seeds.shape[0]), seeds, N=LENGTH, recalculate_user=True)
    scores = scores.clip(0) * (lengths(seeds) > 0)[:, None]
    return csr(
        scores.ravel(), tracks.ravel().clip(0), offsets(np.full(len(tracks), LENGTH)), split.corpus.catalogue.size
    )


def rp3beta(split: Split, alpha: float, beta: float, final: bool) -> csr_array:
    holders, seeds = csr_matrix(split.corpus.playlists.tracks.T), split.queries.tracks
    wanted = np.unique(seeds.indices)
    similar = similaripy.rp3beta(
        holders,
        alpha=alpha,
        beta=beta,
        k=1000,
        target_rows=wanted,
        verbose=False,
        format_output="csr",
        num_threads=THREADS,
    )
    return top_k(seeds, csr_array(similar), LENGTH, exclude=seeds, threads=THREADS)


PEERS = {
    "implicit ALS": (als, list(product((10, 30, 100), (20, 60)))),
    "similaripy RP3β": (rp3beta, list(product((0.3, 0.6, 1.0), (0.1, 0.3, 0.5)))),
}


def filled(split: Split, scores: csr_array) -> csr_array:
    """Popularity fills the peers' short lists, as it does recdb's."""
    return Ranker(split.corpus, Parameters({})).run(
        split.queries, lambda context, rows: top_tracks(context, scores[rows], LENGTH)
    )


def add_peers(evaluation: Evaluation, split: Split, renumber: Callable[[csr_array], csr_array]) -> None:
    validation = Splitter(split.corpus, seed=99, first_pid=-(10**9)).evaluation()
    for name, (scores, grid) in PEERS.items():
        found = [
            ndcg(filled(validation, scores(validation, *settings, False)), validation.answers) for settings in grid
        ]
        best = grid[np.argmax([mean_of_categories(values, validation.categories) for values in found])]
        evaluation.add(f"{name} {best}", renumber(filled(split, scores(split, *best, True))))


def compare(database: Path, holdouts: Path | None, name: str) -> None:
    with open_database(database) as connection:
        corpus = current_corpus(connection, Resources.of(THREADS), SILENT)
        if holdouts:
            known = KnownAnswers(connection, holdouts)
            split, key, renumber = known.split(corpus), known.key, known.renumbering(corpus)
        else:
            split = Splitter(corpus, 0, next_pid(connection)).evaluation()
            key, renumber = key_of(split), lambda lists: lists
    evaluation = Evaluation(key, "track", None)
    for method in ("rerank", "paper", "popularity"):
        add_method(evaluation, method, split, Parameters.defaults(len(corpus.playlists)), False, SILENT, renumber)
    with single_threaded_blas():
        add_peers(evaluation, split, renumber)
    ours, *_, first, second = (summary.mean["ndcg"].value for summary in evaluation.scores.values())
    print(f"\n{name}: {key.description}", *evaluation.notes, side_by_side(evaluation), sep="\n")
    print(f"rerank's NDCG is {ours / max(first, second) - 1:+.1%} on the better peer's", flush=True)


def main(
    db: Annotated[Path, typer.Argument(help="A loaded recdb database; it needs no build.")],
    holdouts: Annotated[Path | None, typer.Option(help="The challenge playlists' answers.")] = None,
    shape: Annotated[list[str] | None, typer.Option(help=f"One of {', '.join(SHAPES)}; repeatable.")] = None,
) -> None:
    warnings.simplefilter("ignore")
    for name in shape or ["plain"]:
        with TemporaryDirectory() as scratch:
            copy = Path(shutil.copy(db, scratch))
            with duckdb.connect(copy) as connection:
                connection.execute(SHAPES[name])
            compare(copy, holdouts, name)


if __name__ == "__main__":
    typer.run(main)
