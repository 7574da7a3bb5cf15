"""From JSON to a submission: recdb's commands against the usual script, on a synthetic corpus.

The usual script is json with pandas.json_normalize, one library model and a submission file.
"""

import gzip
import json
import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import pandas as pd
import similaripy
import typer
from implicit.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from recdb.synthetic.mpd import write_mpd

RECDB = Path(sys.executable).with_name("recdb")


def entries(file: Path) -> pd.DataFrame:
    return pd.json_normalize(json.loads(file.read_bytes())["playlists"], "tracks", ["pid"])[["pid", "track_uri"]]


def als(playlists: csr_matrix, seeds: csr_matrix) -> np.ndarray:
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(256, 30, 60, iterations=15)
        model.fit(playlists, show_progress=False)
        return model.recommend(np.arange(seeds.shape[0]), seeds, N=500, recalculate_user=True)[0]


def rp3beta(playlists: csr_matrix, seeds: csr_matrix) -> list[np.ndarray]:
    similar = similaripy.rp3beta(playlists.T, alpha=0.6, beta=0.1, k=100, verbose=False, format_output="csr")
    scores = similaripy.dot_product(seeds, similar, k=500, filter_cols=seeds, verbose=False, format_output="csr")
    return [row.indices[np.argsort(-row.data)] for row in scores]


def usual_script(folder: Path, output: Path) -> dict[str, float]:
    """Seconds for the load, and for the whole job with each model."""
    started = time.perf_counter()
    training = pd.concat(map(entries, sorted(folder.glob("data/*.json"))))
    queries = entries(folder / "challenge_set.json")
    columns, uris = pd.factorize(training.track_uri)
    playlists = csr_matrix((np.ones(len(columns), np.float32), (pd.factorize(training.pid)[0], columns)))
    (rows, pids), known = pd.factorize(queries.pid), uris.get_indexer(queries.track_uri)
    seeds = csr_matrix(
        (np.ones((known >= 0).sum(), np.float32), (rows[known >= 0], known[known >= 0])), (len(pids), len(uris))
    )
    seconds = {"load": time.perf_counter() - started}

    models: dict[str, Callable] = {"als": als, "rp3beta": rp3beta}
    for name, model in models.items():
        started = time.perf_counter()
        with gzip.open(output, "wt") as file:
            file.writelines(
                f"{pid},{','.join(uris[found])}\n" for pid, found in zip(pids, model(playlists, seeds), strict=True)
            )
        seconds[name] = seconds["load"] + time.perf_counter() - started
    return seconds


def command(*arguments: object) -> np.ndarray:
    """Seconds and peak GiB."""
    started = time.perf_counter()
    process = subprocess.Popen([RECDB, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"recdb {arguments[0]} failed")
    return np.array([time.perf_counter() - started, usage.ru_maxrss / 2**20])


def main(
    playlists: int = 100_000,
    folder: Annotated[Path | None, typer.Option(help="An MPD folder to use instead.")] = None,
) -> None:
    warnings.simplefilter("ignore")
    with TemporaryDirectory() as name:
        scratch = Path(name)
        if folder is None:
            write_mpd(folder := scratch / "mpd", playlists, indent=4)
        os.environ["RECDB_DB"], output = str(scratch / "recdb.duckdb"), scratch / "submission.csv.gz"
        load = command("load", folder, "--no-build")
        jobs = {"load": ("load --no-build", [load])}
        for peer, method in (("als", "rerank"), ("rp3beta", "paper")):
            steps = [
                load,
                command("build", "--method", method, "--store", "challenge"),
                command("export-submission", output),
            ]
            jobs[peer] = (f"--method {method}", steps)
        usual = usual_script(folder, output)
    print("| recdb | Time | Peak memory | Usual script | Time | Lead |")
    for peer, (label, steps) in jobs.items():
        seconds, memory = np.sum(steps, axis=0)[0], np.max(steps, axis=0)[1]
        ours = f"{label} | {seconds:.0f} s | {memory:.1f} GiB"
        print(f"| {ours} | {peer} | {usual[peer]:.0f} s | {usual[peer] / seconds:.1f}x |")


if __name__ == "__main__":
    typer.run(main)
