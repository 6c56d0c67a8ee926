"""Joins a service's feed to the database, or to Kafka."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Event
from typing import Any

from clamor.errors import ClamorError
from clamor.settings import Settings
from clamor.storage.store import Store
from clamor.streams.batch import Batch
from clamor.streams.feeds import bluesky, mastodon, x
from clamor.streams.feeds.address import Address
from clamor.streams.feeds.feed import Feed
from clamor.streams.feeds.filters import PostFilter
from clamor.streams.feeds.follower import Follower
from clamor.streams.pipeline import Pipeline

Save = Callable[[Batch[Any]], object]

log = logging.getLogger(__name__)


def follow(
    settings: Settings,
    service: str,
    url: str | None,
    wanted: PostFilter,
    stop: Event,
    silence: float | None = None,
) -> None:
    """Returns once `stop` is set and all that had arrived is safe."""
    address = _address(settings, service, url)
    with Store.open(settings.db) as store, destination(store, settings, stop) as save:
        feed = _feed(service, address, wanted, store)
        feed.position = store.position(feed.source)
        feed.silence = silence or feed.silence
        Follower(feed, wanted, save).run(stop)


def _address(settings: Settings, service: str, url: str | None) -> Address:
    if service == "bluesky":
        return Address(url or bluesky.DEFAULT_URL)
    if service == "x":
        if not (url or settings.x_token):
            raise ClamorError(f"X needs a token. {x.FilteredStream.token_advice}")
        return Address(url or x.DEFAULT_URL, settings.x_token)
    if not url:
        raise ClamorError("Name the server that your token is for: --url https://mastodon.example")
    return Address(url, settings.mastodon_token)


def _feed(service: str, address: Address, wanted: PostFilter, store: Store) -> Feed:
    if service == "bluesky":
        return bluesky.Jetstream(address)
    if service == "x":
        return x.FilteredStream(address, wanted)
    return mastodon.Mastodon(address, store)


def destination(
    store: Store, settings: Settings, stop: Event, kind: str = "posts"
) -> AbstractContextManager[Save]:
    """Where batches go. Their positions go to the database either way."""
    return (_to_kafka if settings.broker else _to_database)(store, settings, stop, kind)


@contextmanager
def _to_database(store: Store, settings: Settings, stop: Event, kind: str) -> Iterator[Save]:
    pipeline = Pipeline(store, settings, kind=kind)
    pipeline.patience.stop = stop
    with pipeline.background():
        yield pipeline.submit
    pipeline.drain()


@contextmanager
def _to_kafka(store: Store, settings: Settings, stop: Event, kind: str) -> Iterator[Save]:
    from clamor.streams.kafka.sender import Sender  # Kafka's clients take a while to import

    cursors = Pipeline(store, settings, processors=(), stages=())
    cursors.patience.stop = stop
    with Sender(settings, kind=kind) as sender:

        def save(batch: Batch[Any]) -> None:
            for error in sender.send(batch):
                log.error("Not sent: %s", error)
            sender.flush()
            cursors.submit(Batch(batch.locate, moves=batch.moves))

        yield save
