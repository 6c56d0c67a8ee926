"""Each processor's state for each key."""

from collections.abc import Collection, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

from clamor.events import Key
from clamor.storage.bulk import Bulk, Columns, columns
from clamor.storage.database import Conflict
from clamor.storage.tables import states


class Loaded(NamedTuple):
    """Three views of the stored rows. A row's stamp changes with every write."""

    data: dict[Key, bytes]
    versions: dict[Key, str]
    stamps: dict[Key, int]


class States:
    def __init__(self, bulk: Bulk, stamp: int) -> None:
        self._bulk = bulk
        self._stamp = stamp

    def load(self, processors: Sequence[str], keys: Collection[Key]) -> list[Loaded]:
        """One statement serves all the processors, which counts in a small batch."""
        wanted = ("processor", "scope", "key", "data", "version", "stored_at")
        owners, scopes, ids, *fields = self._bulk.select(
            states, wanted, columns(("scope", "key"), keys)
        )
        found = list(zip(scopes, ids, strict=True))

        def of(processor: str) -> Loaded:
            own = list(map(processor.__eq__, owners))
            return Loaded(*(dict(compress(zip(found, f, strict=True), own)) for f in fields))

        return list(map(of, processors))

    def swap(
        self,
        processor: str,
        version: str,
        data: Mapping[Key, bytes],
        stamps: Mapping[Key, int],
    ) -> None:
        """Make `data` the states, provided that the rows still have the `stamps` they were read
        with. A key that has a stamp and no data loses its state.
        """
        if not data and not stamps:
            return

        def values(keys: list[Key]) -> Columns:
            return {
                "version": [version] * len(keys),
                "stored_at": [self._stamp] * len(keys),
                "data": [data[key] for key in keys],
            }

        def as_read(keys: list[Key]) -> Columns:
            return {**_where(processor, keys), "stored_at": [stamps[key] for key in keys]}

        # One order for all writers, so that they wait for each other rather than deadlock.
        keys = sorted(data, key=lambda key: key[1])
        old = [key for key in keys if key in stamps]
        new = [key for key in keys if key not in stamps]
        gone = [key for key in stamps if key not in data]
        written = (
            self._bulk.update(states, as_read(old), values(old))
            + self._bulk.insert(states, {**_where(processor, new), **values(new)})
            + self._bulk.delete(states, as_read(gone))
        )
        if written != len(keys) + len(gone):
            raise Conflict("another process changed the state of one of these keys")


def _where(processor: str, keys: Collection[Key]) -> Columns:
    return {
        **columns(("scope", "key"), keys),
        "processor": [processor] * len(keys),
    }
