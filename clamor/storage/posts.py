"""Stored posts and their tombstones."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple

import sqlalchemy as sa

from clamor.events import AccountKey, Post, text_digest
from clamor.storage.bulk import Bulk, Columns, columns
from clamor.storage.database import Conflict
from clamor.storage.tables import key_of, posts

PostKey = tuple[str, str]
"""A post's id and its platform."""

post_key = attrgetter("post_id", "platform")

_KEY = key_of(posts)
_FIELDS = Post.__struct_fields__
_CHUNK = 20_000


class Seen(NamedTuple):
    account_id: str | None
    """None in a tombstone."""
    digest: int | None
    edited_at: datetime | None


class Posts:
    def __init__(self, bulk: Bulk, stamp: int) -> None:
        self._bulk = bulk
        self._stamp = stamp

    def seen(self, keys: Collection[PostKey]) -> dict[PostKey, Seen]:
        """Those of `keys` that are stored or deleted."""
        ids, platforms, *fields = self._bulk.select(
            posts, (*_KEY, *Seen._fields), columns(_KEY, keys)
        )
        return dict(zip(zip(ids, platforms, strict=True), map(Seen, *fields), strict=True))

    def deleted(self, keys: Collection[PostKey]) -> set[PostKey]:
        return {key for key, seen in self.seen(keys).items() if seen.account_id is None}

    def get(self, keys: Collection[PostKey]) -> list[Post]:
        return self._load(columns(_KEY, keys))

    def reposts_of(self, keys: Collection[PostKey]) -> list[Post]:
        wanted = set(keys)
        found = self._load({"repost_of": list({post_id for post_id, _ in wanted})})
        return [post for post in found if (post.repost_of, post.platform) in wanted]

    def history(self, accounts: Collection[AccountKey]) -> Iterator[list[Post]]:
        """All posts of some accounts in order of arrival, a bounded number at a time."""
        where = columns(("platform", "account_id"), accounts)
        arrivals = sorted(self._bulk.select(posts, ["arrival"], where)[0])
        for start in range(0, len(arrivals), _CHUNK):
            yield self._load({"arrival": arrivals[start : start + _CHUNK]})

    def after(self, arrival: int) -> tuple[list[Post], int]:
        """The next posts in order of arrival, and the `arrival` to go on from."""
        query = sa.select(posts.c.arrival).where(posts.c.arrival > arrival)
        arrivals = self._bulk.connection.scalars(query.order_by("arrival").limit(_CHUNK)).all()
        return self._load({"arrival": arrivals}), max(arrivals, default=arrival)

    def add(self, new: Sequence[Post]) -> None:
        # Binding nulls is slow, and most sources lack most fields.
        rows = {
            name: values
            for name, values in self._columns(new).items()
            if values.count(None) < len(new)
        }
        if new and self._bulk.insert(posts, rows) != len(new):
            raise Conflict("another process stored or deleted one of these posts")

    def replace(self, revised: Sequence[Post]) -> None:
        self._bulk.insert(posts, self._columns(revised), existing="replace")

    def bury(self, keys: Collection[PostKey], **kept: Sequence[Any]) -> None:
        """Leave only a tombstone, whether or not the post has arrived."""
        blank = {name: [None] * len(keys) for name in (*_FIELDS, "digest")}
        given = {"stored_at": [self._stamp] * len(keys), **columns(_KEY, keys), **kept}
        self._bulk.insert(posts, {**blank, **given}, existing="replace")

    def depart(self, platform: str, times: Mapping[str, datetime]) -> None:
        """A deleted account has a tombstone too, under its own id and with the time."""
        self.bury([(account, platform) for account in times], edited_at=list(times.values()))

    def departed(self, platform: str, accounts: Collection[str]) -> dict[str, datetime]:
        found = self.seen([(account, platform) for account in accounts]).items()
        return {key[0]: at for key, (author, _, at) in found if at and author is None}

    def _columns(self, some: Sequence[Post]) -> Columns:
        rows = {name: list(map(attrgetter(name), some)) for name in _FIELDS}
        rows["links"] = [links or None for links in rows["links"]]
        rows["digest"] = list(map(text_digest, rows["text"]))
        rows["stored_at"] = [self._stamp] * len(some)
        return rows

    def _load(self, where: Columns) -> list[Post]:
        found = self._bulk.select(posts, ("arrival", *_FIELDS), where)
        loaded = []
        for _, *values in sorted(zip(*found, strict=True)):
            post = Post(**dict(zip(_FIELDS, values, strict=True)))
            post.links = post.links or ()
            if post.account_id:
                loaded.append(post)
        return loaded
