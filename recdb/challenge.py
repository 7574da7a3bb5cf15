"""The rules of the RecSys Challenge 2018: its ten kinds of query and the length of an answer."""

from dataclasses import dataclass

import numpy as np

LIST_LENGTH = 500
TRACK_URI = r"^spotify:track:[0-9A-Za-z]{22}$"


@dataclass(frozen=True)
class Category:
    """What a query shows of a playlist that has `shortest` to `longest` tracks."""

    titled: bool
    seeds: int
    shortest: int
    longest: int
    scattered: bool = False

    def seed_positions(self, length: int, random: np.random.Generator) -> np.ndarray:
        return np.sort(random.choice(length, self.seeds, replace=False)) if self.scattered else np.arange(self.seeds)


CATEGORIES = {
    1: Category(True, 0, 10, 50),
    2: Category(True, 1, 10, 78),
    3: Category(True, 5, 10, 100),
    4: Category(False, 5, 40, 100),
    5: Category(True, 10, 40, 100),
    6: Category(False, 10, 40, 100),
    7: Category(True, 25, 101, 250),
    8: Category(True, 25, 101, 250, scattered=True),
    9: Category(True, 100, 150, 250),
    10: Category(True, 100, 150, 250, scattered=True),
}


def nearest_categories(titled: np.ndarray, seeds: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Each playlist's category, from its title, its number of seeds and the positions that they span."""
    # A few missing positions, such as removed episodes, do not make a random sample.
    scattered = spans > 1.2 * seeds
    # The limits lie midway between the categories' seed counts on a log scale.
    return np.select(
        [seeds == 0, seeds <= 2, seeds <= 7, seeds <= 15, seeds < 50],
        [1, 2, 4 - titled, 6 - titled, 7 + scattered],
        9 + scattered,
    )
