"""The search index of a view: FTS5 on SQLite, a GIN index on PostgreSQL.

It is made by the first search, so a database that is never searched pays nothing. From then on,
triggers queue the key of each row that is written, and remove a row's entry in the transaction
that changes or deletes it. Whoever searches works the queue off. Workers never do.

For the table T there are `search_T_queue` and `search_T`, which has a row's key and terms under an
id that grows with time. SQLite indexes those terms in `search_T_words`.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from clamor.errors import BadRequest
from clamor.storage.bulk import Bulk, columns
from clamor.storage.schema import VERSION_TABLE
from clamor.storage.search import terms
from clamor.storage.search.triggers import BLOCK, INDEXED, Triggers
from clamor.storage.store import Store
from clamor.storage.tables import SERIAL, positions
from clamor.storage.views import View

Key = tuple[Any, ...]

_STEP_ROWS, _STEP_CHARACTERS = 2000, 2_000_000
"""Of one transaction, for which writers to SQLite must wait."""
_BULKY_ROWS = 8
"""How many rows are read at a time, where each can take megabytes."""
_SOURCE = "search:"
_MATCHES = f"""{INDEXED} @> string_to_array(:words, ' ')
    AND search_terms LIKE ALL (string_to_array(:phrases, ','))"""
_MERGE_PAGES = 500


class Searched(NamedTuple):
    key: Key
    """The table's primary key."""
    row: dict[str, Any]
    text: str


class Step(NamedTuple):
    rows: int
    full: bool
    """It took as much as a step may, so more is likely to be waiting."""


