"""Takes uploads into the pipeline, or onto Kafka, and returns once they are safe there."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import Struct
from starlette.exceptions import HTTPException

from clamor.errors import BadRequest
from clamor.events import SAMPLE_RATE
from clamor.settings import Settings
from clamor.storage.store import Store
from clamor.streams.batch import Batch
from clamor.streams.commit import Tally
from clamor.streams.files import Unreadable
from clamor.streams.files.content import Content
from clamor.streams.files.paths import Alias
from clamor.streams.kafka.sender import Sender
from clamor.streams.kind import Kind, load
from clamor.streams.pipeline import Pipeline

MAX_UNPACKED = 256 << 20
MAX_AUDIO_SECONDS = 3600
MAX_REJECTS = 10_000

_OUTAGE_SECONDS = 10
_REASONS = 20


class Refusal(Struct):
    """A record that could not be read."""

    position: str
    reason: str


class Receipt(Struct):
    """What became of an upload. With a broker its events are `sent`, and a worker stores them."""

    source: str
    stored: int = 0
    known: int = 0
    deleted: int = 0
    sent: int = 0
    rejected: int = 0
    rejects: list[Refusal] = []
    """The first few."""


class Ingestion:
    """The caller must take each kind's uploads one at a time."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._pipelines: dict[str, Pipeline] = {}
        self._senders: dict[str, Sender] = {}
        self._background = ExitStack()

    def close(self) -> None:
        self._background.close()
        for sender in self._senders.values():
            sender.__exit__(None)
        for pipeline in self._pipelines.values():
            pipeline.drain()

    def take(self, name: str, upload: Alias) -> Receipt:
        """Sending the same again is harmless, so a client that gets no answer should."""
        kind, receipt = load(name), Receipt(upload.source)
        try:
            _check(kind, upload, receipt)
        except Unreadable as error:
            raise BadRequest(f"The upload was not read: {error}") from None
        # Ids keep an upload from counting twice, so it needs no stored position.
        batches = (replace(batch, moves=[]) for batch in kind.read_file(upload))
        if self._settings.broker:
            receipt.sent = self._send(name, batches)
        else:
            tally = sum(map(self._pipeline(name).submit, batches), Tally())
            receipt.stored, receipt.known = tally.stored, tally.known
            receipt.deleted, receipt.rejected = tally.deleted, tally.rejected
        return receipt

    def _pipeline(self, kind: str) -> Pipeline:
        if kind not in self._pipelines:
            pipeline = Pipeline(self._store, self._settings, kind=kind)
            pipeline.patience.seconds = _OUTAGE_SECONDS
            self._background.enter_context(pipeline.background())
            self._pipelines[kind] = pipeline
        return self._pipelines[kind]

    def _send(self, kind: str, batches: Iterator[Batch[Any]]) -> int:
        sent = 0
        with ExitStack() as failing:  # a producer that has failed is not used again
            sender = self._senders.pop(kind, None) or Sender(self._settings, kind=kind)
            failing.push(sender)
            for batch in batches:
                for error in sender.send(batch):
                    raise HTTPException(413, str(error))
                sent += len(batch.events)
            sender.flush()
            self._senders[kind] = sender
            failing.pop_all()
        return sent


def _check(kind: Kind, upload: Path, receipt: Receipt) -> None:
    """Read it through once, so that an upload past a limit is refused before any is stored."""
    unpacked = 0
    for chunk in Content(upload):
        if (unpacked := unpacked + len(chunk)) > MAX_UNPACKED:
            raise HTTPException(413, f"An upload unpacks to {MAX_UNPACKED >> 20} MiB at most.")
    events = sound = 0
    for batch in kind.read_file(upload):
        events += len(batch.events)
        receipt.rejected += len(batch.rejects)
        room = _REASONS - len(receipt.rejects)
        receipt.rejects += [Refusal(r.position, r.reason) for r in batch.rejects[:room]]
        if kind.name == "audio":
            sound += sum(len(frame.pcm) for frame in batch.events)
        if sound > 2 * SAMPLE_RATE * MAX_AUDIO_SECONDS:
            raise HTTPException(413, f"An upload holds {MAX_AUDIO_SECONDS:,} s of sound at most.")
        if receipt.rejected > MAX_REJECTS:
            raise Unreadable(f"over {MAX_REJECTS:,} records are unfit. {receipt.rejects[0].reason}")
    if not events:
        reason = "".join(f" {reject.reason}" for reject in receipt.rejects[:1])
        raise Unreadable(f"it holds no {kind.noun}.{reason}")
