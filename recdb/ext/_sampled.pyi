import numpy as np

from recdb.ext.rows import Rows

def sample(
    left_rows: Rows, right_rows: Rows, wanted_rows: Rows, largest: bool, sums: np.ndarray, values: np.ndarray
) -> None: ...
