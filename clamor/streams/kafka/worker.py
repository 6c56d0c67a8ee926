"""The worker: a Faust app with one service a topic.

Faust runs the lifecycle, signals, services and timers. It does not fetch: its agents acknowledge
an event even when they raise, and cost some thirty times as much as a batch consumer in a thread.
"""

import asyncio
import logging
import signal
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from tempfile import TemporaryDirectory

import faust
from faust.app.base import BootStrategy

from clamor.events import KINDS
from clamor.processors import registry
from clamor.settings import Settings
from clamor.storage import upkeep
from clamor.storage.ages import parse_age
from clamor.storage.database import Conflict, Unavailable
from clamor.storage.store import Store
from clamor.streams.commit import Tally
from clamor.streams.garbage import collect_seldom
from clamor.streams.kafka.broker import Broker
from clamor.streams.kafka.lane import Lane
from clamor.streams.kafka.metrics import Check, Metrics, serve
from clamor.streams.logs import mask
from clamor.streams.pipeline import Pipeline

log = logging.getLogger(__name__)
_faust_log = logging.getLogger("faust")  # each service would announce itself in ours


class _WithoutKafka(BootStrategy):
    enable_kafka = False


class _App(faust.App):
    BootStrategy = _WithoutKafka
    logger = _faust_log


class _Worker(faust.Worker):
    logger = _faust_log

    def install_signal_handlers(self) -> None:
        # Not Faust's SIGUSR2, which would wait for ever in a debugger.
        for number in (signal.SIGINT, signal.SIGTERM):
            self.loop.add_signal_handler(number, self._schedule_shutdown, number)


class _LaneService(faust.Service):
    logger = _faust_log

    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self.lane = lane

    async def on_start(self) -> None:
        self.reading = asyncio.ensure_future(asyncio.to_thread(self.lane.run))

    async def on_stop(self) -> None:
        self.lane.stop.set()
        await asyncio.wait([self.reading])

    @faust.Service.timer(2.0)
    async def _watch(self) -> None:
        await asyncio.to_thread(self.lane.watch)


class _Retention(faust.Service):
    logger = _faust_log

    def __init__(self, store: Store, age: timedelta) -> None:
        super().__init__()
        self._store = store
        self._age = age

    @faust.Service.task
    async def _prune(self) -> None:
        while not self.should_stop:
            kinds = registry.result_types()
            try:
                removed = await asyncio.to_thread(upkeep.prune, self._store, kinds, self._age)
            except (Unavailable, Conflict) as error:
                log.warning("Retention must wait: %s", error)
            else:
                if total := sum(removed.values()):
                    log.info("Retention removed %d rows.", total)
            await self.sleep(min(600, max(1, self._age.total_seconds() / 10)))


def run_worker(
    settings: Settings,
    until_idle: bool = False,
    only: Sequence[str] = (),
    pipeline: Callable[[Store], Pipeline] | None = None,
) -> dict[str, Tally]:
    """Process the topics until SIGTERM or SIGINT, or until caught up.

    A lane that fails leaves the others running, and its error is raised once they have ended.
    Given a `pipeline`, the worker has just the one lane for it.
    """
    collect_seldom()
    sys.setswitchinterval(0.0005)  # each SQL call of one lane waits this long for a busy other
    age = parse_age(settings.retention) if settings.retention else None
    with Broker(settings) as broker, Store.open(settings.db) as store:
        if pipeline:
            pipelines = [pipeline(store)]
        else:
            kinds = dict.fromkeys(only or KINDS)
            pipelines = [Pipeline(store, settings, kind=k, publish=settings.publish) for k in kinds]
        metrics = Metrics()
        lanes = [Lane(settings, each, broker, metrics, until_idle) for each in pipelines]
        checks = {
            "/live": _first(settings, lanes, Lane.stuck),
            "/ready": _first(settings, lanes, Lane.unready),
        }
        with serve(settings.metrics, metrics, checks):
            asyncio.run(_run(settings, lanes, [] if age is None else [_Retention(store, age)]))
    for lane in lanes:
        if lane.failure:
            raise lane.failure
    return {lane.kind.name: lane.tally for lane in lanes}


def _first(
    settings: Settings, lanes: Sequence[Lane], problem: Callable[[Lane], str | None]
) -> Check:
    return lambda: mask(next(filter(None, map(problem, lanes)), ""), settings)


async def _run(settings: Settings, lanes: Sequence[Lane], others: Sequence[faust.Service]) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(2 * len(lanes) + 1))
    services = [_LaneService(lane) for lane in lanes]
    with TemporaryDirectory() as unused:  # Faust makes folders for tables, and we have none
        app = _App(settings.topic_prefix, web_enabled=False, datadir=unused)
        worker = _Worker(app, *services, *others, quiet=True, daemon=False, override_logging=False)
        worker.spinner = None
        await worker.start()
        try:
            await asyncio.wait([service.reading for service in services])
        finally:
            await worker.stop()
