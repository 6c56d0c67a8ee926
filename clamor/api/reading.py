"""Queries, search and labels."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Self

from clamor.errors import BadRequest, NotFound
from clamor.processors.registry import result_types
from clamor.results import Account, AccountLabel
from clamor.settings import load_settings
from clamor.storage import filters, query, sql
from clamor.storage.export import FORMATS
from clamor.storage.query import Page, Query, Row
from clamor.storage.search import hits, index
from clamor.storage.search.hits import Hit
from clamor.storage.store import Store
from clamor.storage.views import View, views
from clamor.streams.retry import Patience

LABELS = ("bot", "human", "none")
SQL_SECONDS = 30

_LOCKED_SECONDS = 60


def connect(db: str | PathLike[str] | None = None) -> "Results":
    """Open a SQLite path or a PostgreSQL URL. The default is the `db` setting."""
    return Results(Store.open(str(db or load_settings({}).db), create=False))


class Selection:
    """The rows that a query matches. Iterating gives each as a dict, in constant memory."""

    def __init__(self, store: Store, wanted: Query) -> None:
        self._plan = query.plan(store, wanted)  # which says now what is wrong, before any output
        self.query = wanted
        self._store = store

    def __iter__(self) -> Iterator[Row]:
        with closing(query.pages(self._store, self.query)) as pages:
            for rows in pages:
                yield from rows

    def first(self) -> Row | None:
        return next(iter(self.page(1).rows), None)

    def page(self, size: int = 100, after: str | None = None) -> Page:
        """Up to `size` rows, and in `next` the cursor to give as `after` for those that follow."""
        return query.page(self._plan, size, after)

    def cursor(self, row: Row) -> str:
        """The place after a row, which must have the fields of the order and of the key."""
        order = self._plan.sql.order
        return order.cursor([row[name] for name in order.columns])

    def count(self, most: int | None = None) -> int:
        """How many rows match, whatever the `limit`. Counting stops at `most`."""
        return query.count(self._store, self.query, most)

    def count_by(self, field: str) -> list[Row]:
        """Each `value` of a field and its `count`. A time can be cut, as in `created_at:day`."""
        return query.counts(self._store, self.query, field)

    def export(self, path: str | PathLike[str]) -> None:
        """Write a .csv, .json, .jsonl, .xlsx or .parquet file."""
        chunks = self.chunks(Path(path).suffix.lower().removeprefix("."))
        with Path(path).open("wb") as file:
            file.writelines(chunks)

    def chunks(self, form: str) -> Generator[bytes, None, None]:
        """The bytes of such a file."""
        if form not in FORMATS:
            raise BadRequest(f"Rows are exported as {', '.join(FORMATS)}, not as {form!r}.")
        pages = query.pages(self._store, self.query)
        chunks = FORMATS[form].write(self.query.kinds, pages)

        def closing_pages() -> Generator[bytes, None, None]:
            with closing(pages):
                yield from chunks

        return closing_pages()


class Results:
    """What a database holds. Threads may share one."""

    seconds: float | None = None
    """The time limit of a page, a count or a search."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.views = views(result_types())
        self.progress: Callable[[View, int, int], None] = lambda view, done, total: None
        """Is told how far the indexing that precedes a search has come."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.database.engine.dispose()

    def query(
        self,
        what: str,
        /,
        *,
        where: str | Sequence[str] = (),
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        search: str | None = None,
        sort: str | Sequence[str] = (),
        fields: str | Sequence[str] = (),
        limit: int | None = None,
        **equal: object,
    ) -> Selection:
        """Select rows as `clamor query` does. Further keywords name a field and its value."""
        wanted = Query(
            self.view(what),
            where=[where] if isinstance(where, str) else where,
            equal={name: filters.spelt(value) for name, value in equal.items()},
            since=str(since) if since else None,
            until=str(until) if until else None,
            search=search,
            sort=listed(sort),
            fields=listed(fields),
            limit=limit,
            seconds=self.seconds,
        )
        return self.select(wanted)

    def select(self, wanted: Query) -> Selection:
        selection = Selection(self.store, wanted)
        if wanted.search is not None:
            self.indexed([wanted.view])
        return selection

    def search(self, words: str, what: str | Sequence[str] = (), limit: int = 20) -> list[Hit]:
        """The rows that best match the words: in all that can be searched, or in `what`."""
        return hits.find(self.store, self.indexed(self.searched(what)), words, limit, self.seconds)

    def sql(self, statement: str, seconds: float = SQL_SECONDS) -> Iterator[Row]:
        """The rows of one SELECT. It cannot write, and is stopped at the time limit."""
        with sql.select(self.store.database, statement, seconds) as (_, pages):
            for rows in pages:
                yield from rows

    def label(
        self, account_id: str, label: str, platform: str | None = None, note: str | None = None
    ) -> None:
        """Record an analyst's label, `bot` or `human`. `none` removes it."""
        if label not in LABELS:
            raise BadRequest(f"A label is one of {', '.join(LABELS)}.")
        if not filters.storable(account_id) or not filters.storable(note or ""):
            raise BadRequest(f"An id or a note has up to {filters.MAX_VALUE:,} characters, no NUL.")
        with self.store.writing() as session:
            known: list[Account | AccountLabel] = [
                *session.find(Account, ["account_id"], [(account_id,)]),
                *session.find(AccountLabel, ["account_id"], [(account_id,)]),
            ]
            on = sorted({row.platform for row in known if platform in (None, row.platform)})
            if not on:
                raise NotFound(f"There is no account {account_id!r}. Give an `account_id`.")
            if len(on) > 1:
                raise BadRequest(f"{account_id!r} is on {' and '.join(on)}. Add --platform.")
            row = AccountLabel(account_id, on[0], label, note)
            (session.remove if label == "none" else session.put)([row])
            session.log()

    def view(self, what: str) -> View:
        if what not in self.views:
            names = ", ".join(sorted(self.views))
            raise NotFound(f"There are no {what[:100]!r} to query. There are {names}.")
        return self.views[what]

    def searched(self, what: str | Sequence[str] = ()) -> list[View]:
        named = [self.view(name) for name in dict.fromkeys(listed(what))]
        return named or [view for view in self.views.values() if view.searched]

    def indexed(self, some: Sequence[View]) -> list[View]:
        """Index what was stored up to now. Returns the views that have a table."""
        return [view for view in some if self._catch_up(view)]

    def _catch_up(self, view: View) -> bool:
        patience, store, words = Patience(_LOCKED_SECONDS), self.store, index.of(view)
        if not patience(lambda: words.prepare(store)):
            return False
        done, total = 0, words.waiting(store)
        while done < total and words.any_waiting(store):
            start = time.monotonic()
            done += patience(lambda: words.step(store)).rows
            self.progress(view, min(done, total), total)
            time.sleep((time.monotonic() - start) / 5)  # a worker's turn to write
        return True


def listed(names: str | Sequence[str]) -> list[str]:
    """Names that were given apart, or with commas between them."""
    joined = names if isinstance(names, str) else ",".join(names)
    return [name.strip() for name in joined.split(",") if name.strip()]
