"""How long jobs report what they are doing."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

Item = TypeVar("Item")
SECONDS_BETWEEN_LINES = 5


class Progress:
    """Reports nothing. Subclasses show the steps of a job."""

    def track(self, step: str, items: Sequence[Item]) -> Iterator[Item]:
        """Yield the items, which are a step's roughly equal pieces of work."""
        yield from items

    @contextmanager
    def step(self, step: str) -> Iterator[None]:
        """A step that is one piece of work."""
        for _ in self.track(step, [None]):
            yield

    def note(self, text: str) -> None:
        """Tell the user something."""


class StderrProgress(Progress):
    """A bar on a terminal, and a line every few seconds in a log."""

    def track(self, step: str, items: Sequence[Item]) -> Iterator[Item]:
        if items:
            started = time.monotonic()
            yield from (self._bar if sys.stderr.isatty() else self._lines)(step, items)
            self.note(f"{step}: done in {time.monotonic() - started:.1f} s")

    def note(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    def _bar(self, step: str, items: Sequence[Item]) -> Iterator[Item]:
        from rich.console import Console
        from rich.progress import Progress as Bar

        # The time left follows the whole step's pace, since one piece can take longer than rich looks back.
        with Bar(console=Console(stderr=True), transient=True, speed_estimate_period=float("inf")) as bar:
            task = bar.add_task(step, total=len(items))
            bar.advance(task, 0)
            for item in items:
                yield item
                bar.advance(task)

    def _lines(self, step: str, items: Sequence[Item]) -> Iterator[Item]:
        started = due = time.monotonic()
        for done, item in enumerate(items, 1):
            yield item
            now = time.monotonic()
            if now >= due and now - started > 0.5 and done < len(items):
                left = timedelta(seconds=round((now - started) * (len(items) / done - 1)))
                self.note(f"{step}: {done / len(items):.0%}, {left} left")
                due = now + SECONDS_BETWEEN_LINES


SILENT = Progress()
