"""The body of a Word file, without headers, notes and comments."""

import io
import re
import zipfile
from collections.abc import Mapping

from lxml import etree

from clamor.streams.documents.extraction import Extracted, Refused

MAX_XML, MAX_ELEMENTS = 128 << 20, 5_000_000

_BODY = re.compile(r"word/document\d*\.xml")  # Word for the web numbers it
_MARKS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LEFT_OUT = ("Fallback", "moveFrom", "tabs")
"""A second copy of a text box, text that was moved away, and a paragraph's tab stops."""
_CHUNK, _DEEPEST = 1 << 16, 100


def read(data: bytes) -> Extracted:
    """No tree is built, since a book's XML is many times its text."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        name = next(filter(_BODY.fullmatch, archive.namelist()), "word/document.xml")
        if archive.getinfo(name).file_size > MAX_XML:
            raise Refused(f"The DOCX unpacks to more than {MAX_XML >> 20} MiB. Split it.")
        if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("Word does not compress like this")  # zipfile would unpack it at once
        parser, body = etree.XMLParser(target=_Body(), resolve_entities=False), archive.open(name)
        while chunk := body.read(_CHUNK):
            parser.feed(chunk)
    extracted: Extracted = parser.close()
    return extracted


class _Body:
    """What lxml tells of each element. A text box's paragraphs lie within another paragraph."""

    def __init__(self) -> None:
        self._title: str | None = None
        self._done: list[str] = []
        self._open = [io.StringIO()]
        self._elements = self._hidden = 0
        self._in_text = self._in_title = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._elements += 1
        if self._elements > MAX_ELEMENTS:
            raise Refused(f"The DOCX has more than {MAX_ELEMENTS:,} XML elements. Split it.")
        name = tag.rpartition("}")[2]
        self._hidden += name in _LEFT_OUT
        self._in_text = name == "t" and not self._hidden
        if name == "p":
            if len(self._open) > _DEEPEST:
                raise ValueError(f"its paragraphs nest more than {_DEEPEST} deep")
            self._open.append(io.StringIO())
        elif name == "pStyle":
            self._in_title = "Title" in attributes.values()
        elif name in _MARKS and not self._hidden:
            self._open[-1].write(_MARKS[name])

    def data(self, text: str) -> None:
        if self._in_text:
            self._open[-1].write(text)

    def end(self, tag: str) -> None:
        name, self._in_text = tag.rpartition("}")[2], False
        self._hidden -= name in _LEFT_OUT
        if name == "p":
            words = self._open.pop().getvalue()
            if self._in_title and not self._title:
                self._title = words
            elif words.strip():
                self._done.append(words)
            self._in_title = False

    def close(self) -> Extracted:
        return self._title, "\n\n".join(self._done) or self._title or ""
