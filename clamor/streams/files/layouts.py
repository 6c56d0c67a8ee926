"""Tells from a file's first bytes how it is laid out, and cuts it into records for `decode`."""

import codecs
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from clamor.streams import tabular
from clamor.streams.batch import Origin
from clamor.streams.files import archive
from clamor.streams.files.content import Content, Joined, Unreadable
from clamor.streams.files.dates import with_settled_dates
from clamor.streams.files.splitting import LineSplitter, ObjectSplitter
from clamor.streams.formats import MAX_RECORD, columns, decode, recognizes
from clamor.streams.formats.mastodon import ServerSentEvents

_HEAD = 1 << 20
_PROBED_RECORDS = 20_000

_OBJECTS = re.compile(
    rb'\s*+(?:(?:```|//|#)[^\n]*+\s++)*+(?:\[\s*+\{|\{[^\n]*+(?<!\})(?<!\}\r)\n[ \t]++"|\{\r?\n")'
)
_EVENT_LINE = re.compile(rb"^(?:(event: ?[\w.]+|data: ?\{.*)|[ \t]*+\{.*\})[ \t\r]*\n", re.M)
_HOPELESS = {
    rb"\xff\xfe|\xfe\xff": "it is UTF-16; save it as UTF-8",
    rb"PK\x03\x04": "it is a zip or office file; unzip it, or save it as CSV, DOCX or PDF",
    rb"\xd0\xcf\x11\xe0": "it is an old Office file; save it as CSV or DOCX",
    rb"\{\\rtf": "it is RTF; save it as DOCX",
    rb"\x28\xb5\x2f\xfd": "it is compressed with zstd; pipe it in through zstdcat",
    rb"(?s)....ftyp(isom|mp4|qt|3gp)|\x1aE\xdf\xa3": "it is a video; --kind audio reads its sound",
    rb"(?s).{257}ustar[\0 ]": "it is a tar file; unpack it",
}


class Piece(NamedTuple):
    """Some records, each with the number of its line (or of its entry, in a JSON array)."""

    numbers: Sequence[int]
    records: list[bytes]


Layout = Callable[[Iterable[bytes], Content], Iterator[Piece]]


def pieces(content: Content) -> Iterator[Piece]:
    """All the records of a file. Unreadable if none of the first is in a known format."""
    chunks, head, layout = iter(content), b"", None
    while layout is None and len(head) < _HEAD and (chunk := next(chunks, b"")):
        head = (head + chunk).removeprefix(codecs.BOM_UTF8)
        layout = _layout(head)
    rest = (layout or lines_of)(chain([head], chunks), content)
    held, size, count = [], 0, 0
    for piece in rest:
        held.append(piece)
        if any(map(recognizes, piece.records[:_PROBED_RECORDS])):
            return chain(held, rest)
        size, count = size + sum(map(len, piece.records)), count + len(piece.records)
        if size > MAX_RECORD or count > _PROBED_RECORDS:
            break
    raise Unreadable(content.damage or _why_not(head, layout, held))


def _layout(head: bytes) -> Layout | None:
    """None if it takes more to tell."""
    for magic, reason in _HOPELESS.items():
        if re.match(magic, head):
            raise Unreadable(reason)
    if prefix := archive.PREFIX.match(head):
        archive.check_part(prefix[1])
        return _archive
    event = _EVENT_LINE.search(head)
    if _OBJECTS.match(head):
        return objects_of
    lines = head[: event.start() if event else _HEAD].splitlines(keepends=True)
    for line in lines[: tabular.HEADER_WITHIN]:
        text = line.decode(errors="replace")
        is_json = text.lstrip().startswith("{") or '":' in text
        if not is_json and text[-1] in "\r\n" and tabular.find_header(text, columns.REQUIRED):
            return _table
    if event:
        return _server_sent if event[1] else lines_of
    return None


def _why_not(head: bytes, layout: Layout | None, held: list[Piece]) -> str:
    if not head.strip():
        return "it is empty"
    if any(len(record) > MAX_RECORD for piece in held for record in piece.records):
        return f"it starts with a line or JSON object of more than {MAX_RECORD >> 20} MiB"
    if layout in (_table, _archive):
        return "it holds no posts"
    if b"\0" in head:
        return "it is not text"
    if layout or head.lstrip().startswith((b"{", b"[")):
        first = [next((r for piece in held for r in piece.records if r.strip()), b"")]
        rejects = decode(first, lambda n: Origin("", "")).rejects
        return "it holds no posts." + "".join(f" {reject.reason}" for reject in rejects[:1])
    return (
        "it is neither JSON nor a table with columns for author and text."
        " If it is prose, give --kind documents."
    )


def _numbered(groups: Iterable[list[bytes]]) -> Iterator[Piece]:
    first = 1
    for records in filter(None, groups):
        yield Piece(range(first, first + len(records)), records)
        first += len(records)


def lines_of(chunks: Iterable[bytes], content: Content) -> Iterator[Piece]:
    def groups() -> Iterator[list[bytes]]:
        splitter = LineSplitter()
        yield from map(splitter.feed, chunks)
        yield splitter.finish()

    return _numbered(groups())


def _server_sent(chunks: Iterable[bytes], content: Content) -> Iterator[Piece]:
    events = ServerSentEvents()
    for numbers, lines in lines_of(chunks, content):
        yield Piece(numbers, [events.message(line) for line in lines])


def objects_of(chunks: Iterable[bytes], content: Content) -> Iterator[Piece]:
    def groups() -> Iterator[list[bytes]]:
        splitter = ObjectSplitter()
        for chunk in chunks:
            yield splitter.feed(chunk)
            if splitter.overflowed:
                content.damage = (
                    f"A JSON object is larger than {MAX_RECORD >> 20} MiB, so the rest of the"
                    " file was not read. Write one object a line."
                )
                break
        yield splitter.finish()

    return _numbered(groups())


def _archive(chunks: Iterable[bytes], content: Content) -> Iterator[Piece]:
    chunks, user = iter(chunks), b""
    entries = chain([next(chunks).partition(b"=")[2]], chunks)
    for numbers, records in objects_of(entries, content):
        user = user or archive.owner(content.path, records[0])
        yield Piece(numbers, [b'{"user":%s,"archived":%s}' % (user, entry) for entry in records])


def _table(chunks: Iterable[bytes], content: Content) -> Iterator[Piece]:
    times = [columns.COLUMNS[field] for field in ("created_at", "edited_at")]
    return rows_of(chunks, columns.REQUIRED, columns.COLUMNS["post_id"], *times)


def rows_of(
    chunks: Iterable[bytes],
    required: Sequence[tabular.Column],
    id_column: Sequence[str],
    *time_columns: Sequence[str],
) -> Iterator[Piece]:
    rows = tabular.read_rows(_text_lines(chunks), *required)
    as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    for row in with_settled_dates(tabular.refusing_rounded(rows, *id_column), *time_columns):
        record = {"csv": row.cells} | ({"fault": row.fault} if row.fault else {})
        # Bytes that are not UTF-8 pass through, so that only their row is rejected.
        yield Piece([row.line], [as_json(record).encode(errors="surrogateescape")])


def _text_lines(chunks: Iterable[bytes]) -> Iterator[str]:
    """With their endings, of any kind. The part of a line past the limit is left out."""
    file = io.TextIOWrapper(
        io.BufferedReader(Joined(chunks)), "utf-8", "surrogateescape", newline=""
    )
    while line := file.readline(MAX_RECORD):
        yield line
        while len(line) == MAX_RECORD and line[-1] not in "\r\n":
            line = file.readline(MAX_RECORD)
