"""Compares the positions in the database with what Kafka holds."""

from collections.abc import Collection
from datetime import UTC, datetime

from clamor.results import Gap
from clamor.storage.positions import Position
from clamor.storage.store import Store
from clamor.streams.kafka.broker import Broker, Topic


def stored_positions(
    store: Store, topic: Topic, partitions: Collection[int]
) -> dict[int, Position]:
    with store.reading() as session:
        found = session.positions.get([topic.source(partition) for partition in partitions])
    return {p: found[topic.source(p)] for p in partitions if topic.source(p) in found}


def where_to_start(
    topic: Topic, partition: int, stored: Position | None, low: int, high: int
) -> tuple[Position, Gap | None]:
    """Go on from the stored position if Kafka still has it. If not, say what was missed."""
    start, end = (stored.next if stored else 0), str(low)
    if stored and stored.mark != topic.id:
        end = "the end"
        reason = "The topic was deleted and created again. Any records left unread are gone."
    elif start < low:
        reason = f"{low - start:,} records expired or were deleted before they were read."
    elif start > high:
        end = str(high)
        reason = "Kafka lost the end of its log, so the partition is read again from its start."
    else:
        return Position(start, topic.id), None
    gap = Gap(topic.source(partition), str(start), end, reason, datetime.now(UTC))
    return Position(low, topic.id), gap


def lag(store: Store, broker: Broker, topic: Topic) -> dict[int, int]:
    """For each partition, how many offsets have yet to be read or recorded as a gap."""
    partitions = range(topic.partitions)
    stored = stored_positions(store, topic, partitions)
    read = {p: position.next for p, position in stored.items() if position.mark == topic.id}
    ends = broker.ends(topic, partitions, readable=True)
    return {partition: max(0, ends[partition] - read.get(partition, 0)) for partition in partitions}
