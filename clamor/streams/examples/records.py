"""Rows of training data, from CSV, JSON Lines or a JSON array, compressed or not."""

import codecs
import csv
import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from clamor.errors import ClamorError
from clamor.streams import tabular
from clamor.streams.documents.forms import RECORD_SUFFIXES, is_binary, opened
from clamor.streams.documents.layouts import json_layout
from clamor.streams.documents.records import UNFIT
from clamor.streams.files.content import Content, Unreadable
from clamor.streams.files.layouts import lines_of, rows_of
from clamor.streams.files.paths import suffix_of
from clamor.streams.formats.fields import MAX_RECORD, load
from clamor.streams.labelled import SPLITS

log = logging.getLogger(__name__)

T = TypeVar("T")
Names = tuple[str, ...]
"""What a column may be called, by `column_name`. Messages use the first."""

AUDIO = ("audio", "audiofilepath", "path", "file", "filename")
SPEAKER = ("speaker", "speakerid", "clientid")
MAX_BYTES, MAX_LINES = 1 << 30, 2_000_000
"""Of one file, once unpacked. Training holds all its examples in memory."""
_TOO_MUCH = f"it has over {MAX_BYTES >> 30} GiB or {MAX_LINES:,} lines. Use a sample of it."

_SPLITS = SPLITS | {"calibrate": "dev"}
_PARTS = {"train": ("train", "dev"), "dev": ("dev",), "test": ("test",)}


class MissingColumn(ClamorError):
    """The file may well have it, under another name."""


class Record(NamedTuple):
    path: Path
    line: int
    cells: dict[str, Any]

    def has(self, names: Names) -> bool:
        return not self.cells.keys().isdisjoint(names)

    def text(self, names: Names, required: bool = True) -> str:
        value = self.value(names, required)
        if isinstance(value, list | dict):
            raise self.fault(f"`{names[0]}` is a list or an object. Give one value.")
        text = "" if value is None else str(value).strip()
        if required and not text:
            raise self.fault(f"`{names[0]}` is empty.")
        return text

    def typed(self, names: Names, kind: type[T]) -> T:
        """A list is JSON in a table's cell."""
        value = self.value(names)
        try:
            return msgspec.convert(load(value.encode()) if isinstance(value, str) else value, kind)
        except UNFIT as error:
            raise self.fault(f"`{names[0]}` is not the list that it should be: {error}.") from None

    def file(self, names: Names) -> Path:
        """Its path starts from the table's folder, and may have been written on Windows."""
        path = self.path.parent / self.text(names).replace("\\", "/")
        if not os.path.isfile(path):  # noqa: PTH113 (Path's raises if a name is too long)
            raise self.fault(f"there is no file {str(path)[:500]}.")
        return path

    def split(self) -> str:
        if (given := self.text(("split",)).lower()) not in _SPLITS:
            raise self.fault(f"the split is {given[:40]!r}, but must be `train`, `dev` or `test`.")
        return _SPLITS[given]

    def fault(self, cause: str) -> ClamorError:
        return ClamorError(f"{self.path}, line {self.line}: {cause}")

    def value(self, names: Names, required: bool = True) -> Any:
        if required and not self.has(names):
            has = ", ".join(name[:40] for name in list(self.cells)[:20] if name)
            cause = f"the column `{names[0]}` is missing. The columns are: {has}."
            raise MissingColumn(self.fault(cause))
        return next((self.cells[name] for name in names if name in self.cells), None)


def files_of(path: Path, split: str, suffixes: Sequence[str] = RECORD_SUFFIXES) -> list[Path]:
    """A file, or a folder's. If its files or folders are named for splits, those of the split."""
    if not path.is_dir():
        return [path]
    inside = sorted(child for child in path.iterdir() if not child.name.startswith("."))
    files = [child for child in inside if suffix_of(child) in suffixes and not child.is_dir()]
    named = {
        child: part
        for child in inside
        if (part := _SPLITS.get(re.split(r"[._ -]", child.name.lower())[0]))
        and (child in files or child.is_dir())
    }
    if not named:
        return files
    if not (wanted := [child for child, part in named.items() if _within(part, split)]):
        raise ClamorError(f"{path} has no file for the split `{split}`. Try --split all.")
    return [file for child in wanted for file in files_of(child, "all", suffixes)]


