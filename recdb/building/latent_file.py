"""The latent factors on disk. Unlike the other matrices they are trained, so a build keeps them."""

from dataclasses import fields
from pathlib import Path

import numpy as np

from recdb.ext.rows import Rows
from recdb.ext.sparse import csr
from recdb.files import replacing
from recdb.reranking.latent import Latent

ARRAYS = [field.name for field in fields(Latent) if field.type is np.ndarray]


def write_latent(latent: Latent, file: Path) -> None:
    clusters = latent.cluster_tracks
    arrays = {name: getattr(latent, name) for name in [*ARRAYS, "factored_tracks"]}
    with replacing(file) as scratch, scratch.open("wb") as output:
        np.savez(output, data=clusters.data, indices=clusters.indices, indptr=clusters.indptr, **arrays)


def read_latent(file: Path) -> Latent:
    with np.load(file, allow_pickle=False) as stored:
        arrays = {name: stored[name] for name in ARRAYS}
        clusters = Rows(csr(stored["data"], stored["indices"], stored["indptr"], len(arrays["tracks"])))
        return Latent(**arrays, factored_tracks=int(stored["factored_tracks"]), cluster_tracks=clusters)
