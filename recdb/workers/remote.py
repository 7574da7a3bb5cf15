"""What runs on a Dask worker: keeping the files that a client sends, and running blocks on them."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any

from distributed import Worker, get_worker

_lock = Lock()
_opened: dict[Path, tuple["Ticket", Any]] = {}


@dataclass(frozen=True)
class Ticket:
    """Names a client's files, with their sizes, and the function that opens them."""

    client: str
    files: dict[str, int]
    open: Callable[[Path], Any]


@dataclass(frozen=True)
class NotReady:
    """A block's result on a worker that joined late: it lacks the files, or has another recdb."""


def run_block(task: Callable[..., Any], item: Any, client_version: str, ticket: Ticket | None) -> Any:
    if version("recdb") != client_version:
        return NotReady()
    if ticket is None:
        return task(item)
    worker = get_worker()
    folder = _root(worker) / ticket.client
    with _lock:
        if folder not in _opened or _opened[folder][0] != ticket:
            if lacking(ticket, worker):
                return NotReady()
            _opened[folder] = ticket, ticket.open(folder)
        value = _opened[folder][1]
    return task(value, item)


def lacking(ticket: Ticket, dask_worker: Worker) -> list[str]:
    folder = _root(dask_worker) / ticket.client
    sizes = {name: (folder / name).stat().st_size for name in ticket.files if (folder / name).exists()}
    return [name for name, size in ticket.files.items() if sizes.get(name) != size]


def receive(client: str, name: str, offset: int, data: bytes, dask_worker: Worker) -> None:
    file = _root(dask_worker) / client / name
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("ab" if offset else "wb") as output:
        # A worker that started again has lost the earlier pieces. Its file stays short, and is sent anew.
        if output.tell() == offset:
            output.write(data)


def keep_only(clients: list[str], dask_worker: Worker) -> None:
    """Delete the files of all other clients, which have finished or were killed."""
    for folder in _root(dask_worker).glob("*"):
        if folder.name not in clients:
            _opened.pop(folder, None)
            shutil.rmtree(folder, ignore_errors=True)


def _root(worker: Worker) -> Path:
    return Path(worker.local_directory) / "recdb"
