"""Scoring the challenge playlists against a file of their answers."""

from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection
from scipy.sparse import csr_array

from recdb.challenge import TRACK_URI
from recdb.errors import BadFileError
from recdb.evaluation.answer_files import REMEDY, read_holdouts, read_submission
from recdb.evaluation.results import Key
from recdb.ext.sampled import values_at
from recdb.ext.sparse import binary, offsets
from recdb.models.corpus import Corpus
from recdb.models.split import Split
from recdb.store.seeds import SeedReader
from recdb.store.sql_files import sql


class KnownAnswers:
    """Columns are the loaded tracks, then the answers that are not loaded, then one for any other URI."""

    def __init__(self, connection: DuckDBPyConnection, holdouts: Path) -> None:
        self._connection, self._file = connection, holdouts
        cases = read_holdouts(holdouts)
        self.pids = np.array(list(cases))
        answers = [list(dict.fromkeys(case.tracks)) for case in cases.values()]
        tracks = connection.sql(sql("report/tracks")).to_arrow_table()
        self._track_ids = tracks["track_id"]
        self._uris = pc.unique(pa.chunked_array([*tracks["track_uri"].chunks, pa.array(chain.from_iterable(answers))]))
        self._loaded = len(tracks)
        self.notes = []
        if unloaded := len(self._uris) - len(tracks):
            self.notes.append(
                f"{unloaded:,} of the answers are not loaded tracks, so R-precision misses their artists."
            )
            # Only a catalogue with ids of its own can have answers that are not Spotify's.
            if pc.all(pc.match_substring_regex(tracks["track_uri"], TRACK_URI)).as_py():
                self._check_uris(self._uris[len(tracks) :], holdouts)
        extra = (0, len(self._uris) + 1 - len(tracks))
        self.key = Key(
            f"the holdouts in {holdouts.name}",
            self._matrix(answers),
            np.array([case.category for case in cases.values()]),
            self.pids,
            np.pad(tracks["artist_id"].fill_null(-1).to_numpy(), extra, constant_values=-1),
            np.pad(tracks["playlists"].to_numpy(), extra),
        )

    def require_loaded(self) -> None:
        loaded = self._connection.execute("SELECT pid FROM playlists WHERE is_challenge").fetchnumpy()["pid"]
        if len(absent := np.setdiff1d(self.pids, loaded)):
            cause = f"playlist {absent[0]} is not a loaded challenge playlist"
            raise BadFileError(str(self._file), cause, "Load the challenge set that these answers belong to.")

    def built_lists(self) -> csr_array:
        """The lists that `recdb export-submission` would write."""
        lists = self._connection.sql(sql("report/submission")).to_arrow_table()
        ids = lists["track_ids"].take(pc.index_in(pa.array(self.pids), lists["pid"])).combine_chunks()
        return self._by_track_ids(ids.flatten().to_numpy(), offsets(ids.value_lengths().to_numpy()))

    def split(self, corpus: Corpus) -> Split:
        """The challenge playlists as queries of a corpus. Their lists need `renumbering` to meet the key."""
        seeds = SeedReader(self._connection).read(self.pids)
        return Split(corpus, seeds, self.pids, self.key.categories, self.key.answers)

    def renumbering(self, corpus: Corpus) -> Callable[[csr_array], csr_array]:
        return lambda lists: self._by_track_ids(corpus.catalogue.track_ids[lists.indices], lists.indptr)

    def _by_track_ids(self, track_ids: np.ndarray, indptr: np.ndarray) -> csr_array:
        return binary(pc.index_in(pa.array(track_ids), self._track_ids).to_numpy(), indptr, len(self._uris) + 1)

    def submitted_lists(self, path: Path) -> csr_array:
        submitted = read_submission(path)
        if absent := [pid for pid in self.pids.tolist() if pid not in submitted]:
            raise BadFileError(str(path), f"it has no line for playlist {absent[0]} of {self._file}", REMEDY)
        lists = self._matrix([submitted[pid] for pid in self.pids.tolist()])
        self._check_uris(pa.array(list(set(chain.from_iterable(submitted.values())))), path)
        seeds = dict(self._connection.execute(sql("report/challenge_seeds")).fetchall())
        repeated = np.flatnonzero(values_at(self._matrix([seeds.get(pid, []) for pid in self.pids.tolist()]), lists))
        if len(repeated):
            pid = self.pids[np.searchsorted(lists.indptr, repeated[0], side="right") - 1]
            raise BadFileError(str(path), f"the list of playlist {pid} holds one of its seeds", REMEDY)
        return lists

    def _check_uris(self, uris: pa.Array, path: Path) -> None:
        usable = pc.or_(pc.match_substring_regex(uris, TRACK_URI), pc.is_in(uris, self._uris[: self._loaded]))
        if (unusable := pc.min(uris.filter(pc.invert(usable))).as_py()) is not None:
            raise BadFileError(
                str(path), f"{unusable[:80]!r} is neither a Spotify track URI nor a loaded track", REMEDY
            )

    def _matrix(self, rows: Sequence[Sequence[str]]) -> csr_array:
        columns = pc.index_in(pa.array(list(chain.from_iterable(rows)), pa.string()), self._uris)
        return binary(
            columns.fill_null(len(self._uris)).to_numpy(), offsets(np.array(list(map(len, rows)))), len(self._uris) + 1
        )
