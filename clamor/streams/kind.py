"""What the pipeline, the sender and the worker need to know of a kind of event."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol

from clamor.events import KINDS, Key
from clamor.storage.positions import Position
from clamor.storage.store import Store
from clamor.streams.batch import Batch, Origin

MAX_BYTES, MAX_LINES = 16 << 20, 100_000
_TOO_LARGE = (
    f"A record holds at most {MAX_BYTES >> 20} MiB and {MAX_LINES:,} lines, once it is unpacked. "
    "No more than that size is kept here."
)


class FileReader(Protocol):
    def __call__(
        self,
        path: Path,
        resume: Position | None = None,
        *,
        progress: Callable[[int], None] | None = None,
    ) -> Iterator[Batch[Any]]:
        """The batches that follow `resume`. Raises `Unreadable` before any, if it can make none."""


class Watch(Protocol):
    """Makes events of what has not come, in a worker."""

    def see(self, events: Sequence[Any]) -> None: ...

    def due(self) -> list[Any]:
        """It is asked whenever no records are waiting."""

    def parting(self) -> list[Any]:
        """For a worker that is caught up, and about to exit."""


Mark = Callable[[], Callable[[], bool]]
"""Notes where the topic ends, and gives a test of whether all before that has been stored."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Kind:
    name: str
    """As in `--kind`, the topic's name and `Processor.kind`."""
    noun: str
    """What a user calls one event."""
    key: Callable[[Any], Key]
    """Whose state an event belongs to. The second part also picks its partition."""
    decode: Callable[[Sequence[bytes], Callable[[int], Origin]], Batch[Any]]
    """Never raises: what it cannot read becomes a reject."""
    encode: Callable[[Any], bytes]
    """An event, reject or gap as one line that `decode` turns back into it. May raise TooLarge."""
    read_file: FileReader
    claims: Callable[[Path], bool] = lambda path: True
    """Whether a regular file is of this kind. It must be quick, and import nothing heavy."""
    seconds: Callable[[Sequence[Any]], float] = lambda events: 0
    """How much sound some events hold."""
    topic_config: Mapping[str, str] = field(default_factory=dict)
    record_bytes: int = 250_000
    """Events share a Kafka record up to this size. A worker's batch is one record or more."""
    linger: float = 0.015
    """Seconds that a worker's batch waits for more records."""
    watch: Callable[[Store, Mark], Watch] | None = None

    def decode_any(self, records: Sequence[bytes], locate: Callable[[int], Origin]) -> Batch[Any]:
        """For Kafka's records. Its own limit counts compressed bytes, so they have any size."""
        if max(map(len, records), default=0) < MAX_LINES:
            return self.decode(records, locate)
        batch = Batch[Any](locate)
        for number, record in enumerate(records):
            origin = locate(number)
            if len(record) > MAX_BYTES or record.count(b"\n") >= MAX_LINES:
                batch.rejects.append(origin.reject(_TOO_LARGE, record[: MAX_BYTES + 1]))
            else:
                batch.extend(self.decode([record], [origin].__getitem__), number)
        return batch


def load(name: str) -> Kind:
    kind: Kind = resolve_name(f"clamor.streams.{name}:KIND")
    return kind


def of_file(path: Path) -> Kind:
    """Posts are what no other kind claims. A pipe cannot be looked at twice, so it holds posts."""
    names = reversed(KINDS) if path != Path("-") and path.is_file() else ["posts"]
    return next(kind for kind in map(load, names) if kind.claims(path))
