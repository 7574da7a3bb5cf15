"""A build's models, read from their folder as they are needed."""

from functools import cached_property
from pathlib import Path
from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy.sparse import csr_array

from recdb.building.folder import MODEL_VERSION, Manifest, ModelFolder
from recdb.errors import RecdbError
from recdb.ext.rows import Rows
from recdb.ext.sparse import csr, offsets
from recdb.models.catalogue import Catalogue
from recdb.models.corpus import Corpus
from recdb.models.parameters import Parameters
from recdb.models.playlists import Playlists
from recdb.ranking.ranker import Ranker


class LoadedBuild:
    """With no folder, it stands for a database that has not been built, and says so when it is used."""

    def __init__(self, folder: ModelFolder | None, threads: int) -> None:
        self._folder = folder
        self._threads = threads
        self._ranker: Ranker | None = None
        self._lock = Lock()

    @property
    def folder(self) -> ModelFolder:
        if self._folder is None:
            raise RecdbError("The database has no models yet. Run `recdb build`.")
        return self._folder

    @cached_property
    def manifest(self) -> Manifest:
        manifest = self.folder.read_manifest()
        if manifest.recipe.model_version != MODEL_VERSION:
            raise RecdbError(f"{self.folder.path}: another version of recdb made these models. Run `recdb build`.")
        return manifest

    def ranker(self) -> Ranker:
        with self._lock, self.folder.reading():
            if self._ranker is None:
                catalogue = Catalogue(_read(self.folder.catalogue_file))
                files = self.folder.seed_files(self.manifest, "training")
                blocks = [Playlists.from_seeds(_read(file)["seeds"].combine_chunks(), catalogue) for file in files]
                corpus = Corpus(
                    catalogue,
                    Playlists.joined(blocks),
                    self.manifest.neighbor_counts,
                    self._read_neighbors,
                    self._threads,
                )
                self._ranker = Ranker(corpus, Parameters(self.manifest.recipe.parameters), self._threads)
            return self._ranker

    def _read_neighbors(self, corpus: Corpus, model: str) -> csr_array:
        catalogue = corpus.catalogue
        counts, tracks, similarities = [], [], []
        with self.folder.reading():
            for file, numbers in self.folder.neighbor_files(self.manifest, model).items():
                block = _read(file)
                order = pc.index_in(pa.array(catalogue.track_ids[numbers]), block["track_id"])
                lists = block["nearest"].take(order).combine_chunks()
                pairs = lists.flatten()
                counts.append(lists.value_lengths().to_numpy())
                tracks.append(catalogue.numbers(pairs.field("id").to_numpy()))
                similarities.append(pairs.field("similarity").to_numpy())
            indptr = offsets(np.concatenate(counts))
            return Rows(csr(np.concatenate(similarities), np.concatenate(tracks), indptr, catalogue.size)).to_csr()


def _read(file: Path) -> pa.Table:
    with pq.ParquetFile(file) as parquet:
        return parquet.read()
