"""One membership of the consumer group: it turns records into batches."""

import logging
import time
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from operator import itemgetter
from typing import Any, Self

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition

from clamor.settings import Settings
from clamor.storage.positions import Move, Position
from clamor.streams.batch import Batch, Origin
from clamor.streams.kafka.broker import BrokerError, Topic, librdkafka_config
from clamor.streams.kind import Kind

log = logging.getLogger(__name__)

_IDLE_SECONDS = 0.2
_JOINING_SECONDS = 0.03
_LOT_BYTES = 1 << 19
"""Records are decoded in lots that fit the processor's cache."""

_Lot = tuple[int, list[Any], Sequence[Any]]
"""The number of its first record in the batch, and each record's partition and offset."""

_CONFIG = {
    # The database knows where we are. Kafka must neither commit for us nor pick an offset.
    "enable.auto.commit": False,
    "enable.auto.offset.store": False,
    "auto.offset.reset": "error",
    "isolation.level": "read_committed",
    "check.crcs": True,
    # The end of a partition is reported with its offset, which passes aborted transactions.
    "enable.partition.eof": True,
    # Taking over a partition loads no state, so the plain protocol and short time-outs are best.
    "partition.assignment.strategy": "roundrobin",
    "session.timeout.ms": 6000,
    "heartbeat.interval.ms": 500,
    "fetch.wait.max.ms": 100,
    # A backlog comes one partition at a time, so that a batch has few keys with many events each.
    "max.partition.fetch.bytes": 8 << 20,
    "fetch.max.bytes": 8 << 20,
    "queued.min.messages": 10_000,
    "fetch.queue.backoff.ms": 5,
}


class Membership:
    """After any trouble, close it and make another, which starts from the database again.

    `resume` is given the partitions assigned to us, and returns the position of each.
    """

    def __init__(
        self,
        settings: Settings,
        kind: Kind,
        topic: Topic,
        resume: Callable[[list[int]], dict[int, Position]],
    ) -> None:
        self.topic = topic
        self.positions: dict[int, Position] | None = None
        """Of our partitions, after the last batch. None while we wait for an assignment."""
        self.backlog = True
        """Whether records may have been left waiting by the last batch."""
        self._kind = kind
        self._resume = resume
        self._offered: list[int] | None = None
        self._record_bytes = float(_LOT_BYTES)
        self._reported_at = 0.0
        group = {"group.id": topic.name}
        self._consumer = Consumer(librdkafka_config(settings) | _CONFIG | group)
        self._consumer.subscribe([topic.name], on_assign=self._assigned, on_revoke=self._revoked)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with suppress(KafkaException):
            self._consumer.close()
        self.positions = None

    def next_batch(self, size: int) -> Batch[Any] | None:
        """What has arrived, up to about `size` bytes. Store it before asking for the next."""
        self._report()
        try:
            if self._offered is not None:
                self._take_over(self._offered)
            batch, reached = self._gather(size)
        except KafkaException as error:
            raise BrokerError(f"Kafka: {error.args[0].str()}") from None
        if self.positions:
            batch.moves = self._advance(self.positions, reached)
        return batch if batch.moves else None

    def _gather(self, size: int) -> tuple[Batch[Any], dict[int, int]]:
        """A batch, and the offset that it reaches in each partition."""
        lots: list[_Lot] = []
        ends: dict[Any, Any] = {}

        def locate(n: int) -> Origin:
            first, partitions, offsets = lots[bisect_right(lots, n, key=itemgetter(0)) - 1]
            return Origin(self.topic.source(partitions[n - first]), str(offsets[n - first]))

        batch, count = Batch[Any](locate), 0
        for records, values in self._fetch(size, ends):
            partitions, offsets, lasts = _places_of(records)
            lots.append((count, partitions, offsets))
            batch.extend(self._kind.decode_any(values, partial(_shifted, locate, count)), count)
            count += len(records)
            for partition, last in lasts.items():
                ends[partition] = max(last + 1, ends.get(partition, 0))
        return batch, ends

    def _fetch(
        self, size: int, ends: dict[Any, Any]
    ) -> Iterator[tuple[list[Message], list[bytes]]]:
        """Records and their values, in lots. Ends of partitions that are met go into `ends`."""
        wanted, wait = 1, _JOINING_SECONDS if self.positions is None else _IDLE_SECONDS
        self.backlog = True
        while self.backlog and size > 0:
            records = self._consumer.consume(wanted, wait)
            if not self.positions:
                return
            self.backlog = len(records) == wanted
            if any(map(Message.error, records)):
                ends.update(_end_of_partition(event) for event in records if event.error())
                records = [record for record in records if not record.error()]
            if records:
                values: list[Any] = list(map(Message.value, records))
                if not all(values):
                    values = [value or b"" for value in values]
                taken = sum(map(len, values)) + 64 * len(values)
                self._record_bytes = max(taken / len(values), self._record_bytes / 8)
                size -= taken
                yield records, values
            # Only a count can be asked for, and a record may hold one post or thousands.
            wanted = max(1, int(min(size, _LOT_BYTES) / self._record_bytes))
            wait = self._kind.linger

    def _advance(self, positions: dict[int, Position], reached: dict[int, int]) -> list[Move]:
        moves = []
        for partition, offset in reached.items():
            if not (old := positions.get(partition)) or offset < old.next:
                raise BrokerError(f"Kafka sent {self.topic.source(partition)} out of turn")
            if offset > old.next:
                positions[partition] = new = Position(offset, old.mark)
                moves.append(Move(self.topic.source(partition), old, new))
        return moves

    def _assigned(self, consumer: Consumer, assigned: list[TopicPartition]) -> None:
        # This runs inside `consume`, whose list could then mix records from before and after
        # the rebalance. So fetch nothing until that call has returned and its list is dropped.
        consumer.assign([])
        self.positions, self._offered = None, [place.partition for place in assigned]

    def _revoked(self, consumer: Consumer, _revoked: list[TopicPartition]) -> None:
        consumer.unassign()
        self.positions = self._offered = None

    def _take_over(self, partitions: list[int]) -> None:
        self.positions, self._offered = self._resume(partitions), None
        if partitions:
            self._consumer.assign(self._places())
        log.info("Reading %s, partitions %s.", self.topic.name, sorted(partitions))

    def _places(self) -> list[TopicPartition]:
        positions = self.positions or {}
        return [TopicPartition(self.topic.name, p, at.next) for p, at in positions.items()]

    def _report(self) -> None:
        """Tell Kafka our offsets, only so that its own tools can show the lag."""
        if self.positions and time.monotonic() > self._reported_at + 2:
            self._reported_at = time.monotonic()
            with suppress(KafkaException):
                self._consumer.commit(offsets=self._places(), asynchronous=True)


def _places_of(records: list[Message]) -> tuple[list[Any], Sequence[Any], dict[Any, Any]]:
    """Each record's partition and offset, and the last offset in each partition."""
    partitions = list(map(Message.partition, records))
    run = range(records[0].offset() or 0, (records[-1].offset() or 0) + 1)
    if len(run) == len(records) == partitions.count(partitions[0]):
        return partitions, run, {partitions[0]: run[-1]}
    offsets = list(map(Message.offset, records))
    return partitions, offsets, dict(zip(partitions, offsets, strict=True))


def _end_of_partition(event: Message) -> tuple[Any, Any]:
    error = event.error()
    if error and error.code() != KafkaError._PARTITION_EOF:
        raise BrokerError(f"Kafka: {error.str()}")
    return event.partition(), event.offset()


def _shifted(locate: Callable[[int], Origin], first: int, n: int) -> Origin:
    return locate(first + n)
