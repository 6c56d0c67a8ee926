"""Reaching Kafka: the settings of both clients, topics and offsets."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from kafka import KafkaAdminClient, TopicPartition, errors
from kafka.admin import OffsetSpec

from clamor.errors import ClamorError
from clamor.settings import Settings

_TIMEOUT_MS = 8000


class BrokerError(ClamorError):
    """Kafka is out of reach, or refused."""


class Topic(NamedTuple):
    name: str
    id: str
    """Changes when the topic is deleted and made again."""
    partitions: int

    def source(self, partition: int) -> str:
        """A partition's name in positions, rejects and gaps."""
        return f"{self.name}[{partition}]"


def topic_name(settings: Settings, kind: str) -> str:
    """It names the topic's consumer group too, so that no lane waits for another to rebalance."""
    return f"{settings.topic_prefix}.{kind}"


def kafka_python_config(settings: Settings) -> dict[str, Any]:
    config = {
        "bootstrap_servers": _address(settings),
        "client_id": "clamor",
        "security_protocol": _protocol(settings),
        "ssl_cafile": settings.kafka_ca,
        "sasl_mechanism": settings.kafka_sasl,
        "sasl_plain_username": settings.kafka_username,
        "sasl_plain_password": settings.kafka_password,
    }
    return config | {"bootstrap_timeout_ms": _TIMEOUT_MS, "reconnect_backoff_max_ms": 2000}


def librdkafka_config(settings: Settings) -> dict[str, Any]:
    config = {
        "bootstrap.servers": _address(settings),
        "client.id": "clamor",
        "security.protocol": _protocol(settings),
        "ssl.ca.location": settings.kafka_ca,
        "sasl.mechanism": settings.kafka_sasl,
        "sasl.username": settings.kafka_sasl and settings.kafka_username,
        "sasl.password": settings.kafka_sasl and settings.kafka_password,
        "reconnect.backoff.max.ms": 2000,
        "enable.metrics.push": False,
        "logger": logging.getLogger("librdkafka"),
    }
    return {name: value for name, value in config.items() if value is not None}


class _LastAttempt(logging.Handler):
    """kafka-python raises only a time-out when it cannot connect. Why it could not, it logs."""

    failure = ""

    def emit(self, record: logging.LogRecord) -> None:
        if str(record.msg).startswith("Bootstrap connection") and isinstance(record.args, tuple):
            cause = str(record.args[1])
            # The last attempt may only have run into the deadline.
            if not (self.failure and re.search("timed out|timeout", cause, re.I)):
                self.failure = cause


_last_attempt = _LastAttempt()
_connections = logging.getLogger("kafka.net.manager")
_connections.addHandler(_last_attempt)
_connections.setLevel(logging.WARNING)
_connections.propagate = False


@contextmanager
def explained(settings: Settings) -> Iterator[None]:
    """Turn the failures of kafka-python into a `BrokerError`."""
    _last_attempt.failure = ""
    try:
        yield
    except (errors.KafkaError, OSError) as error:
        cause = _last_attempt.failure or str(error)
        if settings.kafka_sasl and "disconnected" in cause:
            cause += ", as when the user or password is wrong"  # its answer is often cut off
        raise BrokerError(
            f"Kafka at {settings.broker}: {cause}. Check that it runs, and the kafka_* settings."
        ) from None


class Broker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        with explained(settings):
            self._admin = KafkaAdminClient(
                **kafka_python_config(settings), request_timeout_ms=_TIMEOUT_MS
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._admin.close()

    def topic(self, name: str) -> Topic | None:
        with explained(self._settings):
            (found,) = self._admin.describe_topics([name])
            if (error := errors.for_code(found["error_code"])) is errors.NoError:
                return Topic(name, str(found.get("topic_id") or ""), len(found["partitions"]))
            if error is errors.UnknownTopicOrPartitionError:
                return None
            raise error(name)

    def ensure_topic(self, name: str, config: Mapping[str, str] = {}) -> Topic:
        """A new topic gets three replicas if there are brokers enough, else Kafka's default."""
        if topic := self.topic(name):
            return topic
        with explained(self._settings):
            brokers = len(self._admin.describe_cluster()["brokers"])
            wanted = {
                "num_partitions": self._settings.partitions,
                "replication_factor": 3 if brokers >= 3 else -1,
                "configs": config,
            }
            try:
                self._admin.create_topics({name: wanted})
            except errors.TopicAlreadyExistsError:
                logging.getLogger(__name__).debug("Another process created %s first.", name)
            self._admin.wait_for_topics([name], timeout_ms=30_000)
        return self.ensure_topic(name, config)

    def starts(self, topic: Topic, partitions: Iterable[int]) -> dict[int, int]:
        return self._offsets(topic, partitions, OffsetSpec.EARLIEST, "read_uncommitted")

    def ends(self, topic: Topic, partitions: Iterable[int], readable: bool) -> dict[int, int]:
        """The offset after the last record. If `readable`, it stops at an open transaction."""
        isolation = "read_committed" if readable else "read_uncommitted"
        return self._offsets(topic, partitions, OffsetSpec.LATEST, isolation)

    def _offsets(
        self, topic: Topic, partitions: Iterable[int], spec: int, isolation: str
    ) -> dict[int, int]:
        wanted = {TopicPartition(topic.name, partition): spec for partition in partitions}
        with explained(self._settings):
            found = self._admin.list_partition_offsets(wanted, isolation)
        return {place.partition: answer.offset for place, answer in found.items()}


def _address(settings: Settings) -> str:
    if not settings.broker:
        raise ClamorError("Say where Kafka is, with --broker HOST:PORT or CLAMOR_BROKER.")
    addresses = [address.strip() for address in settings.broker.split(",")]
    for address in addresses:
        host, _, port = address.rpartition(":")
        if not host or "/" in host or not port.isdigit():
            raise ClamorError(f"--broker takes HOST:PORT, such as 127.0.0.1:9092, not {address!r}.")
    return ",".join(addresses)


def _protocol(settings: Settings) -> str:
    if settings.kafka_ca and not Path(settings.kafka_ca).is_file():
        raise ClamorError(f"kafka_ca names {settings.kafka_ca}, which is not a file.")
    tls = "SSL" if settings.kafka_tls or settings.kafka_ca else "PLAINTEXT"
    login = (settings.kafka_sasl, settings.kafka_username, settings.kafka_password)
    if any(login) and not all(login):
        raise ClamorError("SASL needs all of kafka_sasl, kafka_username and kafka_password.")
    return f"SASL_{tls}" if settings.kafka_sasl else tls
