"""Connections, write locks and failures, on SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sa

from clamor.errors import ClamorError

_WRITE_LOCK = 0x636C6D72  # any number that other users of advisory locks are unlikely to pick
_STALLED_AFTER = "10 seconds"

_SQLITE_SETUP = (
    "PRAGMA synchronous = FULL",
    "PRAGMA secure_delete = ON",  # a deleted post's text leaves the file, not just the table
    "PRAGMA cache_size = -49152",  # KiB, for each connection
    "PRAGMA temp_store = MEMORY",
    "PRAGMA wal_autocheckpoint = 16384",
    "PRAGMA journal_size_limit = 134217728",
)
_POSTGRESQL_SETUP = (
    "SET TimeZone = 'UTC'",
    "SET jit = off",  # compiling costs more than any of our statements
    "SET work_mem = '64MB'",
)
_SQLITE_OUTAGES = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
)
# Connection, read-only after a failover, session time-out, resources, lock wait, shutdown, I/O.
_POSTGRESQL_OUTAGES = ("08", "25006", "25P03", "53", "55P03", "57", "58")


class Conflict(Exception):
    """Someone else changed what this transaction read. Nothing was written: read again."""


class Unavailable(ClamorError):
    """The database is down, locked or full. The same work may succeed later."""


class Database:
    """An engine whose statements commit by themselves, except inside `writing`."""

    def __init__(self, location: str) -> None:
        url = _url(location)
        self.sqlite = url.get_backend_name() == "sqlite"
        self.path = Path(url.database or "") if self.sqlite else None
        self.name = str(self.path or url.set(query={}).render_as_string(hide_password=True))
        arguments: dict[str, Any] = (
            {"timeout": 5, "cached_statements": 512}
            if self.sqlite
            else {
                "client_encoding": "utf8",
                "connect_timeout": url.query.get("connect_timeout", 10),
                "tcp_user_timeout": url.query.get("tcp_user_timeout", 30_000),
                "keepalives_idle": url.query.get("keepalives_idle", 20),
                "prepare_threshold": None,  # a plan made for an empty table must not be kept
            }
        )
        try:
            self.engine = sa.create_engine(
                url,
                isolation_level="AUTOCOMMIT",
                connect_args=arguments,
                pool_use_lifo=True,  # the connection used last has the warm page cache
                hide_parameters=True,
                json_deserializer=msgspec.json.decode,
            )
        except ImportError:
            raise ClamorError(
                "PostgreSQL needs a driver: pip install 'psycopg[binary]' (the `postgres` extra)."
            ) from None
        sa.event.listen(self.engine, "connect", self._set_up)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.DBAPIError as error:
            raise self._explain(error) from None

    @contextmanager
    def streaming(self) -> Iterator[sa.Connection]:
        """A connection for results of any size, which are fetched with `stream_results`."""
        with self.reading() as connection:
            if self.sqlite:
                connection.detach()  # it is closed after this, and its setting with it
                connection.exec_driver_sql("PRAGMA temp_store = FILE")  # where a large sort goes
            else:
                connection.execution_options(isolation_level="READ COMMITTED")  # for a cursor
            yield connection

    @contextmanager
    def writing(self, alone: bool = False) -> Iterator[sa.Connection]:
        """One transaction. With `alone`, and always on SQLite, no other writer runs beside it."""
        with self.reading() as connection:
            if self.sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                lock = "pg_advisory_xact_lock" if alone else "pg_advisory_xact_lock_shared"
                connection.exec_driver_sql(
                    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '3s';"
                    f"SELECT {lock}({_WRITE_LOCK})"
                )
            yield connection
            connection.commit()

    def _set_up(self, connection: Any, _record: object) -> None:
        for statement in _SQLITE_SETUP if self.sqlite else _POSTGRESQL_SETUP:
            connection.execute(statement)

    def _explain(self, error: sa.exc.DBAPIError) -> Exception:
        # Later lines of the driver's message can quote a row, and so a post's text.
        cause = str(error.orig).partition("\n")[0]
        state = getattr(error.orig, "sqlstate", None) or ""
        if state.startswith("40"):
            return Conflict(cause)
        if state == "55P03":
            self._end_stalled_writers()
        if self.sqlite:
            outage = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF in _SQLITE_OUTAGES
        elif state:
            outage = state.startswith(_POSTGRESQL_OUTAGES)
        else:
            outage = isinstance(error, sa.exc.OperationalError | sa.exc.InterfaceError)
        return (Unavailable if outage else ClamorError)(f"Database {self.name}: {cause}")

    def _end_stalled_writers(self) -> None:
        """Roll back the transaction of a Clamor process that froze while it held locks.

        PostgreSQL's own time-outs miss a client that stops half-way through sending a statement.
        """
        with suppress(sa.exc.DBAPIError), self.engine.connect() as connection:
            connection.exec_driver_sql(f"""
                SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
                WHERE locktype = 'advisory' AND classid = 0 AND objid = {_WRITE_LOCK} AND granted
                  AND datname = current_database() AND wait_event_type = 'Client'
                  AND state_change < now() - interval '{_STALLED_AFTER}'
            """)


def _url(location: str) -> sa.URL:
    if "://" not in location:
        url = sa.URL.create("sqlite", database=str(Path(location).expanduser()))
    else:
        try:
            url = sa.make_url(location)
        except (sa.exc.ArgumentError, ValueError):
            raise ClamorError("--db is not a URL such as postgresql://user@host/name.") from None
    backend = url.get_backend_name()
    if backend in ("postgres", "postgresql"):
        if "@" in (url.host or ""):
            raise ClamorError("Write an @ in the password of --db as %40.")
        return url.set(drivername="postgresql+psycopg")
    if backend != "sqlite":
        raise ClamorError(f"Clamor stores in SQLite or PostgreSQL, not in {backend}.")
    if url.database in (None, "", ":memory:"):
        raise ClamorError("--db needs a file: a database in memory would be lost at exit.")
    return url.set(drivername="sqlite")