def read_records(
    path: Path, split: str, header: Sequence[Names], columns: Mapping[str, str] = {}
) -> list[Record]:
    """Those of the split, if a column says which that is. `header` is what a table must have.

    `columns` gives the file's own names for some fields.
    """
    own = {tabular.column_name(field): tabular.column_name(name) for field, name in columns.items()}
    header = [(*(own[name] for name in names if name in own), *names) for names in header]
    records = [_renamed(record, own) for record in _records(path, header) if _has_values(record)]
    if not records:
        raise ClamorError(f"{path} has no rows.")
    if split == "all" or not records[0].has(("split",)):
        return records
    parts = list(map(Record.split, records))
    if len(set(parts)) == 1 and not _within(parts[0], split):
        log.warning("All of %s is in the split `%s`, so that is used.", path, parts[0])
        return records
    return [record for record, part in zip(records, parts, strict=True) if _within(part, split)]


def _has_values(record: Record) -> bool:
    return any(value not in ("", None) for value in record.cells.values())


def _renamed(record: Record, own: Mapping[str, str]) -> Record:
    record.cells.update({field: record.value((name,)) for field, name in own.items()})
    return record


def _within(part: str, split: str) -> bool:
    return split == "all" or part in _PARTS[split]


def _records(path: Path, header: Sequence[Names]) -> Iterator[Record]:
    content, usual = Content(path), csv.field_size_limit(tabular.MAX_ROW)
    try:
        head, chunks = opened(content)
        if is_binary(head) or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise Unreadable("it is not UTF-8 text. Save it as CSV or JSON Lines in UTF-8.")
        layout = json_layout(head) or (lines_of if "json" in suffix_of(path) else None)
        chunks = _limited(chunks)
        pieces = layout(chunks, content) if layout else rows_of(chunks, header, ())
        for numbers, lines in pieces if head.strip() else ():
            for number, line in zip(numbers, lines, strict=True):
                if number > MAX_LINES:  # of a JSON array on one line
                    raise Unreadable(_TOO_MUCH)
                if line.strip():
                    yield _record(Record(path, number, {}), line, is_row=not layout)
    except (Unreadable, ValueError) as error:
        kind = ClamorError if content.damage or isinstance(error, Unreadable) else MissingColumn
        raise kind(f"Cannot read {path}: {content.damage or error}") from None
    finally:
        csv.field_size_limit(usual)
    if content.damage:
        raise ClamorError(f"Cannot read {path}: {content.damage}")


def _limited(chunks: Iterable[bytes]) -> Iterator[bytes]:
    size = lines = 0
    for chunk in chunks:
        size, lines = size + len(chunk), lines + max(chunk.count(b"\n"), chunk.count(b"\r"))
        if size > MAX_BYTES or lines > MAX_LINES:
            raise Unreadable(_TOO_MUCH)
        yield chunk


def _record(place: Record, line: bytes, is_row: bool) -> Record:
    if len(line) > MAX_RECORD:
        raise place.fault(f"it is longer than {MAX_RECORD >> 20} MiB.")
    try:
        line.decode()
        values = msgspec.convert(load(line), dict[str, Any])
    except UnicodeError:
        raise place.fault("it is not UTF-8. Save the file as UTF-8.") from None
    except UNFIT as error:
        raise place.fault(f"it is not a JSON object ({error}).") from None
    if is_row and "fault" in values:
        raise place.fault(values["fault"])
    cells = values["csv"] if is_row else {tabular.column_name(k): v for k, v in values.items()}
    return place._replace(cells=cells)
