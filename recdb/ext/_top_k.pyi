import numpy as np

from recdb.ext.rows import Rows

def allow_vector_instructions(allowed: bool) -> None: ...
def count_products(left_rows: Rows, right_rows: Rows, products: np.ndarray) -> None: ...
def top_k_block(
    left_rows: Rows,
    right_rows: Rows,
    excluded_rows: Rows,
    products: np.ndarray,
    start: int,
    stop: int,
    k: int,
    row_terms: np.ndarray | None,
    column_terms: np.ndarray | None,
    overlap_weight: float,
    power: float,
    ordered: bool,
    row_codes: np.ndarray | None,
    column_codes: np.ndarray | None,
    first_layered: int,
    labels: np.ndarray | None,
    counts: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
) -> int: ...
