"""Parameters as data: a number per part of the system, name and category."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from recdb.challenge import CATEGORIES

CLUSTERS = (1, 2, 3, 4)
# Midway, on a log scale, between the sizes that the two sets of defaults were tuned on.
LARGE_CORPUS = 100_000

Table = Mapping[str, Mapping[str, float | Sequence[float]]]


@dataclass(frozen=True)
class Parameters:
    """`values[part][name]` has a number per category. A part is a model, a boost or the ensemble."""

    values: dict[str, dict[str, list[float]]]

    @classmethod
    def defaults(cls, playlists: int) -> "Parameters":
        parameters = cls({}).updated(_shipped("large"))
        return parameters if playlists >= LARGE_CORPUS else parameters.updated(_shipped("small"))

    def updated(self, changes: Table) -> "Parameters":
        values = {part: dict(named) for part, named in self.values.items()}
        for part, named in changes.items():
            for name, value in named.items():
                values.setdefault(part, {})[name] = np.broadcast_to(value, len(CATEGORIES)).astype(float).tolist()
        return Parameters(values)

    def of(self, part: str, category: int) -> dict[str, float]:
        return {name: values[category - 1] for name, values in self.values[part].items()}

    def weights(self, model: str, category: int) -> np.ndarray:
        """A model's weight by ArH cluster: the category's `weight`, times `cluster_N` where that is set.

        Place 0 is for playlists with no tracks, and so no cluster.
        """
        settings = self.of(model, category)
        return settings["weight"] * np.array([1, *(settings.get(f"cluster_{cluster}", 1) for cluster in CLUSTERS)])


def _shipped(name: str) -> Table:
    return tomllib.loads((files("recdb") / "models" / "defaults" / f"{name}.toml").read_text(encoding="utf-8"))
