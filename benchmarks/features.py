"""`recdb import-features` against `pandas.read_csv` of the same file, each as a new process."""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from recdb.imports.features import SHARES
from recdb.synthetic.names import uris

RECDB = Path(sys.executable).with_name("recdb")
READ = "import sys, time, pandas; t = time.perf_counter(); pandas.read_csv(sys.argv[1]); print(time.perf_counter() - t)"


def write_features(file: Path, tracks: int, as_api: bool) -> None:
    """With `as_api`, rows are the API's objects. Without, they have only a bare id and numbers."""
    random, uri = np.random.default_rng(0), pd.Series(uris("track", np.arange(tracks)))
    table = pd.DataFrame({"id": uri.str[-22:], **{name: random.random(tracks).round(3) for name in SHARES}})
    table["loudness"], table["tempo"] = (random.uniform(*span, tracks).round(3) for span in ((-30, 0), (60, 200)))
    for name, span in {
        "key": (0, 12),
        "mode": (0, 2),
        "time_signature": (3, 6),
        "duration_ms": (60_000, 400_000),
    }.items():
        table[name] = random.integers(*span, tracks)
    if as_api:
        table["type"], table["uri"] = "audio_features", uri
        table["track_href"] = "https://api.spotify.com/v1/tracks/" + table["id"]
        table["analysis_url"] = "https://api.spotify.com/v1/audio-analysis/" + table["id"]
    table.to_csv(file, index=False)


def timed(*command: object) -> tuple[float, bytes]:
    started = time.perf_counter()
    output = subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout
    return time.perf_counter() - started, output


def main(
    tracks: int = 2_262_292,
    db: Annotated[Path | None, typer.Option(help="A loaded database; a copy of it gets the features.")] = None,
) -> None:
    print("| Columns | recdb | pandas, the process | Ratio | pandas, the call alone | Ratio |")
    with TemporaryDirectory() as scratch:
        for name, as_api in (("An id and 13 numbers", False), ("The API's 18", True)):
            file, copy = Path(scratch) / "features.csv", Path(scratch) / f"{as_api}.duckdb"
            write_features(file, tracks, as_api)
            if db:
                shutil.copy(db, copy)
            ours, (process, call) = (
                timed(RECDB, "import-features", file, "--db", copy)[0],
                timed(sys.executable, "-c", READ, file),
            )
            theirs = (f"{seconds:.1f} s | {ours / seconds:.1f} |" for seconds in (process, float(call)))
            print(f"| {name} | {ours:.1f} s |", *theirs)


if __name__ == "__main__":
    typer.run(main)
