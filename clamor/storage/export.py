"""Rows as the bytes of a file, a page at a time."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import msgspec

from clamor.errors import BadRequest
from clamor.storage.workbook import MEDIA_TYPE, as_xlsx

Pages = Iterable[Sequence[dict[str, Any]]]
Kinds = Mapping[str, type]
"""Each column's name, and its type as `View.kind` gives it."""

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]").match
_GROUP_ROWS, _GROUP_BYTES = 50_000, 32 << 20
_encoder = msgspec.json.Encoder()


def as_json(_kinds: Kinds, pages: Pages) -> Iterator[bytes]:
    opening = b"[\n"
    for rows in filter(None, pages):
        yield opening + b",\n".join(map(_encoder.encode, rows))
        opening = b",\n"
    yield b"[]\n" if opening == b"[\n" else b"\n]\n"


def as_jsonl(_kinds: Kinds, pages: Pages) -> Iterator[bytes]:
    return map(_encoder.encode_lines, pages)


def as_csv(kinds: Kinds, pages: Pages) -> Iterator[bytes]:
    """A text that a spreadsheet would run gets a leading quote."""
    yield _lines([kinds])
    for rows in pages:
        yield _lines(row.values() for row in rows)


def as_parquet(kinds: Kinds, pages: Pages) -> Iterator[bytes]:
    """Lists and objects become JSON text."""
    try:
        import pyarrow as pa
        from pyarrow.parquet import ParquetWriter
    except ImportError:
        raise BadRequest("Parquet needs an extra: pip install '.[parquet]'") from None

    types = {int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    types |= {datetime: pa.timestamp("us", "UTC")}
    schema = pa.schema([(name, types.get(kind, pa.string())) for name, kind in kinds.items()])

    def chunks() -> Iterator[bytes]:
        sink, group = _Sink(), []
        with ParquetWriter(sink, schema, compression="zstd") as writer:
            for rows in pages:
                columns = {name: _column(rows, name, kind) for name, kind in kinds.items()}
                group.append(pa.record_batch(columns, schema))
                table = pa.Table.from_batches(group)
                if len(table) >= _GROUP_ROWS or table.nbytes >= _GROUP_BYTES:
                    writer.write_table(table)
                    group = []
                    yield sink.take()
            writer.write_table(pa.Table.from_batches(group, schema))
        yield sink.take()

    return chunks()


class Format(NamedTuple):
    write: Callable[[Kinds, Pages], Iterator[bytes]]
    media_type: str


FORMATS = {
    "json": Format(as_json, "application/json"),
    "jsonl": Format(as_jsonl, "application/x-ndjson"),
    "csv": Format(as_csv, "text/csv"),
    "xlsx": Format(as_xlsx, MEDIA_TYPE),
    "parquet": Format(as_parquet, "application/vnd.apache.parquet"),
}
BINARY = ("xlsx", "parquet")


def _lines(rows: Iterable[Iterable[Any]]) -> bytes:
    out = io.StringIO()
    csv.writer(out).writerows(map(_cell, row) for row in rows)
    return out.getvalue().encode()


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA(value) else value
    if value is None or type(value) in (int, float):
        return value
    return _encoder.encode(value).decode().strip('"')


def _column(rows: Sequence[dict[str, Any]], name: str, kind: type) -> list[Any]:
    values = [row[name] for row in rows]
    if kind is list:
        return [None if value is None else _encoder.encode(value) for value in values]
    return values


class _Sink(io.RawIOBase):
    """A file whose bytes are taken away as they are written."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        return len(self._parts[-1])

    def take(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)
