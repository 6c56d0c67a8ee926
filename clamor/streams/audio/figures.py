"""Stores a call's figures as it goes on, where there is no worker to do so."""

from clamor.processors.voip.results import Call, CallSecond
from clamor.storage.store import Store
from clamor.streams.retry import Patience

_PATIENCE_SECONDS = 60


class FigureWriter:
    """Writes once it has `every` seconds, and at the end of the call."""

    def __init__(self, store: Store, every: int) -> None:
        self._store = store
        self._every = every
        self._seconds: list[CallSecond] = []
        self._patience = Patience()
        self._patience.seconds = _PATIENCE_SECONDS

    def add(self, second: CallSecond, call: Call) -> None:
        self._seconds.append(second)
        if call.ended or len(self._seconds) == self._every:
            self._patience(lambda: self._write(call))
            self._seconds.clear()

    def _write(self, call: Call) -> None:
        with self._store.writing() as session:
            session.put([*self._seconds, call])
            session.log(sum(second.frames for second in self._seconds))
