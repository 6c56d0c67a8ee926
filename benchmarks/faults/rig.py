"""Workers, a topic and a database to do things to, and the comparison with a clean run."""

import random
import secrets
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa
from confluent_kafka import Producer
from kafka import KafkaAdminClient, KafkaConsumer, TopicPartition

from benchmarks.faults.stream import Record, synthetic_records
from clamor.processors.registry import result_types
from clamor.settings import Settings
from clamor.storage import query, tables
from clamor.storage.store import Store
from clamor.storage.views import views
from clamor.streams.batch import Origin
from clamor.streams.formats import decode
from clamor.streams.kafka import offsets
from clamor.streams.kafka.broker import Broker
from clamor.streams.pipeline import Pipeline
from deploy.servers import Kafka, Postgres
from deploy.servers.process import Child

PARTITIONS = 6
_WAIT_SECONDS = 180


class Fault(AssertionError):
    """The worker did not withstand what was done to it."""


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise Fault(otherwise)


def wait_until(ready: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + _WAIT_SECONDS
    while not ready():
        expect(time.monotonic() < deadline, f"Waited in vain for {what}.")
        time.sleep(0.1)


@dataclass
class Rig:
    kafka: Kafka
    postgres: Postgres | None
    """None: store in SQLite."""
    folder: Path
    size: int
    rounds: int
    """How often a scenario repeats its fault."""
    db: str = ""
    prefix: str = field(default_factory=lambda: f"faults-{secrets.token_hex(4)}")
    random: "random.Random" = field(default_factory=lambda: random.Random(1))

    def __enter__(self) -> Self:
        self.db = self.db or self.new_database()
        self.topic = f"{self.prefix}.posts"
        self.records = synthetic_records(self.size)
        self._settings = Settings(broker=self.kafka.address, partitions=PARTITIONS)
        self._stack = ExitStack()
        self.create_topic()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def new_database(self) -> str:
        if self.postgres:
            return self.postgres.create_database()
        return str(self.folder / f"{secrets.token_hex(4)}.db")

    def admin(self) -> Any:
        return KafkaAdminClient(bootstrap_servers=self.kafka.address)

    def create_topic(self) -> None:
        with Broker(self._settings) as broker:
            broker.ensure_topic(self.topic)

    def worker(self, *options: str) -> Child:
        command = [sys.executable, "-m", "clamor", "worker", "--only=posts", "--metrics=off"]
        command += [f"--broker={self.kafka.address}", f"--topic-prefix={self.prefix}"]
        log = self.folder / f"worker-{secrets.token_hex(4)}.log"
        child = Child([*command, f"--db={self.db}", *options], log, cwd=self.folder)
        self._stack.callback(child.kill)
        return child

    def reading_worker(self) -> Child:
        child = self.worker()
        child.wait_until(lambda: "Reading" in child.output(), "A worker")
        return child

    def stop(self, *workers: Child) -> None:
        for worker in workers:
            expect(worker.running, f"A worker ended by itself:\n{worker.output()}")
            worker.stop()
            expect(worker.process.returncode == 0, f"SIGTERM was not clean:\n{worker.output()}")

    def finish(self) -> None:
        """Run a worker until everything is stored."""
        worker = self.worker("--until-idle")
        try:
            code = worker.process.wait(_WAIT_SECONDS)
        except subprocess.TimeoutExpired:
            code = None
        expect(code == 0, f"The last worker did not catch up:\n{worker.output()}")

    def producer(self, **config: Any) -> Producer:
        given = {name.replace("_", "."): value for name, value in config.items()}
        fixed = {"bootstrap.servers": self.kafka.address, "enable.idempotence": True}
        return Producer(fixed | {"partitioner": "murmur2_random", "log_level": 0} | given)

    def produce(self, records: Sequence[Record], producer: Producer | None = None) -> None:
        producer = self.producer() if producer is None else producer
        errors = []
        for key, value in records:
            producer.produce(self.topic, value, key, on_delivery=lambda e, _: errors.append(e))
            producer.poll(0)
        expect(not producer.flush(_WAIT_SECONDS) and not any(errors), "Kafka refused records.")

    @contextmanager
    def flowing(self, records: Sequence[Record] = (), **config: Any) -> Iterator[None]:
        """Records trickle in for as long as the block lasts, and the rest come at its end."""
        rest, producer, done = list(records or self.records), self.producer(**config), False

        def trickle() -> None:
            while rest and not done:
                lot = max(1, min(self.size // 600, len(rest) // 200))
                self.produce(rest[:lot], producer)
                del rest[:lot]
                time.sleep(0.02)

        with ThreadPoolExecutor(1) as pool:
            trickling = pool.submit(trickle)
            try:
                yield
            finally:
                done = True
            trickling.result()
        self.produce(rest, producer)

    def consume(self, topic: str) -> Iterator[Any]:
        """Every record of a topic, each partition's in order."""
        with closing(KafkaConsumer(bootstrap_servers=self.kafka.address)) as consumer:
            places = [TopicPartition(topic, p) for p in consumer.partitions_for_topic(topic)]
            consumer.assign(places)
            consumer.seek_to_beginning()
            ends = consumer.end_offsets(places)
            while any(consumer.position(place) < end for place, end in ends.items()):
                yield from chain(*consumer.poll(1000, max_records=10_000).values())

    def lag(self) -> int:
        with Store.open(self.db) as store, Broker(self._settings) as broker:
            return sum(offsets.lag(store, broker, broker.ensure_topic(self.topic)).values())

    def catch_up(self) -> None:
        wait_until(lambda: not self.lag(), "the workers to catch up")

    def events(self) -> int:
        """How many events were committed. Unlike a count of posts, it shows one read twice."""
        with Store.open(self.db) as store, store.reading() as session:
            total = session.connection.scalar(sa.select(sa.func.sum(tables.commits.c.events)))
        return int(total or 0)

    def progress(self) -> None:
        before = self.events()
        wait_until(lambda: self.events() > before, "a commit")

    def rows(self, what: str, db: str | None = None) -> list[query.Row]:
        with Store.open(db or self.db) as store:
            pages = query.pages(store, query.Query(views(result_types())[what]))
            return [row for page in pages for row in page]

    def compare(
        self, records: Sequence[Record] = (), gaps: bool = False, once: bool = True
    ) -> None:
        """With a run of `records` that met no broker. If `once`, none may have been read twice."""
        clean = str(self.folder / f"clean-{secrets.token_hex(4)}.db")
        values = [record.value or b"" for record in records or self.records]
        batch = decode(values, lambda n: Origin("clean", str(n)))
        with Store.open(clean) as store:
            pipeline = Pipeline(store, Settings())
            pipeline.submit(batch)
            pipeline.drain()
        for what in ("posts", "accounts", "campaigns"):
            ours, theirs = self.rows(what), self.rows(what, clean)
            differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
            expect(theirs, f"The clean run has no {what}.")
            expect(ours == theirs, f"{len(ours)} {what}, not {len(theirs)}: {differing[:1]}")
        expect(bool(self.rows("gaps")) == gaps, f"The gaps are {self.rows('gaps')}.")
        ours_rejected, theirs_rejected = (
            sorted(row["payload"] for row in self.rows("rejects", db)) for db in (self.db, clean)
        )
        expect(set(ours_rejected) == set(theirs_rejected), "The rejects differ.")
        if once:
            expect(ours_rejected == theirs_rejected, "A reject was stored twice.")
            expect(self.events() == len(batch.events), f"{self.events()} events were committed.")
