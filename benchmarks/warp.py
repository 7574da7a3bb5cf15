"""The features model against LightFM's WARP, on the same inputs, playlists and dimension.

Both rank playlists for hidden tracks, round after round. Only training is timed. LightFM gets two threads and the best
of a few settings; recdb has one thread and its defaults.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from lightfm import LightFM
from scipy.sparse import coo_matrix, csr_matrix

from recdb.embedding.dataset import Dataset, read_dataset
from recdb.embedding.models import Factorization, best_columns, hits
from recdb.ext.warp import DIMENSIONS
from recdb.store.database import open_database

# The rate of learning, and the most wrong labels drawn.
SETTINGS = ((0.05, 10), (0.2, 10), (0.1, 30))
Rounds = Iterator[Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]]


def ours(data: Dataset) -> Rounds:
    model = Factorization(data.inputs, data.playlists, np.random.default_rng(0))
    while True:
        model.run_round()
        yield lambda tracks: (model.points(tracks), model.labels.values)


def lightfm(data: Dataset, rate: float, draws: int) -> Rounds:
    """Its users are the tracks, and its items the playlists."""
    model = LightFM(DIMENSIONS, loss="warp", learning_rate=rate, max_sampled=draws, random_state=0)
    pairs, inputs = coo_matrix(data.playlists), csr_matrix(data.inputs)

    def vectors(tracks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        points = model.get_user_representations(inputs[tracks])[1]
        return np.column_stack([points, np.ones(len(points))]), np.column_stack(model.get_item_representations()[::-1])

    while True:
        model.fit_partial(pairs, user_features=inputs, num_threads=2)
        yield vectors


def main(db: Annotated[Path, typer.Argument(help="A loaded database.")], rounds: int = 10) -> None:
    with open_database(db) as connection:
        data = read_dataset(connection)
    played = np.random.default_rng(1).permutation(np.flatnonzero(data.plays))
    taught, ranked = data.without_tracks(played[: len(played) // 5]), played[: min(len(played) // 5, 5000)]

    def curve(name: str, training: Rounds) -> list[tuple[float, float]]:
        points, seconds = [], 0.0
        for _ in range(rounds):
            started = time.perf_counter()
            vectors = next(training)
            seconds += time.perf_counter() - started
            points.append((seconds, hits(best_columns(*vectors(ranked), 10), data.playlists[ranked]).mean()))
        print(name, *(f"{seconds:.1f} s {precision:.4f};" for seconds, precision in points), flush=True)
        return points

    own = curve("recdb", ours(taught))
    theirs = [point for setting in SETTINGS for point in curve(f"LightFM {setting}", lightfm(taught, *setting))]
    seconds, precision = max(theirs, key=lambda point: point[1])
    reached = next(
        (f"in {taken:.1f} s, {taken / seconds:.2f} of that" for taken, found in own if found >= precision), "never"
    )
    print(f"LightFM's best precision at 10 is {precision:.4f}, after {seconds:.1f} s. recdb reaches it {reached}.")


if __name__ == "__main__":
    typer.run(main)
