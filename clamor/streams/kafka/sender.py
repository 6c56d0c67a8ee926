"""Puts events on Kafka, many to a record."""

import time
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Self

from kafka import KafkaProducer
from kafka.partitioner import murmur2

from clamor.errors import TooLarge
from clamor.events import Delete
from clamor.settings import Settings
from clamor.streams.batch import Batch
from clamor.streams.kafka.broker import Broker, explained, kafka_python_config, topic_name
from clamor.streams.kind import load

_TICK_SECONDS = 0.02
_BYTES_UNDER_WAY = 1 << 20


class Sender:
    """An event goes to the partition that Kafka's Java client picks for its key's id.

    With a `rate`, events leave evenly, that many a second.
    """

    def __init__(self, settings: Settings, rate: float | None = None, kind: str = "posts") -> None:
        self._settings = settings
        self._kind = load(kind)
        self._rate = rate
        self._due = 0.0
        self._unacknowledged: deque[tuple[Any, int]] = deque()
        """The future and the size of each record."""
        self._bytes = 0
        with Broker(settings) as broker:
            self.topic = broker.ensure_topic(topic_name(settings, kind), self._kind.topic_config)
        with explained(settings):
            self._producer = KafkaProducer(
                **kafka_python_config(settings),
                acks="all",
                enable_idempotence=True,
                allow_auto_create_topics=False,
                metrics_enabled=False,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *rest: object) -> None:
        try:
            if kind is None:
                self.flush()
        finally:
            self._producer.close(timeout=0)

    def send(self, batch: Batch[Any]) -> list[TooLarge]:
        """Rejects and gaps travel too, so that a worker stores what `clamor run` would.

        Returns an error for each event that was left out.
        """
        encode, refused = self._kind.encode, []
        for events in self._paced(batch.events):
            lines = defaultdict(list)
            for event in events:
                key = event.post_id if isinstance(event, Delete) else self._kind.key(event)[1]
                try:
                    line = encode(event)
                except TooLarge as error:
                    refused.append(error)
                else:
                    lines[_hash(key) % self.topic.partitions].append(line)
            self._produce(lines)
        if others := [*map(encode, batch.rejects), *map(encode, batch.gaps)]:
            self._produce({0: others})
        return refused

    def flush(self) -> None:
        """Returns once the broker has acknowledged everything, and raises if it will not."""
        self._wait_for_all_but(-1)

    def _wait_for_all_but(self, size: int) -> None:
        with explained(self._settings):
            while (waiting := self._unacknowledged) and (
                self._bytes > size or waiting[0][0].is_done
            ):
                future, length = waiting.popleft()
                self._bytes -= length
                future.get()

    def _produce(self, lines: dict[int, list[bytes]]) -> None:
        self._wait_for_all_but(_BYTES_UNDER_WAY)  # so that small files need no round trip each
        with explained(self._settings):
            for partition, some in lines.items():
                for record in _pack(some, self._kind.record_bytes):
                    future = self._producer.send(self.topic.name, record, partition=partition)
                    self._unacknowledged.append((future, len(record)))
                    self._bytes += len(record)

    def _paced(self, events: Sequence[Any]) -> Iterator[Sequence[Any]]:
        if not self._rate:
            yield events
            return
        size = max(1, round(self._rate * _TICK_SECONDS))
        for start in range(0, len(events), size):
            # Catch up after a short delay, but do not make a burst of a long one.
            now = time.monotonic()
            self._due = max(self._due or now, now - 1)
            time.sleep(max(0, self._due - now))
            yield (lot := events[start : start + size])
            self._due += len(lot) / self._rate


@lru_cache(maxsize=1 << 17)
def _hash(key: str) -> int:
    return int(murmur2(key.encode())) & 0x7FFFFFFF


def _pack(lines: Iterable[bytes], limit: int) -> Iterator[bytes]:
    record: list[bytes] = []
    size = 0
    for line in lines:
        if record and size + len(line) > limit:
            yield b"\n".join(record)
            record, size = [], 0
        record.append(line)
        size += len(line) + 1
    yield b"\n".join(record)
