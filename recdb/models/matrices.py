"""What models derive from a corpus: made on first use, and moved to files when it outgrows its share of memory."""

from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from itertools import count
from threading import RLock
from typing import Any, TypeVar, get_type_hints

import numpy as np

from recdb.store.arrays import ArrayStore, array_sizes

Make = TypeVar("Make", bound=Callable[..., Any])
Key = tuple[Callable[..., Any], tuple[Hashable, ...]]
# Making a matrix can take twice its size, so the others give way first.
SHARE_WHILE_MAKING = 0.5
_STORABLE: set[Callable[..., Any]] = set()


def storable(make: Make) -> Make:
    """Marks a function whose result can go into an ArrayStore, as its annotation says. Its arguments name it."""
    _STORABLE.add(make)
    return make


class Matrices:
    """`kept` is a build's store. Storable values of up to `largest_kept` bytes are added to it.

    Beyond `budget` bytes, the values that were used longest ago leave memory, and are mapped when they are next needed.
    """

    def __init__(
        self,
        budget: float = np.inf,
        kept: ArrayStore | None = None,
        largest_kept: float = 0,
        reading: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        self.budget = budget
        self.lock = RLock()
        self._kept, self._largest_kept, self._reading, self._spilled = kept, largest_kept, reading, ArrayStore()
        self._values: dict[Key, Any] = {}
        self._sizes: dict[Key, dict[int, int]] = {}
        self._last_used: dict[Key, int] = {}
        self._clock = count()

    def get(self, make: Callable[..., Any], source: object, arguments: tuple[Hashable, ...]) -> Any:
        key = make, arguments
        self._last_used[key] = next(self._clock)
        if (value := self._values.get(key)) is not None:
            return value
        with self.lock:
            if key not in self._values and make in _STORABLE:
                self._values[key] = self._stored_or_made(key, source)
                self._sizes[key] = array_sizes(self._values[key])
                self._shrink_to(self.budget, spared=key)
            elif key not in self._values:
                self._values[key] = make(source, *arguments)
            return self._values[key]

    def clear(self) -> None:
        with self.lock:
            self._values, self._sizes, self._spilled = {}, {}, ArrayStore()

    def _stored_or_made(self, key: Key, source: object) -> Any:
        (make, arguments), name = key, _name(key)
        store = self._holder(name)
        if store is None:
            self._shrink_to(SHARE_WHILE_MAKING * self.budget)
            value = make(source, *arguments)
            if self._kept is None or sum(array_sizes(value).values()) >= self._largest_kept:
                return value
            self._kept.save(name, value)
            store = self._kept
        with self._reading():
            return store.load(name, get_type_hints(make)["return"])

    def _holder(self, name: str) -> ArrayStore | None:
        return next((store for store in (self._kept, self._spilled) if store and store.has(name)), None)

    def _resident(self) -> int:
        return sum({address: size for sizes in self._sizes.values() for address, size in sizes.items()}.values())

    def _shrink_to(self, size: float, spared: Key | None = None) -> None:
        while (others := [key for key in self._sizes if key != spared]) and self._resident() > size:
            oldest = min(others, key=self._last_used.__getitem__)
            if self._holder(_name(oldest)) is None:
                self._spilled.save(_name(oldest), self._values[oldest])
            del self._values[oldest], self._sizes[oldest]


def _name(key: Key) -> str:
    make, arguments = key
    parts = [make.__module__.rpartition(".")[2], make.__name__.strip("_")]
    return "-".join(parts + [str(getattr(argument, "name", argument)).lower() for argument in arguments])
