"""When a worker is short of CPU, its slow lanes give way to posts."""

import os
import sys
from collections.abc import Callable, Collection
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

T = TypeVar("T")

_NICENESS = {"posts": 0, "audio": 7, "documents": 14}


def niceness(kind: str, kinds: Collection[str]) -> int:
    """Of one lane among those of a worker."""
    return _NICENESS[kind] - min(_NICENESS[each] for each in kinds)


def nicely(increment: int, work: Callable[[], T]) -> T:
    """Threads that `work` starts are as nice. Only on Linux has a thread its own priority."""
    if not increment or sys.platform != "linux":
        return work()
    outcome = Future[T]()

    def run() -> None:
        try:
            os.nice(increment)
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()  # so that Ctrl-C need not wait for a download
    return outcome.result()
