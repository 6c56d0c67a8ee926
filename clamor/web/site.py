"""What the requests share: the results, with their search index kept current, and the intake."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event, Lock, Thread
from typing import Annotated, Any, Generic, Self, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request

from clamor.api import Results
from clamor.errors import ClamorError
from clamor.settings import Settings
from clamor.storage.database import Conflict
from clamor.storage.search import index
from clamor.storage.store import Store
from clamor.storage.views import View
from clamor.streams.logs import mask
from clamor.streams.status import lags, stock
from clamor.web.ingestion import Ingestion

T = TypeVar("T")

log = logging.getLogger(__name__)

_IDLE_SECONDS = 0.2
_GATHER_SECONDS = 1
"""A stream is indexed in lots, since each transaction has a cost of its own."""
_KAFKA_SECONDS = 2


class Site(Results):
    """A thread does the indexing, so that a search never waits for a worker's write lock."""

    seconds = 10

    def __init__(self, store: Store, settings: Settings) -> None:
        super().__init__(store)
        self.settings = settings
        self.ingestion = Ingestion(store, settings)
        self.behind = True
        """Whether much may be missing from the search index, as it may before the first step."""
        self._prepared: set[View] = set()
        self._stock = _Recent(lambda: stock(store))
        self._lag = _Recent(self._read_lag)
        self._lanes: dict[str, CapacityLimiter] = defaultdict(lambda: CapacityLimiter(1))
        self._running = ExitStack()

    def __enter__(self) -> Self:
        stop = Event()
        indexer = Thread(target=self._keep_indexing, args=(stop,), name="indexer", daemon=True)
        indexer.start()
        self._running.callback(indexer.join)
        self._running.callback(stop.set)
        self._running.callback(self.ingestion.close)
        return self

    def close(self) -> None:
        self._running.close()

    def indexed(self, some: Sequence[View]) -> list[View]:
        for view in some:
            if view not in self._prepared and index.of(view).prepare(self.store):
                self._prepared.add(view)
        return [view for view in some if view in self._prepared]

    def index_some(self) -> bool:
        """Whether there was anything to index."""
        indexes = map(index.of, self.indexed(self.searched()))
        steps = [each.step(self.store) for each in indexes if each.any_waiting(self.store)]
        self.behind = any(step.full for step in steps)
        return bool(steps)

    async def in_turn(self, lane: str, work: Callable[..., T], *arguments: object) -> T:
        """Slow work waits for its like, and takes none of the threads that answer queries."""
        return await to_thread.run_sync(work, *arguments, limiter=self._lanes[lane])

    def status(self) -> dict[str, Any]:
        """As `clamor status` has it. `lag_error` says why there is a broker and no lag."""
        try:
            lag = self._lag.get(_KAFKA_SECONDS)
        except TimeoutError:
            lag = {"lag": None, "lag_error": "Kafka has not answered yet."}
        return {**self._stock.get(), **lag}

    def _read_lag(self) -> dict[str, Any]:
        try:
            lag = lags(self.store, self.settings) if self.settings.broker else None
        except ClamorError as error:
            return {"lag": None, "lag_error": mask(str(error), self.settings)}
        return {"lag": lag, "lag_error": None}

    def _keep_indexing(self, stop: Event) -> None:
        pause = 0.0
        while not stop.wait(pause):
            start = time.monotonic()
            try:
                pause = _GATHER_SECONDS if self.index_some() else _IDLE_SECONDS
            except (ClamorError, Conflict) as error:
                log.warning("The search index must wait: %s", error)
                pause = 10
            else:
                pause = (time.monotonic() - start) / 2 if self.behind else pause


class _Recent(Generic[T]):
    """A costly value. However many ask for it, making it takes a tenth of the time at most."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._thread = ThreadPoolExecutor(1)
        self._lock = Lock()
        self._stale_at = 0.0

    def get(self, timeout: float | None = None) -> T:
        with self._lock:
            if time.monotonic() > self._stale_at:
                self._stale_at = math.inf
                self._value = self._thread.submit(self._timed)
        return self._value.result(timeout)

    def _timed(self) -> T:
        start = time.monotonic()
        try:
            return self._make()
        finally:
            took = time.monotonic() - start
            self._stale_at = start + took + min(9 * took, 30)


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]
