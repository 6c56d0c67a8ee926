"""The one path for every event, from files, feeds and Kafka alike."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from threading import Lock
from typing import Any

from clamor.errors import ClamorError
from clamor.processors import Processor, Stage, registry
from clamor.settings import Settings
from clamor.storage import schema
from clamor.storage.database import Conflict
from clamor.storage.store import Store, now
from clamor.streams.batch import Batch
from clamor.streams.commit import Commit, Job, Tally
from clamor.streams.intake import rewrites_history
from clamor.streams.kind import load
from clamor.streams.outbox.dispatch import Dispatch
from clamor.streams.retry import Patience
from clamor.streams.work import Streak

_CONTENDED_SECONDS = 5
"""After a conflict, take turns with the other writers for this long instead of racing them."""
_BACKLOG = 500
"""A batch of fewer events, as from a live stream, does not wait for a stage's round."""


class Pipeline:
    """Stores one kind's batches exactly once, beside any other pipelines on the same database.

    `processors` and `stages` default to the built-in ones and the installed plug-ins. With `again`,
    each key that a batch names starts afresh (from its stored posts), once. With `publish`, results
    also go to the result topics. Without `store_posts` nothing is deduplicated, deleted or rebuilt.
    """

    def __init__(
        self,
        store: Store,
        settings: Settings,
        processors: Sequence[Processor[Any, Any]] | None = None,
        stages: Sequence[Stage] | None = None,
        *,
        kind: str = "posts",
        again: bool = False,
        publish: bool = False,
        store_posts: bool = True,
    ) -> None:
        if processors is None:
            processors = [s(settings) for s in registry.steps(kind) if issubclass(s, Processor)]
        if stages is None:
            stages = [s(settings) for s in registry.steps(kind) if issubclass(s, Stage)]
        steps: list[Processor[Any, Any] | Stage] = [*processors, *stages]
        for name, count in Counter(step.name for step in steps).items():
            if count > 1:
                raise ClamorError(f"Two processors are named {name!r}. Uninstall or rename one.")
        results = {result for step in steps for result in step.results if result.stored}
        schema.upgrade_plugins(store.database, results.difference(registry.BUILT_IN_RESULTS))
        self.kind = load(kind)
        self.store = store
        self.processors = processors
        self.patience = Patience()
        self.dispatch = Dispatch(store, settings, kind, stages, publish)
        self.setup = " ".join(f"{step.name}={step.version}" for step in steps)
        again_since = now() if again else None
        store_posts = store_posts and kind == "posts"
        self._job = Job(self.kind, processors, self.dispatch, self.setup, store_posts, again_since)
        self._streak = Streak(0, settings.max_failures)
        self._contended_until = 0.0
        self._busy = Lock()

    def submit(self, batch: Batch[Any]) -> Tally:
        """Returns once the batch is safe. Raises `PositionMoved` if someone else has stored it."""
        self.dispatch.check()
        with self._busy, self.dispatch.turn if len(batch.events) >= _BACKLOG else nullcontext():
            tally, self._streak = self.patience(lambda: self._store(batch))
        self.dispatch.wake()
        return tally

    def drain(self) -> None:
        """Finish the second stages, and deliver what can be delivered of the outbox."""
        self.patience(self.dispatch.drain)

    def background(self) -> AbstractContextManager[None]:
        """Keep the second stages and the deliveries going, in threads, while batches come."""
        return self.dispatch.running()

    def _store(self, batch: Batch[Any]) -> tuple[Tally, Streak]:
        contended = time.monotonic() < self._contended_until
        if not contended and not (self._job.store_posts and rewrites_history(batch.events)):
            try:
                with self.store.reading() as session:
                    commit = Commit(self._job, session, batch, self._streak)
                with self.store.writing() as session:
                    return commit.write(session), commit.streak
            except Conflict:
                self._contended_until = time.monotonic() + _CONTENDED_SECONDS
        with self.store.writing(alone=True) as session:
            commit = Commit(self._job, session, batch, self._streak)
            return commit.write(session), commit.streak
