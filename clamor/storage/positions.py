"""How far each source has been read."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from clamor.storage.bulk import Bulk, columns
from clamor.storage.tables import positions


class Position(NamedTuple):
    """`next` is an offset, a count or a cursor. `mark` tells which file or topic it is in."""

    next: int
    mark: str = ""


class Move(NamedTuple):
    """Advances a source, but only if it still stands at `old` (None: it was never read)."""

    source: str
    old: Position | None
    new: Position


class PositionMoved(Exception):
    """Someone else has read this input. Nothing was written: go on from the stored position."""


class Positions:
    def __init__(self, bulk: Bulk) -> None:
        self._bulk = bulk

    def get(self, sources: Collection[str]) -> dict[str, Position]:
        found = self._bulk.select(positions, ("source", "next", "mark"), {"source": list(sources)})
        return {source: Position(*rest) for source, *rest in zip(*found, strict=True)}

    def setup(self, source: str) -> str | None:
        """The models and options in use when the source was first read."""
        return next(iter(self._bulk.select(positions, ["setup"], {"source": [source]})[0]), None)

    def advance(self, moves: Sequence[Move], setup: str) -> None:
        """This is what makes a batch count once: of two that begin at one place, one fails."""
        names = ("source", "next", "mark")
        first = [(source, *new, setup) for source, old, new in sorted(moves) if old is None]
        later = [(source, old, new) for source, old, new in sorted(moves) if old is not None]
        written = self._bulk.insert(positions, columns((*names, "setup"), first))
        written += self._bulk.update(
            positions,
            columns(names, [(source, *old) for source, old, _ in later]),
            columns(names[1:], [new for _, _, new in later]),
        )
        if written != len(moves):
            raise PositionMoved(", ".join(move.source for move in moves))

    def forget(self, sources: Sequence[str]) -> None:
        self._bulk.delete(positions, {"source": sources})
