import numpy as np

from recdb.ext.rows import Rows

def sample(
    left_rows: Rows, right_rows: Rows, wanted_rows: Rows, largest: bool, sums: np.ndarray, values: np.ndarray
) -> None: ...
def spread(
    seed_rows: Rows,
    neighbor_rows: Rows,
    playlist_rows: Rows,
    wanted_rows: Rows,
    decay: float,
    seeded: np.ndarray,
    slots: np.ndarray,
    values: np.ndarray,
) -> None: ...
