"""Small files share a transaction, since each commit waits for the disk."""

import time
from pathlib import Path
from typing import Any

import msgspec

from clamor.streams.batch import Batch, joined
from clamor.streams.commit import Tally
from clamor.streams.pipeline import Pipeline

_SECONDS = 1.5
"""Bundles grow until they take this long, so a slow model's work is saved as it goes."""
_MOST_FILES, _MOST_BYTES = 500, 8 << 20


class Bundle:
    """The batches of some files that have one each."""

    def __init__(self) -> None:
        self.paths: list[Path] = []
        self._batches: list[Batch[Any]] = []
        self._bytes = 0
        self._room = 1.0
        self._begun = 0.0

    def add(self, path: Path, batch: Batch[Any]) -> bool:
        """Returns whether it is time to submit."""
        if not self.paths:
            self._begun = time.monotonic()
        self.paths.append(path)
        self._batches.append(batch)
        self._bytes += len(msgspec.msgpack.encode([batch.events, batch.rejects]))
        slow = time.monotonic() > self._begun + _SECONDS
        return slow or len(self.paths) >= self._room or self._bytes > _MOST_BYTES

    def submit(self, pipeline: Pipeline) -> Tally:
        """It is empty afterwards, even if this raises."""
        batch, files, start = joined(self._batches), len(self.paths), time.monotonic()
        self.paths, self._batches, self._bytes = [], [], 0
        tally = pipeline.submit(batch)
        self._room = min(_MOST_FILES, 4 * self._room, files * _SECONDS / (time.monotonic() - start))
        return tally
