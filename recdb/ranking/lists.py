"""Lists for playlists that no table holds, such as masked ones, by the same SQL as stored lists."""

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from recdb.challenge import LIST_LENGTH
from recdb.ext.sparse import binary, offsets
from recdb.progress import SILENT, Progress
from recdb.ranking.functions import SEEDS, Functions, register_ranking
from recdb.ranking.ranker import Ranker
from recdb.store.database import scratch_instance

QUERIES_PER_STATEMENT = 1024


def ranked_lists(
    ranker: Ranker, seeds: pa.StructArray, method: str, progress: Progress = SILENT, step: str = ""
) -> csr_array:
    """A row per query, with its tracks' numbers in order."""
    parts = []
    with scratch_instance() as connection:
        register_ranking(connection, Functions(lambda: ranker))
        for start in progress.track(step, range(0, len(seeds), QUERIES_PER_STATEMENT)):
            connection.register("queries", pa.table({"seeds": seeds[start : start + QUERIES_PER_STATEMENT]}))
            statement = f"SELECT rank_tracks(seeds::{SEEDS}, $method, $n).track_ids AS track_ids FROM queries"
            found = connection.sql(statement, params={"method": method, "n": LIST_LENGTH}).to_arrow_table()
            parts += found["track_ids"].chunks
    lists, catalogue = pa.concat_arrays(parts), ranker.corpus.catalogue
    indptr = offsets(np.asarray(lists.value_lengths()))
    return binary(catalogue.numbers(lists.flatten().to_numpy()), indptr, catalogue.size)
