"""What the summaries processor stores."""

from msgspec import Struct

from clamor.results import Result


class Passage(Struct, gc=False):
    """`text` is the document's characters `start:end`, with its lines joined."""

    start: int
    end: int
    text: str


class Summary(Result):
    """The gist of a document."""

    table = "summaries"
    key = ("document_id", "source")
    indexes = (("source", "document_id"),)
    sort = ("source", "document_id")
    searched = ("title", "summary")
    brief = ("document_id", "language", "method", "summary", "key_phrases", "unsupported", "note")

    document_id: str
    source: str
    title: str | None
    language: str
    method: str
    summary: str
    sentences: list[Passage]
    """Empty if a model wrote the summary."""
    key_phrases: list[str]
    unsupported: list[str] | None
    """If a model wrote the summary: its names and numbers that the document lacks."""
    note: str | None
    """Why the method is not the one asked for."""
    document_words: int
    model: str


class DocumentText(Result):
    """A document's text, as it was summarized."""

    table = "documents"
    key = ("document_id", "source")
    searched = ("text",)
    brief = ("document_id", "source")
    bulky = True

    document_id: str
    source: str
    text: str | None
    """None if the setting `store_documents` is off."""


RESULTS = (Summary, DocumentText)
