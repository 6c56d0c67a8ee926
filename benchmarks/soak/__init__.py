"""All three topics at once for a long time, while workers are killed."""

import os
import time
from collections import defaultdict
from pathlib import Path
from statistics import quantiles
from typing import Any

import click

from benchmarks.engine.latency import Feed
from benchmarks.engine.rig import Rig, Trial
from benchmarks.interfaces.features import CLAMOR
from benchmarks.soak.comparison import compare
from benchmarks.soak.load import Load
from benchmarks.usage import measure, resident_mb
from deploy.servers import ServerError
from deploy.servers.process import Child

_KILL_AFTER, _TAKEOVER_SECONDS = 4, 25
_CONDITIONS = ["", "posts alone", "with a call", "with speech and summaries busy", "after a kill"]
"""A post that waits through several counts under the last of them."""


def run(
    data: Path | None,
    minutes: int = 20,
    rate: int = 300,
    database: str = "postgres",
    recognizer: str = "parakeet",
) -> dict[str, Any]:
    """Two workers take steady posts, a live call, and each minute a burst of documents and speech.

    One of them is killed in every second burst, and started again. It fails unless the database
    then equals that of `clamor run`. There is no peer, so `ratio` is null.
    """
    if data is None:
        raise ServerError("This benchmark needs --data.")
    os.environ["CLAMOR_RECOGNIZER"] = recognizer
    with Rig() as rig, rig.trial(rig.topic(), database) as trial:
        load = Load(data, trial.folder, minutes, rate)
        soak = Soak(rig, trial, load)
        for minute in range(-1, minutes):
            soak.minute(minute)
            click.echo(f"Minute {minute + 1}: {soak.memory[-1]} MB, {soak.latency()}", err=True)
        soak.finish()
        report = {"kills": soak.kills, "latency_ms": soak.latency(), "memory_mb": soak.memory}
        click.echo(f"Comparing with a clean run. So far: {report}", err=True)
        clean = trial.folder / "clean.db"
        for command in load.without_a_broker():
            measure([*CLAMOR, *command, f"--db={clean}"])
        return report | {"equal_rows": compare(trial.db, str(clean)), "ratio": None}


class Soak:
    def __init__(self, rig: Rig, trial: Trial, load: Load) -> None:
        self.kills = 0
        self.memory: list[int] = []
        """Of the worker that is never killed, after each minute."""
        self._trial, self._load = trial, load
        self._senders: list[Child] = []
        self._steady, self._victim = trial.start(None), trial.start(None)
        trial.wait(lambda: all("Reading" in worker.output() for worker in trial.children))
        self._feed = Feed(rig, trial)
        self._feed.deliver(load.primer)
        self._feed.delays.clear()
        self._conditions: dict[int, str] = {}
        """For each second."""
        self._start, self._sent, self._killed_at = time.monotonic(), 0, 0.0

    def minute(self, number: int) -> None:
        """Minute -1 has only posts."""
        begins = self._start + 60 * (number + 1)
        for command in self._load.commands(number) if number >= 0 else ():
            self._senders.append(self._send(command))
        kill_due = number >= 0 and number % 2 == 1
        while (now := time.monotonic()) < begins + 60:
            self._post(now)
            if int(now) not in self._conditions:
                self._trial.check()
                self._conditions[int(now)] = self._condition(number, now)
            if kill_due and now > begins + _KILL_AFTER:
                kill_due, self._killed_at = False, now
                self._kill()
            time.sleep(0.01)
        self.memory.append(round(resident_mb(self._steady.process.pid)))

    def finish(self) -> None:
        self._feed.deliver(self._load.posts[self._sent :])
        for sender in self._senders:
            if sender.process.wait():
                raise ServerError(f"A sender failed:\n{sender.output()}")
            sender.kill()
        self._trial.check()
        for worker in self._trial.children:
            worker.stop()
        measure([*self._trial.worker(), "--until-idle"])

    def latency(self) -> dict[str, dict[str, int]]:
        """Of posts, from when each was due until its results could be read."""
        delays = defaultdict(list)
        for due, delay in self._feed.delays:
            if due + delay >= self._start:
                moments = range(int(due), int(due + delay) + 1)
                met = {self._conditions.get(moment, "") for moment in moments}
                delays[max(met, key=_CONDITIONS.index)].append(1000 * delay)
        cuts = {name: quantiles(delays[name], n=100) for name in _CONDITIONS[1:] if delays[name]}
        return {
            name: {"posts": len(delays[name]), "p50": round(at[49]), "p99": round(at[98])}
            for name, at in cuts.items()
        }

    def _post(self, now: float) -> None:
        rate = self._load.rate
        for sample in self._load.posts[self._sent : int((now - self._start) * rate)]:
            self._feed.send(sample, self._start + self._sent / rate)
            self._sent += 1
        self._feed.caught_up()

    def _condition(self, minute: int, now: float) -> str:
        if minute < 0:
            return "posts alone"
        if now < self._killed_at + _TAKEOVER_SECONDS:
            return "after a kill"
        [(documents,)] = self._trial.rows("SELECT count(*) FROM summaries")
        [(recordings,)] = self._trial.rows("SELECT count(*) FROM recordings WHERE complete")
        done = documents >= self._load.documents * (minute + 1) and recordings > minute
        return "with a call" if done else "with speech and summaries busy"

    def _send(self, command: list[str]) -> Child:
        where = [f"--broker={self._trial.broker}", f"--topic-prefix={self._trial.prefix}"]
        log = self._trial.folder / f"sender-{len(self._senders)}.log"
        return Child([*CLAMOR, *command, *where], log)

    def _kill(self) -> None:
        self._victim.kill()
        self._trial.children.remove(self._victim)
        self._victim = self._trial.start(None)
        self.kills += 1