class Index:
    def __init__(self, view: View) -> None:
        if not view.searched:
            raise BadRequest(f"{view.name} cannot be searched. Try a condition with ~ (contains).")
        self.view = view
        self.key = view.table.primary_key.columns.keys()
        name, schema = f"search_{view.name}", sa.MetaData()
        self.queue = sa.Table(f"{name}_queue", schema, *self._key_columns(primary_key=True))
        self.entries = sa.Table(
            name,
            schema,
            sa.Column("search_id", SERIAL, primary_key=True),
            *self._key_columns(nullable=False),
            sa.Column("search_terms", sa.Text, nullable=False),
            sa.UniqueConstraint(*self.key),
            info={"key": tuple(self.key)},
        )
        self._first = sa.select(self.queue).limit(1)
        self._last = sa.select(sa.func.max(self.entries.c.search_id))
        self._words = f"{name}_words"
        self._matching = f"SELECT rowid FROM {self._words} WHERE {self._words} MATCH :words"

    def prepare(self, store: Store) -> bool:
        """Make the index unless it is as we would make it. False if there is no table to index."""
        with store.database.reading() as connection:
            if self._is_current(connection):
                return True
            if not sa.inspect(connection).has_table(self.view.name):
                return False
        with store.database.writing(alone=True) as connection:
            if not self._is_current(connection):
                self._create(connection)
        return True

    def waiting(self, store: Store) -> int:
        """How many rows have yet to be indexed."""
        with store.database.reading() as connection:
            return connection.execute(
                sa.select(sa.func.count()).select_from(self.queue)
            ).scalar_one()

    def any_waiting(self, store: Store) -> bool:
        with store.database.reading() as connection:
            return connection.execute(self._first).first() is not None

    def step(self, store: Store) -> Step:
        """Index the rows that have waited longest.

        On PostgreSQL a writer's trigger waits for the queue's rows that we locked, and so removes
        the entry that we make of a text it has changed meanwhile.
        """
        oldest = sa.select(self.queue).limit(_STEP_ROWS).with_for_update(skip_locked=True)
        if store.database.sqlite:
            oldest = oldest.order_by(sa.text("rowid"))
        taken, found, size = list[Key](), dict[Key, str](), 0
        with store.database.writing() as connection:
            bulk = Bulk.on(connection)
            for keys in self.lots(list(map(tuple, connection.execute(oldest)))):
                taken += keys
                for key, _, text in self.texts(bulk, keys):
                    found[key] = terms.terms(text)
                    size += len(text)
                if size > _STEP_CHARACTERS:
                    break
            bulk.delete(self.queue, columns(self.key, taken))
            self._add(bulk, found)
        return Step(len(taken), len(taken) == _STEP_ROWS or size > _STEP_CHARACTERS)

    def lots(self, keys: list[Key]) -> Iterator[list[Key]]:
        """As many at a time as `texts` may be given."""
        size = _BULKY_ROWS if self.view.bulky else _STEP_ROWS
        return (keys[start : start + size] for start in range(0, len(keys), size))

    def texts(self, bulk: Bulk, keys: Sequence[Key]) -> Iterator[Searched]:
        """Those of the rows that have any text, the oldest first."""
        view = self.view
        names = list(dict.fromkeys(["stored_at", *self.key, *view.key, *view.searched]))
        found = bulk.select(view.table, names, columns(self.key, keys))
        for values in sorted(zip(*found, strict=True)):
            row = dict(zip(names, values, strict=True))
            if text := " · ".join(filter(None, map(row.get, view.searched))):
                yield Searched(tuple(map(row.get, self.key)), row, text)

    def last(self, connection: sa.Connection) -> int:
        """The number of the newest entry. There are no more entries than that."""
        return connection.scalar(self._last) or 0

    def newest(self, sqlite: bool, recent: bool) -> sa.Select[Any]:
        """The entries of the `most` matching rows that were indexed last.

        With `recent`, PostgreSQL looks only in some `blocks`, which have spaces between them.
        """
        entries, ids = sa.select(self.entries), self.entries.c.search_id
        if sqlite:
            last = sa.text(f"{self._matching} ORDER BY rowid DESC LIMIT :most")
            return entries.where(ids.in_(last))
        if recent:
            entries = entries.where(sa.text(f"{INDEXED} && string_to_array(:blocks, ' ')"))
        order = (ids + sa.literal_column("0")).desc()  # or it would read every entry, in order
        return entries.where(sa.text(_MATCHES)).order_by(order).limit(sa.bindparam("most"))

    def matches(self, sqlite: bool) -> sa.ColumnElement[bool]:
        """A condition on the view's table. It takes the parameters that `words` gives."""
        holds = sa.text(f"search_id IN ({self._matching})" if sqlite else _MATCHES)
        keys = sa.select(*(self.entries.c[name] for name in self.key)).where(holds)
        return sa.tuple_(*self.view.table.primary_key).in_(keys)

    def _key_columns(self, **options: Any) -> list[sa.Column[Any]]:
        key = self.view.table.primary_key
        return [sa.Column(c.name, c.type, autoincrement=False, **options) for c in key]

    def _setup(self, connection: sa.Connection) -> str:
        """A migration may replace a table, and so drop its triggers."""
        version = connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar()
        return f"{version} {terms.VERSION} {BLOCK} {' '.join([*self.key, *self.view.searched])}"

    def _is_current(self, connection: sa.Connection) -> bool:
        stored = sa.select(positions.c.setup).filter_by(source=_SOURCE + self.view.name)
        return self._setup(connection) == str(connection.scalar(stored))

    def _create(self, connection: sa.Connection) -> None:
        table, sqlite = self.view.table, connection.dialect.name == "sqlite"
        for old in (self.queue, self.entries):
            old.drop(connection, checkfirst=True)
            old.create(connection)
        triggers = Triggers(self.view, self.queue.name, self.entries.name)
        for statement in triggers.on_sqlite(self._words) if sqlite else triggers.on_postgresql():
            connection.exec_driver_sql(statement)
        every = sa.select(*table.primary_key).where(*self.view.visible).order_by(table.c.stored_at)
        connection.execute(self.queue.insert().from_select(self.key, every))
        row = (_SOURCE + table.name, 0, "", self._setup(connection))
        Bulk.on(connection).insert(positions, columns(positions.c.keys(), [row]), "replace")

    def _add(self, bulk: Bulk, found: dict[Key, str]) -> None:
        connection, entries = bulk.connection, self.entries
        last = self.last(connection)
        bulk.insert(entries, {**columns(self.key, found), "search_terms": [*found.values()]})
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql(
                f"INSERT INTO {self._words} (rowid, search_terms)"
                f" SELECT search_id, search_terms FROM {entries.name} WHERE search_id > {last}"
            )


of = cache(Index)


def words(phrases: Sequence[str], sqlite: bool) -> dict[str, str]:
    """The parameters of a search. With no phrases it is one that finds nothing."""
    phrases = phrases or ["none"]
    if sqlite:
        return {"words": " ".join(f'"{phrase}"' for phrase in phrases)}
    together = ",".join(f"%{phrase}%" for phrase in phrases if " " in phrase)
    return {"words": " ".join(phrases), "phrases": together}


def compact(store: Store) -> None:
    """Have SQLite merge its indexes, which drops what is left of removed entries."""
    if not store.database.sqlite:
        return
    with store.database.reading() as connection:
        sources = sa.select(positions.c.source).where(positions.c.source.startswith(_SOURCE))
        names = [source.removeprefix(_SOURCE) for source in connection.scalars(sources)]
        tables = {f"search_{name}_words" for name in names}
        tables &= set(sa.inspect(connection).get_table_names())
    for words in tables:
        pages = -_MERGE_PAGES  # a negative number starts a merge of everything
        while _merge(store, words, pages):
            pages = _MERGE_PAGES


def _merge(store: Store, words: str, pages: int) -> bool:
    """Whether there was anything to do."""
    with store.database.writing() as connection:
        changes = sa.select(sa.func.total_changes())
        before = connection.scalar(changes)
        connection.exec_driver_sql(f"INSERT INTO {words} ({words}, rank) VALUES ('merge', {pages})")
        return bool(connection.scalar(changes) - before > 1)
