"""What a process uses, read from outside so that every side is measured in the same way."""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from typing import Any, NamedTuple, Self

import psutil

from deploy.servers.process import Command, ServerError


class Usage(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    output: str
    peak_mb: float


class Peak:
    """The most memory that a process holds while the `with` block lasts, sampled every 20 ms."""

    def __init__(self, pid: int) -> None:
        self.mb = 0.0
        self._pid = pid
        self._done = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._done.set()

    def _watch(self) -> None:
        with suppress(psutil.NoSuchProcess):
            while not self._done.wait(0.02):
                self.mb = max(self.mb, resident_mb(self._pid))


def measure(command: Command, **options: Any) -> Usage:
    """Run a command to its end. CPU is user and system time, with that of its children."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.monotonic()
        process = subprocess.Popen(command, stdout=out, stderr=errors, **options)
        with Peak(process.pid) as peak:
            _, status, used = os.wait4(process.pid, 0)
        wall = time.monotonic() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        errors.seek(0)
        if process.returncode:
            raise ServerError(f"{' '.join(map(str, command))} failed:\n{errors.read()[-3000:]}")
        return Usage(used.ru_utime + used.ru_stime, wall, out.read(), peak.mb)


def cpu_seconds(pid: int) -> float:
    """The user and system time so far of a running process, its threads and its children."""
    total = 0.0
    for process in _family(pid):
        with suppress(psutil.NoSuchProcess):
            used = process.cpu_times()
            total += used.user + used.system + used.children_user + used.children_system
    return total


def resident_mb(pid: int) -> float:
    return psutil.Process(pid).memory_info().rss / 1e6


def _family(pid: int) -> list[psutil.Process]:
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]
