"""Running blocks on an existing Dask cluster."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import dask.config
from distributed import Client, KilledWorker

from recdb.errors import RecdbError
from recdb.workers import remote
from recdb.workers.threads import Parcel, Result, TryAgain, Workers

CONNECT_SECONDS = 5
# Long enough for a nanny to start a killed worker again.
WORKERLESS_SECONDS = 15
PIECE = 32 * 2**20
KEPT = "Finished work is kept."


class Cluster(Workers):
    """Files go to each worker's own disk, once. Dask's scatter would drop idle copies, and lose all with a worker."""

    is_remote = True

    def __init__(self, address: str) -> None:
        self._address, self._version, self._stack = address, version("recdb"), ExitStack()
        self._parcel: tuple[Path, remote.Ticket] | None = None
        self._workerless_since: float | None = None
        with ExitStack() as stack:
            stack.enter_context(_quiet_dask())
            try:
                self._client = stack.enter_context(Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
            except (OSError, ValueError) as error:
                cause = str(error.__cause__ or error).rpartition(": ")[2].rstrip(".")
                raise RecdbError(
                    f"No Dask scheduler answers at {address} ({cause}). Give the address that `dask scheduler` "
                    "prints, such as tcp://HOST:8786."
                ) from None
            super().__init__(0, self._client.get_executor(pure=False))
            self._prepare_workers(patience=CONNECT_SECONDS)
            self._stack = stack.pop_all()

    def __exit__(self, *_: object) -> None:
        with self._stack:
            if self._client.status == "running":
                self._executor.shutdown(wait=False)
                with suppress(RecdbError):
                    self._tidy(leaving=True)

    def _submitter(self, task: Callable[..., Result], parcel: Parcel | None) -> Callable[[Any], Future[Result]]:
        ticket = self._parcel = None
        if parcel:
            folder, files = parcel.pack()
            sizes = {file.relative_to(folder).as_posix(): file.stat().st_size for file in files}
            ticket = remote.Ticket(self._client.id, sizes, parcel.open)
            self._parcel = folder, ticket
        self._prepare_workers()

        def submit(item: Any) -> Future[Result]:
            with self._talking():
                return self._executor.submit(remote.run_block, task, item, self._version, ticket)

        return submit

    def _result(self, future: Future[Result]) -> Result:
        try:
            result = future.result()
        except KilledWorker:
            raise RecdbError(
                f"A block ended one worker after another, perhaps for want of memory. See their logs. {KEPT}"
            ) from None
        except CancelledError:
            raise self._lost() from None
        except (ImportError, AttributeError):
            # A worker that joined late may not even be able to read its task.
            self._prepare_workers()
            raise
        if isinstance(result, remote.NotReady):
            self._prepare_workers()
            raise TryAgain
        return result

    def _check(self) -> None:
        self._count_slots(WORKERLESS_SECONDS)

    def _count_slots(self, patience: float) -> bool:
        """Follow the cluster's size, and return whether it has workers."""
        with self._talking():
            slots = sum(self._client.nthreads().values())
        if slots:
            self.slots, self._workerless_since = slots, None
        elif self._workerless_since is None:
            self._workerless_since = time.monotonic()
        elif time.monotonic() > self._workerless_since + patience:
            raise RecdbError(f"The scheduler has no workers. Start some with `dask worker {self._address}`.")
        return bool(slots)

    def _prepare_workers(self, patience: float = WORKERLESS_SECONDS) -> None:
        while not self._count_slots(patience):
            time.sleep(0.2)
        with self._talking():
            # A function of the standard library, since recdb may be missing there.
            versions = self._client.run(version, "recdb", on_error="return")
            versions["The scheduler"] = _or_error(lambda: self._client.run_on_scheduler(version, "recdb"))
        for place, found in versions.items():
            if found != self._version and isinstance(found, str | ImportError):
                has = f"recdb {found}" if isinstance(found, str) else "no recdb"
                raise RecdbError(
                    f"{f'The worker {place}' if '://' in place else place} has {has}, and this command is recdb "
                    f"{self._version}. Install the same version there, and start it again."
                )
        self._tidy()
        if self._parcel:
            self._deliver(*self._parcel)

    def _deliver(self, folder: Path, ticket: remote.Ticket) -> None:
        lacking = self._on_workers(remote.lacking, ticket)
        for name, size in ticket.files.items():
            if workers := [worker for worker, names in lacking.items() if name in names]:
                with (folder / name).open("rb") as file:
                    for offset in range(0, max(size, 1), PIECE):
                        self._on_workers(remote.receive, ticket.client, name, offset, file.read(PIECE), workers=workers)

    def _tidy(self, leaving: bool = False) -> None:
        with self._talking():
            clients = self._client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.clients))
        self._on_workers(remote.keep_only, [client for client in clients if client != self._client.id or not leaving])

    def _on_workers(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> dict[str, Any]:
        """The answers of the workers that are still there."""
        with self._talking():
            answers = self._client.run(function, *arguments, on_error="return", **options)
        for worker, answer in answers.items():
            # Dask reports a lost worker as an OSError too, but one with no error number.
            if isinstance(answer, OSError) and answer.errno and not isinstance(answer, ConnectionError):
                raise RecdbError(f"The worker {worker} cannot store the models ({answer.strerror}). {KEPT}")
            if isinstance(answer, Exception) and not isinstance(answer, OSError):
                raise answer
        return {worker: answer for worker, answer in answers.items() if not isinstance(answer, Exception)}

    @contextmanager
    def _talking(self) -> Iterator[None]:
        if self._client.status != "running":
            raise self._lost()
        try:
            yield
        except (OSError, CancelledError):
            raise self._lost() from None

    def _lost(self) -> RecdbError:
        return RecdbError(f"The scheduler at {self._address} is gone. Start it and run the command again. {KEPT}")


def _or_error(call: Callable[[], str]) -> str | ImportError:
    try:
        return call()
    except ImportError as error:
        return error


@contextmanager
def _quiet_dask() -> Iterator[None]:
    """A file to load is a large task by design, and recdb reports a lost connection itself."""
    levels = {logger: logger.level for logger in map(logging.getLogger, ("distributed", "distributed.client"))}
    try:
        for logger in levels:
            logger.setLevel(logging.CRITICAL)
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
