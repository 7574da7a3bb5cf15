"""recdb.nearest_neighbors against similaripy, implicit and sparse_dot_topn: top-100 track neighbours on two threads.

Each library gets a track-by-playlist matrix and returns the neighbours. The best of several runs counts.
"""

import time
import warnings
from pathlib import Path
from typing import Annotated

import numpy as np
import similaripy
import sparse_dot_topn
import typer
from implicit.nearest_neighbours import all_pairs_knn, bm25_weight
from scipy.sparse import csr_matrix

import recdb
from recdb.synthetic.corpus import Catalogue

K, THREADS = 100, 2
# The peers count a row as its own neighbour, so they look for one more.
LIBRARIES = {
    "recdb": lambda matrix: recdb.nearest_neighbors(matrix, K, THREADS),
    "similaripy": lambda matrix: similaripy.dot_product(
        matrix, k=K + 1, num_threads=THREADS, verbose=False, format_output="csr"
    ),
    "implicit": lambda matrix: all_pairs_knn(matrix.T.tocsr().astype(float), K + 1, THREADS, False),
    "sparse_dot_topn": lambda matrix: sparse_dot_topn.sp_matmul_topn(
        matrix, matrix.T.tocsr(), K + 1, n_threads=THREADS
    ),
}


def binary(tracks: np.ndarray, playlists: np.ndarray) -> csr_matrix:
    rows, columns = (np.unique(ids, return_inverse=True)[1].astype(np.int32) for ids in (tracks, playlists))
    matrix = csr_matrix((np.ones(len(rows), np.float32), (rows, columns)))
    matrix.data[:] = 1
    return matrix


def loaded(database: Path) -> csr_matrix:
    with recdb.connect(database) as connection:
        query = "SELECT track_id, pid FROM playlist_tracks JOIN playlists USING (pid) WHERE NOT is_challenge"
        return binary(*connection.execute(query).fetchnumpy().values())


def synthetic(playlists: int) -> csr_matrix:
    """With tracks in random order, which is the worst for caches."""
    drawn = Catalogue(seed=1).playlists(playlists, stream=0)
    matrix = binary(drawn.tracks, np.repeat(np.arange(playlists), np.diff(drawn.offsets)))
    return matrix[np.random.default_rng(0).permutation(matrix.shape[0])]


def check(matrix: csr_matrix) -> None:
    """Speed counts only for exact answers."""
    found = recdb.nearest_neighbors(matrix, K, THREADS)
    rows = np.random.default_rng(0).choice(matrix.shape[0], 50, replace=False)
    for row, products in zip(rows, matrix[rows] @ matrix.T, strict=True):
        np.testing.assert_allclose(
            np.sort(found[row].data), np.sort(products.data[products.indices != row])[-K:], rtol=1e-4
        )


def compare(name: str, matrix: csr_matrix, runs: int) -> None:
    check(matrix)
    seconds = dict.fromkeys(LIBRARIES, np.inf)
    for _ in range(runs):
        for library, nearest in LIBRARIES.items():
            started = time.perf_counter()
            nearest(matrix)
            seconds[library] = min(seconds[library], time.perf_counter() - started)
    ours, *peers = seconds.values()
    print(f"| {name} |", *(f"{value:.2f} s |" for value in seconds.values()), f"{min(peers) / ours:.1f}x |", flush=True)


def main(
    db: Annotated[Path | None, typer.Option(help="A recdb database to take playlists from.")] = None,
    playlists: Annotated[list[int] | None, typer.Option(help="A size of synthetic corpus; repeatable.")] = None,
    runs: int = 2,
    plain: Annotated[bool, typer.Option(help="Also time the matrix of ones, without BM25.")] = False,
) -> None:
    warnings.simplefilter("ignore")
    print("| Playlists |", *(f"{library} |" for library in LIBRARIES), "Lead |")
    for source in [db] * bool(db) + (playlists or ([] if db else [100_000])):
        name, matrix = (source.name, loaded(source)) if isinstance(source, Path) else (f"{source:,}", synthetic(source))
        compare(name, bm25_weight(matrix, 1.2, 0.75).tocsr().astype(np.float32), runs)
        if plain:
            compare(f"{name}, ones", matrix, runs)


if __name__ == "__main__":
    typer.run(main)
