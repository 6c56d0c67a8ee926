"""What the analysers store."""

from xxhash import xxh3_64_hexdigest

from clamor.results import Result, Withdrawal

UNKNOWN = "unknown"
_LAST_PART = 2**53


class Label(Result):
    """One model's answer for a document, a recording, or a part of either."""

    table = "labels"
    key = ("source", "origin", "task", "part")
    sort = ("origin", "source", "task", "part")
    brief = ("source", "task", "label", "score", "text")

    source: str
    """A document's id, an audio file or a call."""
    origin: str
    """Where a document came from, within which its id is its own. Empty for audio."""
    task: str
    part: int
    label: str
    score: float
    """The chance that the label is right, and 0 for `unknown`."""
    start: float | None
    end: float | None
    """Of a part: characters of a document, or seconds of audio."""
    text: str | None
    model: str
    digest: str
    """Names the version of the text or recording that it is about."""


def digest_of(text: str) -> str:
    return xxh3_64_hexdigest(text.encode())


def withdrawal(source: str, origin: str, task: str, unless_digest: str = "") -> Withdrawal:
    """Of all a source's labels for one task."""
    return Withdrawal(Label, (source, origin, task, 0, _LAST_PART), ("digest", unless_digest))


RESULTS = (Label,)
