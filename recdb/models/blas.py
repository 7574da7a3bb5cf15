"""Keeping dense products on the calling thread."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

# SciPy has a BLAS of its own, which the controller covers only if it is loaded.
import scipy.linalg  # noqa: F401
from threadpoolctl import ThreadpoolController

_lock = Lock()
_limit = ExitStack()
_users = 0
_controller = cache(ThreadpoolController)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """BLAS's own threads would compete with recdb's, and change the rounding. The last user lifts the limit."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
