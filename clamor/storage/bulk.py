"""Statements over many rows at once, at a fraction of the cost of binding them one by one.

Each statement is written once around `{rows}`, a relation with the columns column1, column2, ...
SQLite gets it as a VALUES list. PostgreSQL gets one JSON array a column, which msgspec encodes
far faster than the driver adapts Python values.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import chain
from typing import Any, Literal

import msgspec
import sqlalchemy as sa

from clamor.storage.tables import key_of

Columns = Mapping[str, Sequence[Any]]
"""Rows, as a list of values for each column's name."""


class Bulk(ABC):
    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection

    @staticmethod
    def on(connection: sa.Connection) -> "Bulk":
        return (_SQLite if connection.dialect.name == "sqlite" else _PostgreSQL)(connection)

    def insert(
        self, table: sa.Table, rows: Columns, existing: Literal["keep", "replace"] = "keep"
    ) -> int:
        """Returns how many rows were written."""
        key = key_of(table)
        changes = ", ".join(f'"{name}" = excluded."{name}"' for name in rows if name not in key)
        action = f"UPDATE SET {changes}" if existing == "replace" and changes else "NOTHING"
        sql = f'INSERT INTO "{table.name}" ({_names(rows)}) {{rows}}'
        return self._count(f"{sql} ON CONFLICT ({_names(key)}) DO {action}", table, [*rows.items()])

    def update(self, table: sa.Table, where: Columns, to: Columns) -> int:
        """Returns how many rows matched."""
        changes = ", ".join(f'"{name}" = v.column{n}' for n, name in enumerate(to, len(where) + 1))
        sql = f'UPDATE "{table.name}" AS t SET {changes} FROM ({{rows}}) AS v WHERE {_match(where)}'
        return self._count(sql, table, [*where.items(), *to.items()])

    def delete(self, table: sa.Table, where: Columns) -> int:
        sql = f'DELETE FROM "{table.name}" WHERE ({_names(where)}) IN (SELECT * FROM ({{rows}}) v)'
        return self._count(sql, table, [*where.items()])

    def select(
        self, table: sa.Table, names: Sequence[str], where: Columns, up_to: Sequence[Any] = ()
    ) -> list[Sequence[Any]]:
        """A list of values for each of `names`. With `up_to`, the last of `where` is a range."""
        given, condition = [*where.items()], _match(where)
        if up_to:
            *equal, last = where
            between = f't."{last}" BETWEEN v.column{len(where)} AND v.column{len(where) + 1}'
            given.append((last, up_to))
            condition = " AND ".join(filter(None, [_match(equal), between]))
        wanted = [table.c[name] for name in names]
        sql = (
            f"SELECT {', '.join(map(self._selected, wanted))} "
            f'FROM ({{rows}}) AS v CROSS JOIN "{table.name}" AS t WHERE {condition}'
        )
        found = [row for result in self._run(sql, table, given) for row in result.all()]
        columns = zip(*found, strict=True) if found else [()] * len(names)
        return [self._read(*pair) for pair in zip(wanted, columns, strict=True)]

    def any_of(self, table: sa.Table, name: str, where: Columns) -> dict[tuple[Any, ...], Any]:
        """For each row of `where`, the column `name` of one match, however many there are."""
        one = f'SELECT t."{name}" FROM "{table.name}" AS t WHERE {_match(where)} LIMIT 1'
        results = self._run(f"SELECT v.*, ({one}) FROM ({{rows}}) AS v", table, [*where.items()])
        return {row[:-1]: row[-1] for result in results for row in result.all()}

    def _count(self, sql: str, table: sa.Table, given: list[tuple[str, Sequence[Any]]]) -> int:
        return sum(result.rowcount for result in self._run(sql, table, given))

    def _run(
        self, sql: str, table: sa.Table, given: list[tuple[str, Sequence[Any]]]
    ) -> Iterator[sa.CursorResult[Any]]:
        if given[0][1]:
            for rows, parameters in self._bind([(table.c[name], column) for name, column in given]):
                yield self.connection.exec_driver_sql(sql.replace("{rows}", rows), parameters)

    @abstractmethod
    def _bind(
        self, given: list[tuple[sa.Column[Any], Sequence[Any]]]
    ) -> Iterator[tuple[str, tuple[Any, ...]]]: ...

    def _selected(self, column: sa.Column[Any]) -> str:
        name = f't."{column.name}"'
        return f"CAST({name} AS text)" if isinstance(column.type, sa.JSON) else name

    def _read(self, column: sa.Column[Any], values: Sequence[Any]) -> Sequence[Any]:
        if isinstance(column.type, sa.JSON):
            decode = _decoder(column).decode
            return [value and decode(value) for value in values]
        return values


