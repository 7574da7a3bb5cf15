import numpy as np

from recdb.ext.rows import Rows

DIMENSIONS: int

def descend(
    input_rows: Rows,
    label_rows: Rows,
    tracks: np.ndarray,
    positives: np.ndarray,
    second_task: int,
    inputs: np.ndarray,
    input_squares: np.ndarray,
    shared: np.ndarray | None,
    shared_squares: np.ndarray | None,
    labels: np.ndarray,
    label_squares: np.ndarray,
    learns_inputs: bool,
    first_learning_label: int,
    losses: np.ndarray,
    most_draws: int,
    rate: float,
    shared_rate: float,
    bound: float,
    seed: int,
) -> int: ...
