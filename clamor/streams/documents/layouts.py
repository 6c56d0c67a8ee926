"""Files that hold many documents: JSON Lines, a JSON array or CSV."""

import csv
import re
from collections.abc import Iterable, Iterator

from clamor.streams import tabular
from clamor.streams.documents.records import COLUMNS
from clamor.streams.files.content import Content
from clamor.streams.files.layouts import Layout, Piece, lines_of, objects_of, rows_of

_TEXT = (COLUMNS["text"],)
_NAMED_TEXT = (*_TEXT, COLUMNS["id"] + COLUMNS["title"])
_SPREAD_JSON = re.compile(rb'(?:```\w*\s++)?(?:\[\s*+\{|\{[^\n]*+(?<!\})(?<!\}\r)\n\s*+")')
_LINE_END = re.compile(rb"\r\n?|\n")
_JSON_LINE = re.compile(rb'[ \t]*\{ ?"')


def layout_of(head: bytes, lines: int, is_table: bool) -> Layout | None:
    """None unless the records or their header start within so many `lines`.

    Unless the file `is_table` by its name, a header also needs an id or a title.
    """
    head = head.lstrip()
    if _SPREAD_JSON.match(head):
        return objects_of
    first = _LINE_END.split(head, lines)[:lines]
    for line in first:
        if _JSON_LINE.match(line):
            return lines_of
        if _is_header(line, _NAMED_TEXT):
            return _named_table
    return _bare_table if is_table and any(_is_header(line, _TEXT) for line in first) else None


def json_layout(head: bytes) -> Layout | None:
    layout = layout_of(head, 1, False)
    return layout if layout in (objects_of, lines_of) else None


def _is_header(line: bytes, required: tuple[tabular.Column, ...]) -> bool:
    return len(line) < 10_000 and bool(tabular.find_header(line.decode(errors="replace"), required))


def _named_table(chunks: Iterable[bytes], content: Content) -> Iterator[Piece]:
    return _with_long_cells(rows_of(chunks, _NAMED_TEXT, COLUMNS["id"]))


def _bare_table(chunks: Iterable[bytes], content: Content) -> Iterator[Piece]:
    return _with_long_cells(rows_of(chunks, _TEXT, ()))


def _with_long_cells(rows: Iterator[Piece]) -> Iterator[Piece]:
    """The limit on a cell is shorter than a report. It is global, and posts keep the usual one."""
    while True:
        usual = csv.field_size_limit(tabular.MAX_ROW)
        try:
            row = next(rows, None)
        finally:
            csv.field_size_limit(usual)
        if row is None:
            return
        yield row