class _SQLite(Bulk):
    def _bind(
        self, given: list[tuple[sa.Column[Any], Sequence[Any]]]
    ) -> Iterator[tuple[str, tuple[Any, ...]]]:
        flat = tuple(chain.from_iterable(zip(*(self._write(*pair) for pair in given), strict=True)))
        width, start = len(given), 0
        for height in (256, 64, 32, 16, 8, 4, 2, 1):  # few shapes, so that each stays compiled
            size = height * width
            while start + size <= len(flat):
                yield _values(width, height), flat[start : start + size]
                start += size

    def _write(self, column: sa.Column[Any], values: Sequence[Any]) -> Sequence[Any]:
        if isinstance(column.type, sa.JSON):
            return [None if value is None else _encode(value).decode() for value in values]
        if isinstance(column.type, sa.DateTime):
            # SQLAlchemy's own spelling, which sorts as text.
            spelt = {
                t: t.astimezone(UTC).isoformat(" ", "microseconds")[:26] for t in {*values} if t
            }
            return list(map(spelt.get, values))
        return values

    def _read(self, column: sa.Column[Any], values: Sequence[Any]) -> Sequence[Any]:
        if isinstance(column.type, sa.DateTime):
            return [value and datetime.fromisoformat(value + "Z") for value in values]
        if isinstance(column.type, sa.Boolean):
            return [None if value is None else bool(value) for value in values]
        return super()._read(column, values)


class _PostgreSQL(Bulk):
    def _bind(
        self, given: list[tuple[sa.Column[Any], Sequence[Any]]]
    ) -> Iterator[tuple[str, tuple[Any, ...]]]:
        casts = ", ".join(self._cast(n, column) for n, (column, _) in enumerate(given, 1))
        arrays = ", ".join(f"{_elements(column)}(CAST(%s AS json))" for column, _ in given)
        names = ", ".join(f"c{n}" for n in range(1, len(given) + 1))
        # Without the limit, the planner expects 100 rows, and may scan a whole table for one key.
        yield (
            f"SELECT {casts} FROM ROWS FROM ({arrays}) AS a ({names}) LIMIT {len(given[0][1])}",
            tuple(_encode(values).decode() for _, values in given),
        )

    def _cast(self, n: int, column: sa.Column[Any]) -> str:
        if isinstance(column.type, sa.LargeBinary):
            return f"decode(c{n}, 'base64') AS column{n}"
        if isinstance(column.type, sa.JSON):
            return f"CAST(NULLIF(CAST(c{n} AS text), 'null') AS json) AS column{n}"
        if isinstance(column.type, sa.Text):
            return f"c{n} AS column{n}"
        return f"CAST(c{n} AS {column.type.compile(self.connection.dialect)}) AS column{n}"


def columns(names: Sequence[str], rows: Collection[Sequence[Any]]) -> Columns:
    """Turn tuples into columns."""
    values = zip(*rows, strict=True) if rows else [()] * len(names)
    return dict(zip(names, values, strict=True))


_encode = msgspec.json.Encoder().encode


@cache
def _decoder(column: sa.Column[Any]) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(column.info["type"])


@cache
def _values(width: int, height: int) -> str:
    return "VALUES " + ",".join([f"({','.join('?' * width)})"] * height)


def _elements(column: sa.Column[Any]) -> str:
    return "json_array_elements" if isinstance(column.type, sa.JSON) else "json_array_elements_text"


def _names(names: Collection[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _match(names: Collection[str]) -> str:
    return " AND ".join(f't."{name}" = v.column{n}' for n, name in enumerate(names, 1))
