"""Gives stored rejects another try."""

import sys
from functools import partial
from typing import Any

from msgspec.structs import replace

from clamor.events import KINDS
from clamor.results import Reject
from clamor.settings import Settings
from clamor.storage import query
from clamor.storage.store import Store
from clamor.streams.batch import Batch, Origin
from clamor.streams.commit import Tally
from clamor.streams.kind import Kind
from clamor.streams.pipeline import Pipeline


def retry_rejects(
    store: Store, settings: Settings, source: str | None = None, reject_id: str | None = None
) -> dict[str, Tally]:
    """Read the stored rejects anew. Those that fail again stay, with today's reason."""
    settings = replace(settings, max_failures=sys.maxsize)  # failures in a row are expected here
    publish = settings.publish and settings.broker is not None
    tallies = {}
    pages = partial(query.reject_pages, store, source=source, reject_id=reject_id)
    for rejects in pages("messages"):
        with store.writing() as session:
            session.outbox.add([(reject.source, reject.payload) for reject in rejects])
            session.remove(rejects)
    for kind in (kind for kind in KINDS if any(pages(kind))):
        # A post that failed while its account was rebuilt is stored already, so rebuild again.
        pipeline = Pipeline(store, settings, kind=kind, again=kind == "posts", publish=publish)
        batches = (_batch_of(pipeline.kind, r) for r in pages(kind))
        tallies[kind] = sum(map(pipeline.submit, batches), Tally())
        pipeline.drain()
    return tallies


def _batch_of(kind: Kind, rejects: list[Reject]) -> Batch[Any]:
    """A reject with no payload only points at a file, and stays as it is."""
    rejects = [reject for reject in rejects if reject.payload]
    batch = kind.decode_any(
        [reject.payload for reject in rejects],
        lambda n: Origin(rejects[n].source, rejects[n].position),
    )
    batch.resolved = [reject.reject_id for reject in rejects]
    return batch
