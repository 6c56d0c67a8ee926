"""Reads a file of documents in batches, going on from where an earlier run stopped."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from clamor.events import Document
from clamor.storage.positions import Position
from clamor.streams.batch import Batch, Origin
from clamor.streams.documents import extraction, forms, records
from clamor.streams.documents.clashes import marking_clashes
from clamor.streams.files import reading
from clamor.streams.files.content import Content, Unreadable
from clamor.streams.files.layouts import Piece
from clamor.streams.files.paths import STDIN, source_name, suffix_of

_BATCH_SECONDS = 1.5
_BATCH_RECORDS = 1000


def read_file(
    path: Path, resume: Position | None = None, *, progress: Callable[[int], None] | None = None
) -> Iterator[Batch[Document]]:
    file = _File(path)
    parser = reading.Parser(file.pieces, file.decode, file.batch_records)
    return reading.read_file(path, resume, progress=progress, parser=parser)


class _File:
    def __init__(self, path: Path) -> None:
        self._source = source_name(path) if path != STDIN and path.is_file() else None
        self._form: forms.Form = "text"
        self._records, self._asked_at = 1, time.monotonic()

    def pieces(self, content: Content) -> Iterator[Piece]:
        """A file that is one document is one record."""
        head, chunks = forms.opened(content)
        form = self._form = forms.form_of(content.path, head) or _unnamed(content.path, head)
        if isinstance(form, str):
            return _whole(chunks, content, form)
        return marking_clashes(form(chunks, content))

    def decode(self, some: Sequence[bytes], locate: Callable[[int], Origin]) -> Batch[Document]:
        # A pipe is named for its first record, so that two pipes do not share their ids.
        source = self._source = self._source or f"-:{xxh3_64_hexdigest(some[0])}"
        if isinstance(self._form, str):
            return _extracted(some[0], self._form, Origin(source, "1"))
        return records.decode(some, lambda n: Origin(source, locate(n).position))

    def batch_records(self) -> int:
        """Batches grow while they are quick, so a slow model's work is saved as it goes."""
        asked_before, self._asked_at = self._asked_at, time.monotonic()
        growth = min(4, _BATCH_SECONDS / (self._asked_at - asked_before + 1e-6))
        self._records = max(1, min(_BATCH_RECORDS, int(self._records * growth)))
        return self._records


def _unnamed(path: Path, head: bytes) -> str:
    """The form of a file that only --kind says is documents."""
    if forms.is_binary(head):
        raise Unreadable("it is not UTF-8 text, HTML, PDF or DOCX")
    if suffix_of(path) in forms.RECORD_SUFFIXES:
        raise Unreadable("it is neither JSON objects nor a table with a column `text`")
    return "text"


def _whole(chunks: Iterable[bytes], content: Content, form: str) -> Iterator[Piece]:
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if len(data) > extraction.MAX_BYTES[form]:
            break
    if not content.damage:
        yield Piece([1], [bytes(data)])


def _extracted(data: bytes, form: str, origin: Origin) -> Batch[Document]:
    """Its path is its id. A reject points to the file, and holds no copy."""
    try:
        found = records.document(origin.source, origin.source, *extraction.extract(data, form))
    except ValueError as error:
        return Batch(rejects=[replace(origin.reject(records.reason(error), data), payload=b"")])
    return Batch(lambda n: origin, events=[found])
