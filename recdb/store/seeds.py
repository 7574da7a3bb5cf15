"""Reading what the ranking functions need to know of loaded playlists."""

from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from recdb.errors import RecdbError
from recdb.store.sql_files import sql


class SeedReader:
    """Looks playlists up with a query of its own. As a join, the same look-up would aggregate every playlist."""

    def __init__(self, cursor: DuckDBPyConnection) -> None:
        self._cursor = cursor
        self._lock = Lock()

    def read(self, pids: np.ndarray) -> pa.StructArray:
        values = {"pids": pids.tolist(), "first": int(pids.min()), "last": int(pids.max())}
        with self._lock:
            found = self._cursor.sql(sql("live/seeds_of"), params=values).to_arrow_table()
        rows = pc.index_in(pa.array(pids), found["pid"])
        if rows.null_count:
            raise RecdbError(f"No playlist has pid {pids[pc.index(rows.is_null(), True).as_py()]}.")
        return found["seeds"].take(rows).combine_chunks()
