"""What every source hands to the pipeline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, NamedTuple

from typing_extensions import TypeVar
from xxhash import xxh3_128_hexdigest

from clamor.events import Event
from clamor.results import Gap, Reject
from clamor.storage.positions import Move

E = TypeVar("E", default=Event)


class Origin(NamedTuple):
    """Where a record came from: a path and a line, or a partition and an offset."""

    source: str
    position: str

    def reject(
        self, reason: str, payload: bytes, platform: str | None = None, post_id: str | None = None
    ) -> Reject:
        """Its id depends on the place and the content, so rejecting a record twice is harmless."""
        reject_id = xxh3_128_hexdigest(f"{self.source}\n{self.position}\n".encode() + payload)
        return Reject(reject_id, *self, reason, payload, platform=platform, post_id=post_id)


@dataclass
class Batch(Generic[E]):
    """Events and rejects that are committed together with the positions that they lead to."""

    locate: Callable[[int], Origin] = lambda n: Origin("batch", str(n))
    """Where record number n came from. It is called only on need, since it is slow."""
    events: list[E] = field(default_factory=list)
    records: list[int] = field(default_factory=list)
    """For each event, the number of the record that held it. Empty: each is a record."""
    rejects: list[Reject] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)
    resolved: list[str] = field(default_factory=list)
    """Ids of stored rejects that this batch reads anew, and so replaces."""

    def extend(self, other: "Batch[E]", first: int) -> None:
        """Add what was decoded from our records numbered from `first`."""
        if self.records or other.records or len(self.events) != first:
            self.records = self.records or list(range(len(self.events)))
            self.records += [first + n for n in other.records or range(len(other.events))]
        self.events += other.events
        self.rejects += other.rejects
        self.gaps += other.gaps


def joined(batches: Sequence[Batch[E]]) -> Batch[E]:
    """One batch for several, which must each be of another source."""
    places = [(b.locate, n) for b in batches for n in b.records or range(len(b.events))]
    whole = Batch[E](lambda n: places[n][0](places[n][1]))
    for batch in batches:
        whole.extend(replace(batch, records=[]), len(whole.events))
        whole.moves += batch.moves
        whole.resolved += batch.resolved
    return whole
