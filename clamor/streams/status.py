"""How things stand, for `clamor status` and the server."""

from typing import Any

from clamor.errors import ClamorError
from clamor.events import KINDS
from clamor.processors.registry import result_types
from clamor.settings import Settings
from clamor.storage import query
from clamor.storage.status import last_stored, rate
from clamor.storage.store import Store
from clamor.storage.views import views

_WINDOWS = {"1m": 60, "15m": 900}
_GAPS = 5


def stock(store: Store) -> dict[str, Any]:
    """What the database knows."""
    known = views(result_types())
    gaps = query.plan(store, query.Query(known["gaps"], sort=["-noticed_at"]))
    with store.reading() as session:
        waiting = session.outbox.waiting()
    return {
        "database": store.database.name,
        "rows": {name: query.count(store, query.Query(view)) for name, view in known.items()},
        "last_stored": last_stored(store),
        "recent": {name: rate(store, seconds)._asdict() for name, seconds in _WINDOWS.items()},
        "outbox": waiting,
        "gaps": query.page(gaps, _GAPS).rows,
    }


def lags(store: Store, settings: Settings) -> dict[str, int]:
    """The records in each partition that have yet to be stored."""
    from clamor.streams.kafka import offsets
    from clamor.streams.kafka.broker import Broker, topic_name

    with Broker(settings) as broker:
        names = [topic_name(settings, kind) for kind in KINDS]
        if not (topics := list(filter(None, map(broker.topic, names)))):
            raise ClamorError(f"Kafka has none of {', '.join(names)}. See --topic-prefix.")
        return {
            topic.source(partition): lag
            for topic in topics
            for partition, lag in offsets.lag(store, broker, topic).items()
        }
