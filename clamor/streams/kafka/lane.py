"""Carries one topic into the pipeline, through rebalances and outages."""

import logging
import time
from collections.abc import Callable
from functools import partial
from threading import Event
from typing import Any

from clamor.settings import Settings
from clamor.storage.database import Unavailable
from clamor.storage.positions import Move, Position, PositionMoved
from clamor.streams.batch import Batch
from clamor.streams.commit import Tally
from clamor.streams.kafka import offsets
from clamor.streams.kafka.broker import Broker, BrokerError, Topic, topic_name
from clamor.streams.kafka.consumer import Membership
from clamor.streams.kafka.metrics import Metrics
from clamor.streams.pipeline import Pipeline

log = logging.getLogger(__name__)

_FIRST_BYTES, _CACHED_BYTES, _MOST_BYTES = 1 << 14, 8 << 20, 16 << 20
_QUICK_SECONDS = 0.1
"""A quick batch is best kept within the processor's cache. A slow one gains by growing, since its
keys then share more states and index pages."""
_BATCH_SECONDS = 2.5
"""Batches grow until they take this long, which keeps rebalances and shutdowns prompt."""
_STUCK_SECONDS = 300


class Lane:
    def __init__(
        self,
        settings: Settings,
        pipeline: Pipeline,
        broker: Broker,
        metrics: Metrics,
        until_idle: bool,
    ) -> None:
        self.stop = Event()
        self.kind = pipeline.kind
        self.tally = Tally()
        self.failure: Exception | None = None
        self._settings = settings
        self._pipeline = pipeline
        self._broker = broker
        name = topic_name(settings, self.kind.name)
        self._topic = broker.ensure_topic(name, self.kind.topic_config)
        self._metrics = metrics
        self._until_idle = until_idle
        self._membership: Membership | None = None
        self._trouble: str | None = None
        self._batch_bytes = _FIRST_BYTES
        self._active_at = time.monotonic()
        self._watch = self.kind.watch(pipeline.store, self._mark) if self.kind.watch else None
        pipeline.patience.stop = self.stop

    def run(self) -> None:
        """Returns when `stop` is set, after the batch in hand, or when caught up if so asked."""
        try:
            self._run()
        except Exception as error:
            log.exception("The lane for %s has stopped.", self.kind.name)
            self.failure = error

    def _run(self) -> None:
        with self._pipeline.background():
            pause = 0.0
            while not self.stop.wait(pause):
                started = self._active_at = time.monotonic()
                try:
                    if self._read():
                        break
                    pause = 0
                except PositionMoved:
                    log.warning("Another worker stored this batch first. Going on from there.")
                    pause = 0
                except (BrokerError, Unavailable) as error:
                    log.warning("%s. Going on from the stored positions.", str(error).rstrip("."))
                    pause = min(pause * 2 + 0.2, 10) if time.monotonic() < started + 60 else 0.2
        if not self.stop.is_set():
            self._pipeline.drain()

    def watch(self) -> None:
        """Notice a recreated topic or new partitions, and measure the lag. Call it now and then."""
        if self.failure and time.monotonic() > self._active_at + 60:
            self._active_at = time.monotonic()
            log.error("%s", self.stuck())
        try:
            self._topic = self._describe()
            self._metrics.observe(self._pipeline.store, self._topic, self._lag())
            self._trouble = None
        except (BrokerError, Unavailable) as error:
            if str(error) != self._trouble:
                log.warning("%s", error)
            self._trouble = str(error)

    def stuck(self) -> str | None:
        """Why a restart would help. An outage is no reason."""
        if self.failure:
            return f"The lane for {self.kind.name} has stopped: {self.failure}"
        silent = time.monotonic() - self._active_at
        if silent > _STUCK_SECONDS and not self._pipeline.patience.outage:
            return f"A batch has taken {silent:.0f} s."
        return None

    def unready(self) -> str | None:
        if not self._membership or self._membership.positions is None:
            return self.stuck() or self._trouble or "Waiting to join the consumer group."
        return self._pipeline.patience.outage or self._trouble

    def _read(self) -> bool:
        """Read until we stop, or the topic changes. True if we are caught up and should end."""
        self._topic = topic = self._describe()
        checked_at = 0.0
        with Membership(
            self._settings, self.kind, topic, partial(self._resume, topic)
        ) as self._membership:
            while not self.stop.is_set() and self._topic == topic:
                self._active_at = time.monotonic()
                self._pipeline.dispatch.check()
                batch = self._membership.next_batch(self._batch_bytes)
                if self._watch:
                    self._watch.see(batch.events if batch else ())
                due = self._watch.due() if self._watch and not self._membership.backlog else []
                if batch:
                    self._store(batch)
                    del batch  # so that the next one reuses its memory, which is still cached
                elif self._until_idle and self._active_at > checked_at + 0.25:
                    checked_at = self._active_at
                    if self._membership.positions is not None and self._caught_up(topic):
                        self._notify(due + self._watch.parting() if self._watch else [])
                        return True
                self._notify(due)
        return False

    def _notify(self, events: list[Any]) -> None:
        if events:
            self._pipeline.submit(Batch(events=events))

    def _mark(self) -> Callable[[], bool]:
        topic, partitions = self._topic, range(self._topic.partitions)
        ends = self._broker.ends(topic, partitions, readable=True)

        def passed() -> bool:
            stored = offsets.stored_positions(self._pipeline.store, topic, partitions)
            reached = (ends[p] <= (stored[p].next if p in stored else 0) for p in partitions)
            return self._topic != topic or all(reached)

        return passed

    def _store(self, batch: Batch[Any]) -> None:
        tally = self._pipeline.submit(batch)
        seconds = time.monotonic() - self._active_at
        self.tally += tally
        self._metrics.count(self.kind.name, tally, len(batch.gaps), seconds)
        if tally.rejected:
            log.warning("Rejected %d records. `clamor query rejects` says why.", tally.rejected)
        largest = _CACHED_BYTES if seconds < _QUICK_SECONDS else _MOST_BYTES
        growth = min(4, _BATCH_SECONDS / seconds)
        self._batch_bytes = max(_FIRST_BYTES, min(largest, int(self._batch_bytes * growth)))

    def _resume(self, topic: Topic, partitions: list[int]) -> dict[int, Position]:
        stored = offsets.stored_positions(self._pipeline.store, topic, partitions)
        low = self._broker.starts(topic, partitions)
        high = self._broker.ends(topic, partitions, readable=False)
        if self._describe().id != topic.id:
            raise BrokerError(f"The topic {topic.name} was created again")
        batch, positions = Batch[Any](), {}
        for p in partitions:
            positions[p], gap = offsets.where_to_start(topic, p, stored.get(p), low[p], high[p])
            if positions[p] != stored.get(p):
                batch.moves.append(Move(topic.source(p), stored.get(p), positions[p]))
            if gap:
                log.error("Gap in %s from offset %s: %s", gap.source, gap.start, gap.reason)
                batch.gaps.append(gap)
        if batch.moves:
            self._metrics.count(self.kind.name, self._pipeline.submit(batch), len(batch.gaps))
        return positions

    def _describe(self) -> Topic:
        if not (topic := self._broker.topic(self._topic.name)):
            raise BrokerError(f"The topic {self._topic.name} was deleted")
        return topic

    def _lag(self) -> dict[int, int]:
        return offsets.lag(self._pipeline.store, self._broker, self._topic)

    def _caught_up(self, topic: Topic) -> bool:
        """On every partition, so that those of a worker that died are waited for and read."""
        self._topic = self._describe()
        return self._topic == topic and not any(self._lag().values())
