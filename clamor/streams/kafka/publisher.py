"""Publishes results as JSON, one a record, on the topics PREFIX.results.TABLE."""

from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO
from operator import attrgetter
from typing import TYPE_CHECKING

import msgspec

from clamor.errors import ClamorError, DeliveryFailed
from clamor.processors import Changes
from clamor.results import Result
from clamor.settings import Settings
from clamor.storage.outbox import Letter
from clamor.storage.store import by_kind

if TYPE_CHECKING:
    from confluent_kafka import KafkaError, Message, Producer

_TIMEOUT_SECONDS = 8
_MAX_RECORD = 16 << 20
_UNACKNOWLEDGED = 5000
"""Records that may wait in memory for the broker."""


class _Parcel(msgspec.Struct, array_like=True):
    """One table's part in a transaction, as it waits in the outbox."""

    table: str
    keys: list[str]
    lines: bytes
    topic_config: Mapping[str, str]


class Publisher:
    """Produces through librdkafka: a record a result is too many for kafka-python."""

    def __init__(self, settings: Settings, kind: str) -> None:
        self.destination = f"results:{settings.topic_prefix}.{kind}"
        self._settings = settings
        self._topics: set[str] = set()
        self._producer: Producer | None = None
        self._errors: list[KafkaError] = []

    def pack(self, changes: Changes) -> Iterator[bytes]:
        for kind, rows in by_kind(r for r in changes.removed if r.public and not r.bulky).items():
            keys = ({name: getattr(row, name) for name in kind.key} for row in rows)
            yield _parcel(kind, rows, [{**key, "removed": True} for key in keys])
        for kind, rows in by_kind(r for r in changes.results if r.public and not r.bulky).items():
            yield _parcel(kind, rows, rows)

    def deliver(self, letters: Sequence[Letter]) -> None:
        from confluent_kafka import KafkaException

        try:
            for letter in letters:
                self._produce(letter)
            self._flush()
        except (KafkaException, BufferError, ClamorError) as error:
            if self._producer is not None:
                self._producer.purge()
            self._producer, self._topics, self._errors = None, set(), []
            raise DeliveryFailed(f"Kafka did not take the results: {error}") from None

    def _produce(self, letter: Letter) -> None:
        parcel = msgspec.msgpack.decode(letter.payload, type=_Parcel)
        topic = self._topic(parcel.table, parcel.topic_config)
        produce = self._connect().produce
        head = b'{"message_id":"%d-%d-%%d",' % (letter.stored_at, letter.id)
        for n, (key, line) in enumerate(zip(parcel.keys, BytesIO(parcel.lines), strict=True), 1):
            produce(topic, head % n + line[1:-1], key)
            if n % _UNACKNOWLEDGED == 0:
                self._flush()

    def _flush(self) -> None:
        if self._connect().flush(_TIMEOUT_SECONDS + 2) or self._errors:
            raise DeliveryFailed(self._errors[0].str() if self._errors else "no answer")

    def _topic(self, table: str, config: Mapping[str, str]) -> str:
        from clamor.streams.kafka.broker import Broker

        if (topic := f"{self._settings.topic_prefix}.results.{table}") not in self._topics:
            with Broker(self._settings) as broker:
                broker.ensure_topic(topic, {"max.message.bytes": str(_MAX_RECORD), **config})
            self._topics.add(topic)
        return topic

    def _connect(self) -> "Producer":
        from confluent_kafka import Producer

        from clamor.streams.kafka.broker import librdkafka_config

        if self._producer is None:
            self._producer = Producer(
                librdkafka_config(self._settings)
                | {
                    "enable.idempotence": True,
                    "partitioner": "murmur2_random",
                    "message.max.bytes": _MAX_RECORD,
                    "message.timeout.ms": _TIMEOUT_SECONDS * 1000,
                    "queue.buffering.max.messages": 0,
                    "delivery.report.only.error": True,
                    "on_delivery": self._failed,
                }
            )
        return self._producer

    def _failed(self, error: "KafkaError | None", _message: "Message") -> None:
        if error:
            self._errors.append(error)


def _parcel(kind: type[Result], rows: Sequence[Result], values: Sequence[object]) -> bytes:
    parts = (map(str, map(attrgetter(name), rows)) for name in kind.key)
    keys = list(map(":".join, zip(*parts, strict=True)))
    return msgspec.msgpack.encode(_Parcel(kind.table, keys, _lines(values), kind.topic_config))


_lines = msgspec.json.Encoder().encode_lines
