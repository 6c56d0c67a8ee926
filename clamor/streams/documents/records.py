"""Documents as JSON records, from files and from Kafka."""

import re
import zlib
from base64 import b64decode
from collections.abc import Callable, Sequence
from functools import lru_cache

import msgspec
from xxhash import xxh3_64_hexdigest

from clamor.errors import TooLarge
from clamor.events import Document
from clamor.results import Gap, Reject
from clamor.streams.batch import Batch, Origin
from clamor.streams.documents.markup import is_markup, plain
from clamor.streams.formats import forwarding
from clamor.streams.formats.fields import (
    MAX_ENCODED,
    MAX_NAME,
    MAX_RECORD,
    Json,
    as_id,
    load,
    optional_id,
)
from clamor.streams.tabular import column_name, exact_id

MAX_TEXT = MAX_RECORD
"""Characters: about 2.5 million words of English."""
MAX_TITLE = 1000
COLUMNS = {
    "id": ("id", "documentid", "docid", "url"),
    "title": ("title", "headline"),
    "text": ("text", "body", "content", "article"),
    "lang": ("lang", "language"),
}
"""For each field, the keys or columns that may hold it, by `column_name`."""
UNFIT = (ValueError, msgspec.MsgspecError, RecursionError, OverflowError, zlib.error)

_SHAPE = 'A document is {"id":…, "title":…, "text":…}.'
_PACKED_FROM = 200_000
_PARTITION = re.compile(r"([\w.-]+)\[\d+\]")
_SEVERAL = re.compile(rb"\}\r?\n\{").search
has_word = re.compile(r"[^\W_]").search


def document(
    source: str, name: str, title: str | None, text: str, lang: str | None = None
) -> Document:
    """Every reader's last step. ValueError if there is nothing to summarize, or too much."""
    if not has_word(text):
        raise ValueError("The document is empty: it has no text.")
    if len(text) > MAX_TEXT:
        raise ValueError(f"The document has more than {MAX_TEXT:,} characters. Split it.")
    title = " ".join((title or "")[:MAX_TITLE].split()).replace("\0", "") or None
    text = text.replace("\0", " ")
    return Document(
        source=short(source), document_id=short(name), title=title, text=text, lang=lang or None
    )


def content_id(title: str, text: str) -> str:
    """For a document that has no id."""
    return xxh3_64_hexdigest(f"{title}\n{text}".encode())


def short(name: str) -> str:
    """A key that PostgreSQL can index: the end of a long name, and a hash of the whole."""
    if len(name) <= MAX_NAME:
        return name
    return f"{xxh3_64_hexdigest(name.encode())}…{name[20 - MAX_NAME :]}"


def encode(item: Document | Reject | Gap) -> bytes:
    """A long document is compressed."""
    if not isinstance(item, Document):
        return forwarding.encode(item)
    line = msgspec.json.encode({"clamor": "document", "document": item})
    if len(line) > _PACKED_FROM:
        line = msgspec.json.encode({"clamor": "document", "zlib": zlib.compress(line)})
    if len(line) > MAX_ENCODED:
        raise TooLarge(
            f"The document {item.document_id} takes {len(line):,} bytes when compressed, and the"
            f" limit on Kafka is {MAX_ENCODED:,}. Split it, or summarize it with `clamor run`."
        )
    return line


def decode(records: Sequence[bytes], locate: Callable[[int], Origin]) -> Batch[Document]:
    """Each record is one JSON object, or several on separate lines. Never raises."""
    batch = Batch[Document](locate)
    for number, record in enumerate(records):
        origin = locate(number)
        lines = record.split(b"\n") if b"\n" in record and _SEVERAL(record) else [record]
        for n, line in enumerate(lines, 1):
            if line and not line.isspace():
                place = Origin(origin.source, f"{origin.position}.{n}") if lines[1:] else origin
                _add(batch, number, line, place)
    return batch


def cells_of(record: Json) -> Json:
    return cells if isinstance(cells := record.get("csv"), dict) else record


def fields(record: Json) -> Json:
    """The record's values under the names in COLUMNS."""
    cells = cells_of(record)
    found = [(field, cells[key]) for field, key in _keys(tuple(cells))]
    return dict(found) | {field: value for field, value in found if value not in (None, "")}


@lru_cache(maxsize=8)
def _keys(keys: tuple[str, ...]) -> list[tuple[str, str]]:
    by_column = {column_name(key): key for key in reversed(keys)}
    return [
        (f, by_column[c]) for f, names in COLUMNS.items() for c in names[::-1] if c in by_column
    ]


def _add(batch: Batch[Document], number: int, line: bytes, origin: Origin) -> None:
    try:
        item = _read(line, origin.source)
    except UNFIT as error:
        item = origin.reject(reason(error), line)
    if isinstance(item, Document):
        batch.events.append(item)
        batch.records.append(number)
    elif isinstance(item, Reject):
        batch.rejects.append(item)
    else:
        batch.gaps.append(item)


def _read(line: bytes, source: str) -> Document | Reject | Gap:
    if len(line) > MAX_RECORD:
        raise ValueError(f"The record is larger than {MAX_RECORD >> 20} MiB. Split the document.")
    record = load(line)
    if not isinstance(record, dict):
        raise ValueError(f"The record is not a JSON object. {_SHAPE}")
    if record.get("clamor") in ("reject", "gap"):
        item = forwarding.read(record)
        assert isinstance(item, Reject | Gap)
        return item
    if record.get("clamor") == "document":
        return _forwarded(record)
    if fault := fault_of(record):
        raise ValueError(fault)
    # In a file, `source` is data, such as a newspaper's name. On a topic, it keeps producers apart.
    if topic := _PARTITION.fullmatch(source):
        source = as_id(record["source"], "source") if record.get("source") else topic[1]
    return _given(record, source)


def _given(record: Json, source: str) -> Document:
    values = fields(record)
    if "text" not in values:
        raise ValueError(f"The record has no text. {_SHAPE}")
    title, text, lang = (text_of(values, field) for field in ("title", "text", "lang"))
    if is_markup(text):
        text = plain(text)
    return document(source, given_id(record) or content_id(title, text), title, text, lang[:35])


def given_id(record: Json) -> str | None:
    name = fields(record).get("id")
    if isinstance(name, str):
        name = short(exact_id(name) if "csv" in record else name)
    return optional_id(name)


def fault_of(record: Json) -> str | None:
    """What the reader of a file found wrong with the record."""
    is_ours = "csv" in record or record.get("clamor") == "unfit"
    return str(record["fault"])[:300] if is_ours and "fault" in record else None


def text_of(values: Json, field: str) -> str:
    value = values.get(field)
    if isinstance(value, list | dict):
        raise ValueError(f"The {field} is a list or an object. Give it as one string.")
    return "" if value is None else str(value)


def _forwarded(record: Json) -> Document:
    if packed := record.get("zlib"):
        line = zlib.decompressobj().decompress(b64decode(str(packed)), 4 * MAX_TEXT)
        record = msgspec.convert(load(line), Json)
    sent = msgspec.convert(record.get("document"), Document)
    return document(sent.source, sent.document_id, sent.title, sent.text, sent.lang)


def reason(error: Exception) -> str:
    if isinstance(error, UnicodeError) or "UTF-8" in str(error):
        return "The document is not UTF-8. Save it as UTF-8."
    if isinstance(error, msgspec.MsgspecError | RecursionError):
        return f"The record is not valid: {error}. {_SHAPE}"
    return str(error).encode(errors="replace").decode()
