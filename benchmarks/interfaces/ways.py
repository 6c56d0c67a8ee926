"""Does a job through one interface, in new processes and a new database."""

import os
import re
import secrets
import shutil
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import httpx

from benchmarks.interfaces.features import CLAMOR, Job
from benchmarks.usage import Peak, cpu_seconds, measure
from deploy.servers import Kafka, ServerError
from deploy.servers.process import Child, Command


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_mb: float
    """Of the largest process. The broker's CPU and memory are left out."""


class Bench:
    def __init__(self, kafka: Kafka, root: Path) -> None:
        self._kafka = kafka
        self._root = root

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._root))

    def first_start(self, job: Job) -> Cost | None:
        """As after an install, which compiles the modules but not the kernels."""
        return self.cost("cli", job, NUMBA_CACHE_DIR=str(self.folder()))

    def cost(self, way: str, job: Job, **variables: str) -> Cost | None:
        if getattr(job, way) is None:
            return None
        folder = self.folder()
        if job.database:
            shutil.copy(job.database, folder)
        env = os.environ | {f"CLAMOR_{k.upper()}": v for k, v in job.settings.items()} | variables
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        if way == "http":
            cost = _served(job, folder, env)
        elif way == "kafka":
            env |= {"CLAMOR_BROKER": self._kafka.address, "CLAMOR_METRICS": "off"}
            env["CLAMOR_TOPIC_PREFIX"] = secrets.token_hex(6)
            commands = [[*CLAMOR, *(job.kafka or ())], [*CLAMOR, "worker", "--until-idle"]]
            cost = _in_turn(folder, env, *commands)
        elif way == "cli":
            cost = _in_turn(folder, env, [*CLAMOR, *job.cli])
        else:
            cost = _in_turn(folder, env, [sys.executable, "-c", job.python])
        if job.table and (folder / "clamor.db").exists():
            _expect_rows(folder / "clamor.db", job.table)
        shutil.rmtree(folder)
        return cost


def _in_turn(folder: Path, env: dict[str, str], *commands: Command) -> Cost:
    used = [measure(command, cwd=folder, env=env) for command in commands]
    wall, cpu = sum(u.wall_seconds for u in used), sum(u.cpu_seconds for u in used)
    return Cost(wall, cpu, max(u.peak_mb for u in used))


def _served(job: Job, folder: Path, env: dict[str, str]) -> Cost:
    """From the server's start to the last answer."""
    start = time.monotonic()
    server = Child([*CLAMOR, "serve", "--port=0"], folder / "log", cwd=folder, env=env)
    try:
        with Peak(server.process.pid) as peak:
            server.wait_until(lambda: "Ctrl-C" in server.output(), "The server")
            [address] = re.findall(r"http://[\d.:]+", server.output())
            with httpx.Client(base_url=address, timeout=None, trust_env=False) as client:
                for path, file in job.http or ():
                    _ask(client, path, file)
        return Cost(time.monotonic() - start, cpu_seconds(server.process.pid), peak.mb)
    finally:
        server.stop()


def _ask(client: httpx.Client, path: str, file: Path | None) -> None:
    if file is None:
        answer = client.get(path)
    elif path.startswith("/api"):
        answer = client.post(path, content=file.read_bytes())
    else:  # a page's form
        form = dict(httpx.URL(path).params)
        answer = client.post(httpx.URL(path).path, data=form, files={"file": file.read_bytes()})
    if answer.is_error:
        raise ServerError(f"{path} failed: {answer.text[:1000]}")
    if "/search" in path and not answer.json()["complete"]:
        time.sleep(0.1)
        _ask(client, path, file)


def _expect_rows(database: Path, table: str) -> None:
    with closing(sqlite3.connect(database)) as connection:
        if not connection.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchall():
            raise ServerError(f"Nothing was stored in {table}.")
