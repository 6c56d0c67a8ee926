"""What training and evaluation read."""

from msgspec import Struct


class Example(Struct, kw_only=True):
    """A document, with one or more summaries that people wrote."""

    text: str
    summaries: list[str]
    title: str | None = None
