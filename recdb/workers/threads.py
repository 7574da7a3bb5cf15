"""Running a job's blocks, a few at a time."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Self, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
SECONDS_BETWEEN_CHECKS = 1


@dataclass(frozen=True)
class Parcel:
    """What all blocks of a step read. A worker elsewhere gets the files that `pack` names, and gives them to `open`."""

    value: Any
    pack: Callable[[], tuple[Path, list[Path]]]  # a folder, and the files in it that count
    open: Callable[[Path], Any]


class Workers:
    """This machine's threads. A subclass sends the same tasks somewhere else."""

    is_remote = False

    def __init__(self, slots: int, executor: Executor | None = None) -> None:
        self.slots = slots
        self._executor = executor or ThreadPoolExecutor(slots)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown(cancel_futures=True)

    def run(
        self,
        task: Callable[..., Result],
        items: Iterable[Item],
        parcel: Parcel | None = None,
        *,
        ordered: bool = False,
        spare: int = 0,
    ) -> Iterator[tuple[Item, Result]]:
        """Each item with `task(item)`, or `task(parcel.value, item)`, as it finishes or else in order.

        An item is drawn only when a slot is free, or one of the `spare` places in the queue.
        """
        submit, waiting = self._submitter(task, parcel), iter(items)
        running: dict[Future[Result], Item] = {}

        def fill() -> None:
            running.update((submit(item), item) for item in islice(waiting, max(0, self.slots + spare - len(running))))

        fill()
        while running:
            done, _ = wait(list(running)[: 1 if ordered else None], SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED)
            if not done:
                self._check()
            for future in done:
                item = running.pop(future)
                try:
                    result = self._result(future)
                except TryAgain:
                    running = {submit(item): item, **running}
                    continue
                fill()
                yield item, result

    def _submitter(self, task: Callable[..., Result], parcel: Parcel | None) -> Callable[[Any], Future[Result]]:
        return partial(self._executor.submit, partial(task, parcel.value) if parcel else task)

    def _result(self, future: Future[Result]) -> Result:
        return future.result()

    def _check(self) -> None:
        """Called while nothing finishes."""


class TryAgain(Exception):
    """A worker could not run its block, and now can."""
