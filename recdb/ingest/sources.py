"""Finding the files behind the paths that a user names: plain, gzipped, in folders and in zips."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from pathlib import Path, PurePath, PurePosixPath
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa

from recdb.errors import BadFileError

LARGEST_FILE = 512 * 2**20
HEAD, CHUNK = 2**16, 2**26
JSON_ENDINGS = (".json", ".json.gz")
OFFICIAL_JSON = re.compile(r"(mpd\.slice\.|challenge_set).*", re.IGNORECASE)
OFFICIAL_ZIP = re.compile(r"spotify_million_playlist_dataset.*\.zip", re.IGNORECASE)
# zipfile raises RuntimeError for an encrypted member or an unknown compression method.
READ_ERRORS = (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError)


@dataclass(frozen=True)
class Source:
    """A file on disk or in a zip."""

    name: str
    file_name: str
    open: Callable[[], AbstractContextManager[Any]]

    def read(self, largest: int | None = None) -> memoryview:
        largest = largest or LARGEST_FILE
        data = self.head(largest + 1)
        if len(data) > largest:
            raise BadFileError(
                self.name, f"it holds more than {largest // 2**20:,} MiB", "Split it into smaller files."
            )
        return data

    def fetched(self) -> "Source":
        """The same file with its bytes in memory, still gzipped, for a worker that cannot reach this disk."""
        try:
            with self.open() as raw:
                return replace(self, open=partial(BytesIO, raw.read(LARGEST_FILE + 1)))
        except READ_ERRORS as error:
            return replace(self, open=partial(_fail, _cause(error)))

    def head(self, size: int) -> memoryview:
        # NumPy asks for huge pages, which fill faster than those of bytes. Pages that stay empty cost nothing.
        buffer, filled = np.empty(size, np.uint8).data, 0
        try:
            with self.open() as raw:
                # Python's gzip would take the GIL back every few kilobytes, and wait each time for a file's decoding.
                zipped = self.file_name.lower().endswith(".gz")
                file = pa.CompressedInputStream(pa.BufferReader(raw.read(size)), "gzip") if zipped else raw
                while count := file.readinto(buffer[filled : filled + CHUNK]):
                    filled += count
            return buffer[:filled]
        except READ_ERRORS as error:
            raise BadFileError(self.name, f"it cannot be read ({_cause(error)})") from None


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def _fail(cause: str) -> NoReturn:
    raise OSError(cause)


def find_sources(path: Path, archives: ExitStack, note: Callable[[str], None]) -> list[Source]:
    """The playlist files at a path, with slices in the order of their numbers. `archives` keeps zips open."""
    if not path.exists():
        raise BadFileError(str(path), "there is no such file or folder", "Check the path.")
    if path.is_dir():
        found = list(_in_folder(path, archives))
    elif path.suffix.lower() == ".zip":
        found = list(_in_zip(path, archives))
    else:
        return [source_at(path)]
    sources = []
    for source in sorted(found, key=_natural_order):
        if _holds_playlists(source):
            sources.append(source)
        else:
            note(f"Skipped {source.name}: it holds no playlists.")
    if not sources:
        raise BadFileError(
            str(path),
            "it holds no MPD slice and no challenge set",
            "Name the folder or zip that holds mpd.slice.*.json.",
        )
    return sources


def source_at(path: Path) -> Source:
    return Source(str(path), path.name, lambda: path.open("rb"))


def files_in(folder: Path, endings: tuple[str, ...]) -> list[Path]:
    """The files below a folder that have one of the endings, in order of their names."""
    # Unlike **, the second pattern follows a data/ that is a link to another disk.
    paths = {*folder.glob("**/*"), *folder.glob("*/*")}
    return sorted(path for path in paths if _is_wanted(path.relative_to(folder), endings) and not path.is_dir())


def _in_folder(folder: Path, archives: ExitStack) -> Iterator[Source]:
    for path in files_in(folder, (*JSON_ENDINGS, ".zip")):
        if path.suffix.lower() != ".zip":
            yield source_at(path)
        elif OFFICIAL_ZIP.fullmatch(path.name):
            yield from _in_zip(path, archives)


def _in_zip(path: Path, archives: ExitStack) -> Iterator[Source]:
    try:
        archive = archives.enter_context(zipfile.ZipFile(path))
    except READ_ERRORS as error:
        raise BadFileError(str(path), f"it is not a whole zip file ({error})") from None
    for member in archive.infolist():
        inner = PurePosixPath(member.filename)
        if _is_wanted(inner, JSON_ENDINGS):
            yield Source(f"{path}/{inner}", inner.name, partial(archive.open, member))


def _is_wanted(path: PurePath, endings: tuple[str, ...]) -> bool:
    # macOS leaves a hidden "._" twin of each file in zips and on shared drives.
    hidden = any(part.startswith(".") for part in path.parts)
    return not hidden and path.name.lower().endswith(endings)


def _holds_playlists(source: Source) -> bool:
    """Whether a JSON file that was found, not named, is meant for recdb. A doubtful one is, so that it is reported."""
    if OFFICIAL_JSON.fullmatch(source.file_name):
        return True
    try:
        # Without its zero bytes, UTF-16 reads as ASCII.
        return b'"playlists"' in bytes(source.head(HEAD)).replace(b"\0", b"")
    except BadFileError:
        return True


def _natural_order(source: Source) -> tuple[bool, list[str]]:
    parts = re.split(r"(\d+)", source.name)
    return source.file_name.lower().startswith("challenge"), [
        part.zfill(20) if part.isdigit() else part for part in parts
    ]
