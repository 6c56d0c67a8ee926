"""What all formats share: JSON, ids, and the limits that every stored post is within."""

import codecs
import re
from bisect import bisect_left
from contextlib import suppress
from datetime import UTC
from itertools import islice
from typing import Any

import msgspec

from clamor.events import Post
from clamor.streams.formats.times import utc

MAX_RECORD = 16 << 20
MAX_TEXT = 100_000
MAX_NAME = 300
MAX_LINK = 2048
MAX_LINKS = 100
MAX_ENCODED = 900_000

Json = dict[str, Any]
Name = tuple[str, object]
"""A platform, and what a record gives as its post's id."""

REPLACEMENT = "\ufffd"

_PLATFORMS = {"twitter": "x", "bsky": "bluesky"}
_STRING = rb'"(?:[^"\\]++|\\.)*+"?'
_TOKEN = re.compile(_STRING + rb"|[][{},]")
has_nul = re.compile(rb"\\u0000").search

# Escaped backslashes and whole surrogate pairs are matched too, so that they are stepped over.
_ESCAPE = re.compile(
    rb"\\(?:\\|ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(u0000|ud[89a-f][0-9a-f]{2}))", re.I
)
_NOT_A_NUMBER = re.compile(_STRING + rb"|(NaN|-?Infinity)")


def load(record: bytes) -> Any:
    """Parse JSON, with U+FFFD for each NUL and lone surrogate, which databases refuse.

    NaN, which Python's `json` writes for a value that pandas lacks, is null.
    """
    record = record.removeprefix(codecs.BOM_UTF8)
    if not has_nul(record):
        try:
            return msgspec.json.decode(record)
        except msgspec.DecodeError:
            pass
    if b"NaN" in record or b"Infinity" in record:
        record = _NOT_A_NUMBER.sub(lambda m: b"null" if m[1] else m[0], record)
    return msgspec.json.decode(_ESCAPE.sub(lambda m: rb"\ufffd" if m[1] else m[0], record))


def as_id(value: object, what: str = "id") -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)  # pandas makes floats of a column that has a gap
    if type(value) is int:
        value = str(value)
    if isinstance(value, float):
        raise ValueError(f"The {what} {value} has lost digits. Export ids as text.")
    if not isinstance(value, str) or not value:
        raise ValueError(f"The {what} is missing, or is neither text nor a whole number.")
    if len(value) > MAX_NAME:
        raise ValueError(f"The {what} is longer than {MAX_NAME} characters.")
    if REPLACEMENT in value:
        raise ValueError(f"The {what} holds a NUL or a broken character.")
    return value


def optional_id(value: object, what: str = "id") -> str | None:
    return None if value is None or value == "" else as_id(value, what)


def as_platform(name: str) -> str:
    return _PLATFORMS.get(name.lower(), name.lower())


def salvage(record: bytes) -> Any:
    """What can be parsed of broken JSON: its start, up to the last comma before the fault."""
    with suppress(ValueError, msgspec.DecodeError):
        return load(record)
    record = record[:100_000].decode(errors="replace").encode()
    closers, cuts = b"", []
    for token in islice(_TOKEN.finditer(record), 5000):
        if token[0] in (b"{", b"["):
            closers = (b"}" if token[0] == b"{" else b"]") + closers[:20]
        elif token[0] in (b",", b"}", b"]"):
            cuts.append((token.start(), closers))
            closers = closers[token[0] != b"," :]

    def parsed(cut: tuple[int, bytes]) -> Any:
        with suppress(msgspec.DecodeError):
            return load(record[: cut[0]] + cut[1])

    first_bad = bisect_left(cuts, True, key=lambda cut: parsed(cut) is None)
    return parsed(cuts[first_bad - 1]) if first_bad else None


def dig(value: object, *keys: str) -> object:
    """What lies under these keys of nested JSON objects, if anything."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def checked(post: Post) -> Post:
    """The post, made to keep the promises in its docstring. ValueError if it is past a limit."""
    if post.text is None and post.created_at is None and not post.post_id and not post.repost_of:
        raise ValueError("The post has an author but no text, id or time.")
    if post.text and len(post.text) > MAX_TEXT:
        raise ValueError(f"The text is longer than {MAX_TEXT:,} characters.")
    if (post.username and len(post.username) > MAX_NAME) or (
        post.lang and len(post.lang) > MAX_NAME
    ):
        raise ValueError(f"The username or language is longer than {MAX_NAME} characters.")
    if len(post.platform) > 64:
        raise ValueError("The platform's name is longer than 64 characters.")
    if post.created_at and post.created_at.tzinfo is not UTC:
        post.created_at = utc(post.created_at)
    if post.edited_at:
        post.edited_at = utc(post.edited_at)
    if post.links:
        links = [link for link in dict.fromkeys(post.links) if 0 < len(link) <= MAX_LINK]
        post.links = tuple(links[:MAX_LINKS])
        # Text and names alone, even if every character is escaped, take under 620,000 bytes.
        if len(links) > 10 and len(msgspec.json.encode(post)) > MAX_ENCODED - 2000:
            raise ValueError(f"The post takes more than {MAX_ENCODED:,} bytes.")
    return post
