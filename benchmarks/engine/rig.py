"""The servers of a benchmark, and one trial on them: a fresh database and who fills it."""

import secrets
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

from benchmarks.engine.sides import Side
from benchmarks.engine.synthetic import Sample
from clamor.settings import Settings
from clamor.streams.batch import Origin
from clamor.streams.formats import decode
from deploy.servers import CACHE, Kafka, Postgres, ServerError
from deploy.servers.process import ROOT, Child

PARTITIONS = 12


class Rig(ExitStack):
    """Servers start when first used, and stop on exit."""

    @cached_property
    def kafka(self) -> Kafka:
        return self.enter_context(Kafka(heap_mb=1024))

    @cached_property
    def postgres(self) -> Postgres:
        return self.enter_context(Postgres(settings={"shared_buffers": "1GB"}))

    @cached_property
    def admin(self) -> AdminClient:
        return AdminClient({"bootstrap.servers": self.kafka.address, "log_level": 0})

    def producer(self, **config: Any) -> Producer:
        return Producer(
            {
                "bootstrap.servers": self.kafka.address,
                "enable.idempotence": True,
                "log_level": 3,
                **config,
            }
        )

    def topic(self, kind: str = "posts") -> str:
        name = f"bench-{secrets.token_hex(4)}.{kind}"
        self.admin.create_topics([NewTopic(name, PARTITIONS)])[name].result(60)
        return name

    def fill(self, samples: Iterable[Sample]) -> str:
        """A new topic with one post a record, keyed by account."""
        topic = self.topic()
        producer = self.producer(partitioner="murmur2_random", **{"linger.ms": 20})
        for chunk in _chunks(samples):
            for sample in chunk:
                producer.produce(topic, sample.record, sample.account)
            producer.flush()
        return topic

    def fill_packed(self, samples: Iterable[Sample]) -> str:
        """A new topic, written as `clamor send` writes it."""
        from clamor.streams.kafka.sender import Sender

        topic = self.topic()
        with Sender(Settings(broker=self.kafka.address, topic_prefix=_prefix(topic))) as sender:
            for chunk in _chunks(samples):
                records = [sample.record for sample in chunk]
                sender.send(decode(records, lambda n: Origin("synthetic", str(n))))
            sender.flush()
        return topic

    @contextmanager
    def trial(self, topic: str, database: str) -> Iterator["Trial"]:
        CACHE.mkdir(exist_ok=True)  # on a real disk, which /tmp may not be
        folder = Path(tempfile.mkdtemp(prefix="trial-", dir=CACHE))
        db = self.postgres.create_database() if database == "postgres" else str(folder / "bench.db")
        trial = Trial(self.kafka.address, topic, db, folder)
        try:
            yield trial
        finally:
            trial.close()
            shutil.rmtree(folder)


class Trial:
    """Starts engines on a topic, and watches their database as any reader could."""

    def __init__(self, broker: str, topic: str, db: str, folder: Path) -> None:
        self.topic = topic
        self.children: list[Child] = []
        self.db = db
        self.broker, self.prefix, self.folder = broker, _prefix(topic), folder
        url = db if "://" in db else f"sqlite:///file:{db}?mode=ro&uri=true"
        self._engine = sa.create_engine(url, isolation_level="AUTOCOMMIT")

    def worker(self) -> list[str]:
        """The command for the default job."""
        command = [sys.executable, "-m", "clamor", "worker", "--metrics=off", f"--db={self.db}"]
        return [*command, f"--broker={self.broker}", f"--topic-prefix={self.prefix}"]

    def start(self, side: Side | None, *more: Path) -> Child:
        """Start one of benchmarks/jobs, or else `clamor worker` with its default job."""
        command = side.command(self.broker, self.topic, self.db) if side else self.worker()
        child = Child([*command, *more], self.folder / f"{secrets.token_hex(4)}.log", cwd=ROOT)
        self.children.append(child)
        return child

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        """No rows, until the database and the table have been made."""
        try:
            with self._engine.connect() as connection:
                return list(map(tuple, connection.exec_driver_sql(query)))
        except (sa.exc.OperationalError, sa.exc.ProgrammingError):
            return []

    def counted(self) -> int:
        return sum(int(total or 0) for (total,) in self.rows("SELECT sum(posts) FROM counts"))

    def offsets(self) -> dict[int, int]:
        """How far Clamor has come in each partition. These are committed with the results."""
        rows = self.rows("SELECT source, next FROM positions")
        return {
            int(source[len(self.topic) + 1 : -1]): n for source, n in rows if self.topic in source
        }

    def wait(self, done: Callable[[], bool], seconds: float = 900, pause: float = 0.05) -> None:
        deadline = time.monotonic() + seconds
        while not done():
            self.check()
            if time.monotonic() > deadline:
                raise ServerError(f"Gave up after {seconds} s:\n{self.children[-1].output()}")
            time.sleep(pause)

    def check(self) -> None:
        for child in self.children:
            if not child.running:
                raise ServerError(f"An engine stopped early:\n{child.output()[-3000:]}")

    def close(self) -> None:
        for child in self.children:
            child.kill()
        self._engine.dispose()


def _prefix(topic: str) -> str:
    return topic.rpartition(".")[0]


def _chunks(samples: Iterable[Sample]) -> Iterator[list[Sample]]:
    rest = iter(samples)
    return iter(lambda: list(islice(rest, 50_000)), [])
