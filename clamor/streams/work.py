"""Runs the processors over events, in memory, and singles out the events that make one raise."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import msgspec

from clamor.errors import ClamorError, ModelUnavailable
from clamor.events import Key
from clamor.processors import Processor
from clamor.results import Result
from clamor.storage.store import Session

Groups = Mapping[Key, Sequence[Any]]


class TooManyFailures(ClamorError):
    """So many records in a row failed that the fault is unlikely to be theirs."""


class Streak(NamedTuple):
    """How many events in a row have failed, over earlier batches too, and how many may."""

    length: int
    limit: int


class _ProcessorFailed(Exception):
    pass


def grouped(events: Sequence[Any], key: Callable[[Any], Key]) -> Groups:
    groups = defaultdict(list)
    for event in events:
        groups[key(event)].append(event)
    return dict(groups)


class Work:
    """The states of some keys as they were read, and what processing has made of them since.

    States are held encoded, so a processor that raises half-way spoils only its own copies.
    """

    def __init__(
        self,
        session: Session,
        processors: Sequence[Processor[Any, Any]],
        key: Callable[[Any], Key],
        keys: Collection[Key],
        streak: Streak,
    ) -> None:
        self._processors = processors
        self._key = key
        stateful = any(processor.state_type for processor in processors)
        self._loaded = session.states.load([p.name for p in processors], keys if stateful else ())
        self.streak = streak
        self.results: list[Result] = []
        self.failures: list[tuple[Any, str]] = []

    def outdated(self) -> set[Key]:
        """The keys with a state that another model made."""
        return {
            key
            for processor, loaded in zip(self._processors, self._loaded, strict=True)
            for key, version in loaded.versions.items()
            if version != processor.version
        }

    def written_since(self, stamp: int) -> set[Key]:
        return {key for loaded in self._loaded for key, at in loaded.stamps.items() if at >= stamp}

    def forget(self, keys: Collection[Key]) -> None:
        for loaded in self._loaded:
            for key in keys:
                loaded.data.pop(key, None)

    def run(self, events: Sequence[Any], groups: Groups | None = None) -> None:
        """Process `events`. If that raises, halve them until the events at fault stand alone."""
        if not events:
            return
        try:
            self._apply(groups or grouped(events, self._key))
        except _ProcessorFailed as failure:
            reason, cause = str(failure), failure.__cause__
        else:
            self.streak = self.streak._replace(length=0)
            return
        if half := len(events) // 2:
            self.run(events[:half])
            self.run(events[half:])
            return
        self.failures.append((events[0], reason))
        self.streak = self.streak._replace(length=self.streak.length + 1)
        if self.streak.length >= self.streak.limit:
            raise TooManyFailures(
                f"Stopped, because {self.streak.length} events in a row failed. The last: {reason}."
                " Their batch was not stored. Mend the processor and start again, or raise "
                "--max-failures to keep such events as rejects."
            ) from cause

    def save(self, session: Session) -> None:
        for processor, loaded in zip(self._processors, self._loaded, strict=True):
            session.states.swap(processor.name, processor.version, loaded.data, loaded.stamps)

    def _apply(self, groups: Groups) -> None:
        outcomes = [
            _call(processor, groups, loaded.data)
            for processor, loaded in zip(self._processors, self._loaded, strict=True)
        ]
        for loaded, (results, states) in zip(self._loaded, outcomes, strict=True):
            loaded.data.update(states)
            self.results += results


def _call(
    processor: Processor[Any, Any], groups: Groups, data: Mapping[Key, bytes]
) -> tuple[list[Result], dict[Key, bytes]]:
    decode = _decoder(processor.state_type).decode
    try:
        states = {key: decode(data[key]) for key in groups if key in data}
    except msgspec.DecodeError as error:
        raise ClamorError(
            f"The stored state of {processor.name} is not of its state_type ({error}). "
            "Change its `version`, so that the state is made anew."
        ) from None
    try:
        results = list(processor.process(groups, states))
        if undeclared := set(map(type, results)).difference(processor.results):
            raise TypeError(f"{undeclared.pop().__name__} is not among its `results`")
        return results, {key: _encode(state) for key, state in states.items()}
    except (MemoryError, ModelUnavailable):
        raise  # no event is to blame
    except Exception as error:
        raise _ProcessorFailed(f"{processor.name} raised {error!r}"[:1000]) from error


_encode = msgspec.msgpack.Encoder().encode
_decoder = cache(msgspec.msgpack.Decoder)
