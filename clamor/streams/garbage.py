"""Imports and batches are many objects with no garbage among them, which Python's collector would
by default go through again and again.
"""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_THRESHOLDS = (100_000, 10, 10)


def collect_seldom() -> None:
    """For a process that is all ours."""
    gc.freeze()
    gc.set_threshold(*_THRESHOLDS)
    atexit.register(_leave)


def _leave() -> None:
    """The last collection is only slow, but without it torch's bindings report leaks."""
    (gc.unfreeze if "torch" in sys.modules else gc.freeze)()


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """For someone else's process."""
    before = gc.get_threshold()
    gc.set_threshold(*max(before, _THRESHOLDS))
    try:
        yield
    finally:
        if before < _THRESHOLDS:  # else another thread got here first, and restores them
            gc.set_threshold(*before)
