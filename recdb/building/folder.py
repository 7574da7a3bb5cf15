"""The folder beside the database that holds one build's models."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

import msgspec

from recdb.errors import RecdbError
from recdb.files import replacing

# Raise it when the same data and parameters start to give other lists, so that older builds count as out of date.
MODEL_VERSION = 1


@dataclass(frozen=True)
class Recipe:
    """All that decides a build's lists."""

    data_fingerprint: str
    method: str
    parameters: dict[str, dict[str, list[float]]]
    model_version: int = MODEL_VERSION

    @property
    def build_id(self) -> str:
        return sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Manifest:
    """Written once the snapshot is whole. The neighbour tables cover the `stored_tracks` most played tracks."""

    recipe: Recipe
    neighbor_counts: dict[str, int]
    stored_tracks: int
    seed_blocks: dict[str, int]


def models_root(database: Path) -> Path:
    database = database.resolve()
    return database.with_name(f"{database.name}.models")


class ModelFolder:
    """Names the files of one build. Nothing in them holds a path, so the folder can move with its database."""

    TRACKS_PER_BLOCK = 2048

    def __init__(self, database: Path, build_id: str) -> None:
        self.path = models_root(database) / build_id
        self.manifest_file = self.path / "manifest.json"
        self.catalogue_file = self.path / "catalogue.parquet"
        self.lists_path = self.path / "lists"

    def seed_file(self, group: str, block: int) -> Path:
        return self.path / "seeds" / f"{group}-{block:05}.parquet"

    def seed_files(self, manifest: Manifest, group: str) -> list[Path]:
        return [self.seed_file(group, block) for block in range(manifest.seed_blocks[group])]

    def neighbor_files(self, manifest: Manifest, model: str) -> dict[Path, slice]:
        """Each block of a model's table, with the range of track numbers that it covers."""
        size, end = self.TRACKS_PER_BLOCK, manifest.stored_tracks
        return {
            self.path / "neighbors" / model / f"{start // size:05}.parquet": slice(start, min(start + size, end))
            for start in range(0, end, size)
        }

    def read_manifest(self) -> Manifest:
        with self.reading():
            return msgspec.json.decode(self.manifest_file.read_bytes(), type=Manifest)

    def write_manifest(self, manifest: Manifest) -> None:
        with replacing(self.manifest_file) as scratch:
            scratch.write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))

    def has_snapshot(self) -> bool:
        try:
            manifest = self.read_manifest()
        except RecdbError:
            return False
        seed_files = [file for group in manifest.seed_blocks for file in self.seed_files(manifest, group)]
        return all(file.exists() for file in [self.catalogue_file, *seed_files])

    def is_whole(self) -> bool:
        if not self.has_snapshot():
            return False
        manifest = self.read_manifest()
        return all(file.exists() for model in manifest.neighbor_counts for file in self.neighbor_files(manifest, model))

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise RecdbError(self.missing_message) from None
        except (OSError, ValueError, LookupError) as error:
            cause = str(error).splitlines()[0].rstrip(".")
            raise RecdbError(
                f"{self.path}: a model file is damaged ({cause}). Delete the folder and run `recdb build`."
            ) from None

    @property
    def missing_message(self) -> str:
        remedy = f"Move {self.path.parent.name} beside the database, or run `recdb build`."
        return f"{self.path}: the models are missing. {remedy}"
