"""Each courier takes one destination's messages out of the outbox, oldest first."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from threading import Lock
from uuid import uuid4

from clamor.errors import DeliveryFailed
from clamor.processors import Changes, Stage
from clamor.storage.outbox import Letter
from clamor.storage.positions import Move, Position, PositionMoved
from clamor.storage.store import Session, Store
from clamor.streams.batch import Origin

log = logging.getLogger(__name__)

_LEASE_SECONDS = 10
_BYTES = 8 << 20


class Courier(ABC):
    """Of all the processes on a database, the one that holds the lease serves the destination."""

    pause: float
    """The shortest time between rounds, which lets messages gather."""

    def __init__(self, store: Store, destination: str) -> None:
        self.destination = destination
        self.behind = False
        """Whether the last step could not take all that waited."""
        self._store = store
        self._name = uuid4().hex
        self._renew_at = 0.0

    @abstractmethod
    def step(self) -> bool:
        """Deal with the oldest messages. False if there were none."""

    def _oldest(self, session: Session, most: int) -> list[Letter]:
        letters = session.outbox.oldest(self.destination, most, _BYTES)
        self.behind = len(letters) == most or sum(len(each.payload) for each in letters) >= _BYTES
        return letters

    def waiting(self) -> bool:
        with self._store.reading() as session:
            return session.outbox.any_for(self.destination)

    def lead(self) -> bool:
        if time.monotonic() >= self._renew_at:
            with self._store.writing() as session:
                if not session.outbox.lease(self.destination, self._name, _LEASE_SECONDS):
                    return False
            self._renew_at = time.monotonic() + _LEASE_SECONDS / 2
        return True

    def resign(self) -> None:
        if self._renew_at:
            self._renew_at = 0
            with self._store.writing() as session:
                session.outbox.lease(self.destination, self._name, 0)


class StageCourier(Courier):
    """Feeds a second stage. The lease only saves work: a position makes each note count once."""

    pause = 0.5

    def __init__(
        self,
        store: Store,
        stage: Stage,
        messages: Callable[[Changes], Sequence[tuple[str, bytes]]],
        turn: Lock,
    ) -> None:
        super().__init__(store, f"stage:{stage.name}")
        self.stage = stage
        self._messages = messages
        self._turn = turn

    def step(self) -> bool:
        with self._turn:
            with self._store.reading() as session:
                old = session.positions.get([self.destination]).get(self.destination)
                if not (notes := self._oldest(session, 1000)):
                    return False
                changes = self.stage.process([note.payload for note in notes], session)
            messages = self._messages(changes)
            move = Move(self.destination, old, Position(old.next + 1 if old else 1))
            try:
                with self._store.writing() as session:
                    session.positions.advance([move], self.stage.version)
                    session.outbox.remove(notes)
                    session.remove(changes.removed)
                    session.put(changes.results)
                    session.outbox.add(messages)
                    session.log()
            except PositionMoved:
                log.debug("Another process ran %s meanwhile.", self.destination)
            return True


class Relay(Courier):
    """Delivers to the outside, at least once: messages are removed only after they arrived."""

    pause = 0.1

    def __init__(
        self,
        store: Store,
        destination: str,
        deliver: Callable[[Sequence[Letter]], None],
        at_once: int,
    ) -> None:
        super().__init__(store, destination)
        self._deliver = deliver
        self._at_once = at_once

    def step(self) -> bool:
        with self._store.reading() as session:
            if not (letters := self._oldest(session, self._at_once)):
                return False
        rejects = []
        try:
            self._deliver(letters)
        except DeliveryFailed as failure:
            if not failure.permanent:
                raise
            log.error("%s refused a message, which is now a reject: %s", self.destination, failure)
            for letter in letters:
                reject = Origin(self.destination, str(letter.id)).reject(
                    str(failure), letter.payload
                )
                reject.kind = "messages"
                rejects.append(reject)
        with self._store.writing() as session:
            session.outbox.remove(letters)
            if rejects:
                session.put(rejects)
                session.log(rejects=len(rejects))
        return True
