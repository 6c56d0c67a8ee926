"""Python's garbage collector, tuned for a process that is all ours."""

import atexit
import gc


def collect_seldom() -> None:
    """Imports and batches are many objects with no garbage among them, which the collector would
    by default go through again and again, and once more at exit.
    """
    gc.freeze()
    gc.set_threshold(100_000, 10, 10)
    atexit.register(gc.freeze)
