"""What follows a commit: notes for the second stages, result topics and webhooks."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Event, Lock, Thread

from clamor.errors import ClamorError, DeliveryFailed
from clamor.processors import Changes, Stage
from clamor.settings import Settings
from clamor.storage import upkeep
from clamor.storage.database import Conflict, Unavailable
from clamor.storage.outbox import Letter
from clamor.storage.store import Store
from clamor.streams.kafka.publisher import Publisher
from clamor.streams.outbox.couriers import Courier, Relay, StageCourier
from clamor.streams.outbox.webhooks import deliverers

log = logging.getLogger(__name__)

_IDLE_SECONDS = 1
"""How often to look for messages that other processes left."""
_DRAIN_SECONDS = 15
"""How long a process that is about to end waits for a destination that takes nothing."""
_LONGEST_PAUSE = 60


class Dispatch:
    def __init__(
        self, store: Store, settings: Settings, kind: str, stages: Sequence[Stage], publish: bool
    ) -> None:
        self.turn = Lock()
        """Held by a large batch or a stage: Python threads side by side only slow each other."""
        self._store = store
        self._stages = [StageCourier(store, stage, self.messages, self.turn) for stage in stages]
        self._relays = [
            Relay(store, destination, _each(deliver), at_once=1)
            for destination, deliver in deliverers(settings).items()
            if stages
        ]
        self._publisher = Publisher(settings, kind) if publish else None
        if self._publisher:
            self._relays.append(
                Relay(store, self._publisher.destination, self._publisher.deliver, at_once=1000)
            )
        self._news = {courier: Event() for courier in (*self._stages, *self._relays)}
        self._failure: tuple[str, Exception] | None = None

    def messages(self, changes: Changes) -> list[tuple[str, bytes]]:
        """What must enter the outbox together with `changes`."""
        messages = [(message.destination, message.payload) for message in changes.messages]
        for courier in self._stages:
            if note := courier.stage.note(changes):
                messages.append((courier.destination, note))
        if self._publisher:
            messages += [(self._publisher.destination, p) for p in self._publisher.pack(changes)]
        return messages

    def wake(self) -> None:
        for news in self._news.values():
            news.set()

    def check(self) -> None:
        """Raise what ended a background thread, so that no work stops unnoticed."""
        if self._failure:
            destination, error = self._failure
            raise ClamorError(f"{destination} failed: {error!r}. Its input is kept.") from error

    def drain(self) -> None:
        # One stage's results can be another's notes, so go round until all are idle.
        while sum(courier.step() for courier in self._stages):
            pass
        for relay in self._relays:
            self._flush(relay)
        upkeep.trim_commits(self._store)

    @contextmanager
    def running(self) -> Iterator[None]:
        stop = Event()
        threads = [
            Thread(target=self._serve, args=(courier, stop), name=courier.destination, daemon=True)
            for courier in self._news
        ]
        threads.append(Thread(target=self._tidy, args=(stop,), name="tidy", daemon=True))
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stop.set()
            self.wake()
            for thread in threads:
                thread.join()
        self.check()

    def _serve(self, courier: Courier, stop: Event) -> None:
        failures = 0
        while not stop.is_set():
            self._news[courier].clear()
            try:
                while not stop.is_set() and courier.waiting() and courier.lead() and courier.step():
                    failures = 0
                    if not courier.behind:
                        break  # or under a steady flow it would run after every batch
            except (DeliveryFailed, Unavailable, Conflict) as error:
                failures += 1
                stop.wait(_back_off(courier, error, failures))
            except Exception as error:
                log.exception("%s failed.", courier.destination)
                self._failure = courier.destination, error
                break
            else:
                stop.wait(courier.pause)
                self._news[courier].wait(_IDLE_SECONDS)
        with suppress(Unavailable):
            courier.resign()

    def _tidy(self, stop: Event) -> None:
        while not stop.wait(60):
            with suppress(Unavailable, Conflict):
                upkeep.trim_commits(self._store)

    def _flush(self, relay: Relay) -> None:
        failures, deadline = 0, time.monotonic() + _DRAIN_SECONDS
        while relay.waiting():
            try:
                if relay.lead() and relay.step():
                    failures, deadline = 0, time.monotonic() + _DRAIN_SECONDS
                    continue
                pause = relay.pause
            except DeliveryFailed as error:
                failures += 1
                pause = _back_off(relay, error, failures)
            if time.monotonic() + pause > deadline:
                log.warning("Messages for %s stay in the outbox for now.", relay.destination)
                break
            time.sleep(pause)
        relay.resign()


def _back_off(courier: Courier, error: Exception, failures: int) -> float:
    asked = error.retry_after if isinstance(error, DeliveryFailed) else None
    pause = max(asked or 0, min(0.25 * 2.0 ** min(failures, 10), _LONGEST_PAUSE))
    log.warning("%s: %s. Trying again in %g s.", courier.destination, error, pause)
    return pause


def _each(deliver: Callable[[bytes], None]) -> Callable[[Sequence[Letter]], None]:
    def deliver_all(letters: Sequence[Letter]) -> None:
        for letter in letters:
            deliver(letter.payload)

    return deliver_all
