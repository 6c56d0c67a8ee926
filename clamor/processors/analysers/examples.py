"""What the analysers learn from."""

import unicodedata
from typing import NamedTuple


class Labelled(NamedTuple):
    """A text with its topic, intent or author."""

    text: str
    label: str


class Case(NamedTuple):
    """A question of authorship, and its answer."""

    name: str
    known: list[str]
    questioned: str
    same_author: bool


class Component(NamedTuple):
    start: int
    end: int
    role: str


class Essay(NamedTuple):
    text: str
    components: list[Component]
    """In order, and none within another."""


class Tagged(NamedTuple):
    tokens: list[str]
    pos: list[str]
    chunks: list[str]


class Recording(NamedTuple):
    pcm: bytes
    label: str
    speaker: str | None
    name: str


def titled(title: str | None, text: str) -> str:
    """With accents composed, since some PDFs and systems write `é` as two characters."""
    return unicodedata.normalize("NFC", f"{title}\n{text}" if title else text)
