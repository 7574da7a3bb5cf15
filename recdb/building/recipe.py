"""All that decides a build's lists."""

import json
from dataclasses import asdict, dataclass
from hashlib import sha256

from duckdb import DuckDBPyConnection

from recdb.building.parameters import usable_parameters
from recdb.models.registry import custom_models
from recdb.store.builds import data_fingerprint

# Raise it when the same data and parameters start to give other lists, so that older builds count as out of date.
MODEL_VERSION = 1


@dataclass(frozen=True)
class Recipe:
    data_fingerprint: str
    method: str
    parameters: dict[str, dict[str, list[float]]]
    custom_versions: dict[str, str]
    model_version: int

    @classmethod
    def of(cls, connection: DuckDBPyConnection, method: str) -> "Recipe":
        versions = {name: model.version for name, model in custom_models().items()}
        return cls(data_fingerprint(connection), method, usable_parameters(connection).values, versions, MODEL_VERSION)

    @property
    def build_id(self) -> str:
        return sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()[:16]
