"""Finds different documents with one id in one file. The later would replace the earlier unseen.

This is done before a run skips what it has read, so the outcome is the same wherever it resumes.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec

from clamor.streams.documents.records import UNFIT, fault_of, fields, given_id, has_word, text_of
from clamor.streams.files.layouts import Piece
from clamor.streams.formats.fields import load


def marking_clashes(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Such a record is wrapped with its fault, so that it stays a reject when it is retried."""
    contents: dict[int, int] = {}

    def marked(record: bytes) -> bytes:
        name, content = _identity(record)
        if not name or contents.setdefault(hash(name), content) == content:
            return record
        fault = (
            f"An earlier, different document in this file has the id {name[:100]!r}."
            " Give each its own id, or remove one."
        )
        return msgspec.json.encode(
            {"clamor": "unfit", "fault": fault, "record": msgspec.Raw(record)}
        )

    return (Piece(numbers, list(map(marked, records))) for numbers, records in pieces)


def _identity(line: bytes) -> tuple[str | None, int]:
    """The id, and a hash of the content. No id if there is nothing to store under it."""
    with suppress(*UNFIT):
        record = load(line)
        if isinstance(record, dict) and not fault_of(record):
            title, text, _ = (text_of(fields(record), name) for name in ("title", "text", "lang"))
            if has_word(text):
                return given_id(record), hash((title, text))
    return None, 0
