"""Parameters as data: a number per part of the system, name and category."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from recdb.challenge import CATEGORIES
from recdb.models.registry import custom_models

CLUSTERS = (1, 2, 3, 4)
# Midway, on a log scale, between the sizes that the two sets of defaults were tuned on.
LARGE_CORPUS = 100_000

Table = Mapping[str, Mapping[str, float | Sequence[float]]]
Entry = tuple[str, str, int, float]


@dataclass(frozen=True)
class Parameters:
    """`values[part][name]` has a number per category. A part is a model, a boost or the ensemble."""

    values: dict[str, dict[str, list[float]]]

    @classmethod
    def defaults(cls, playlists: int, creative: bool = False) -> "Parameters":
        parameters = cls({}).updated(_shipped("large"))
        if playlists < LARGE_CORPUS:
            parameters = parameters.updated(_shipped("small"))
        if creative:
            parameters = parameters.updated(_shipped("creative"))
        return parameters.updated({name: {"weight": model.weight} for name, model in custom_models().items()})

    def updated(self, changes: Table) -> "Parameters":
        return self.with_entries(entries_of(changes))

    def with_entries(self, entries: Iterable[Entry]) -> "Parameters":
        values = {part: {name: list(row) for name, row in named.items()} for part, named in self.values.items()}
        for part, name, category, value in entries:
            unset = 1.0 if name.startswith("cluster_") else 0.0
            values.setdefault(part, {}).setdefault(name, [unset] * len(CATEGORIES))[category - 1] = float(value)
        return Parameters(values)

    def of(self, part: str, category: int) -> dict[str, float]:
        return {name: values[category - 1] for name, values in self.values.get(part, {}).items()}

    def weights(self, model: str, category: int) -> np.ndarray:
        """A model's weight by ArH cluster: the category's `weight`, times `cluster_N` where that is set.

        Place 0 is for playlists with no tracks, and so no cluster.
        """
        settings = self.of(model, category)
        return settings.get("weight", 0) * np.array([1, *(settings.get(f"cluster_{number}", 1) for number in CLUSTERS)])


def entries_of(table: Table) -> Iterator[Entry]:
    """A single number stands for all ten categories."""
    for part, named in table.items():
        for name, values in named.items():
            for category, value in zip(CATEGORIES, np.broadcast_to(values, len(CATEGORIES)).tolist(), strict=True):
                yield part, name, category, float(value)


def _shipped(name: str) -> Table:
    return tomllib.loads((files("recdb") / "models" / "defaults" / f"{name}.toml").read_text(encoding="utf-8"))
