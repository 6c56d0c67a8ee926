"""Decodes records into a batch. Nothing that a record holds can make this raise."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC
from functools import lru_cache, partial
from typing import Any

import msgspec
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from clamor.events import Event, Post
from clamor.results import Gap, Reject
from clamor.streams.batch import Batch, Origin
from clamor.streams.formats.columns import OTHER_NAMES
from clamor.streams.formats.fields import MAX_RECORD, as_id, checked, has_nul, load, salvage
from clamor.streams.formats.forwarding import Item
from clamor.streams.formats.shapes import format_of, members
from clamor.streams.formats.x import Flat, Plain, settled

Locate = Callable[[int], Origin]

MAX_PARTS = 100_000
"""Lines of a packed record, or posts of a page."""

_UNFIT = (ValueError, msgspec.MsgspecError, RecursionError, OverflowError)
_TOO_MANY = "The page holds too many posts. Write one post a line."
_BACKSLASH = ord("\\")
_decode_plain = msgspec.json.Decoder(Plain).decode
_decode_flat: Callable[[bytes], Any] = msgspec.json.Decoder(
    msgspec.defstruct(
        "Flat",
        [(f"_{name}", type(None), msgspec.field(name=name, default=None)) for name in OTHER_NAMES],
        bases=(Flat,),
        kw_only=True,
    )
).decode
"""It refuses the names that tables use, which so reach the reader that knows them."""


def decode(records: Sequence[bytes], locate: Locate, salt: str = "") -> Batch:
    """Each record is one JSON event of any format, or several on separate lines.

    `salt` goes into the ids of posts that have none, for sources whose positions can recur.
    """
    events = _leading_plain_posts(records)
    if len(events) == len(records):
        return Batch(locate, events)
    batch = Batch(locate, events, list(range(len(events))))
    for number in range(len(events), len(records)):
        record = records[number]
        post = _flat_post(record)
        if post is None:
            _read(batch, number, record, salt)
        else:
            post.post_id = post.post_id or _made_id(locate(number), record, salt)
            events.append(post)
            batch.records.append(number)
    return batch


def _leading_plain_posts(records: Sequence[bytes]) -> list[Event]:
    """The fastest way, which ends at the first record that needs any more work."""
    posts: list[Event] = []
    with suppress(*_UNFIT):
        for post in map(_decode_plain, records):
            if (
                post.created_at.tzinfo is not UTC
                or "\0" in post.text
                or "\0" in post.post_id
                or "\0" in post.account_id
                or (post.lang and "\0" in post.lang)
            ):
                break
            posts.append(post)
    return posts


def _flat_post(record: bytes) -> Post | None:
    try:
        post = _decode_flat(record)
        return None if _BACKSLASH in record and has_nul(record) else checked(settled(post))
    except _UNFIT:
        return None


def recognizes(record: bytes) -> bool:
    """Whether the record is in a format that we know, be it fit to store or not."""
    with suppress(*_UNFIT):
        parsed = load(record)
        return any(map(format_of, (members(parsed) or [parsed])[:MAX_PARTS]))
    return False


def _read(batch: Batch, number: int, record: bytes, salt: str) -> None:
    """The slow way, for all but flat X posts."""
    if len(record) > MAX_RECORD:
        reason = f"The record is larger than {MAX_RECORD >> 20} MiB."
        batch.rejects.append(batch.locate(number).reject(reason, record))
    elif record and not record.isspace():
        try:
            parsed = load(record)
        except _UNFIT as error:
            _read_lines(batch, number, record, salt, error)
        else:
            _read_parsed(batch, number, record, salt, parsed)


def _read_lines(batch: Batch, number: int, record: bytes, salt: str, error: Exception) -> None:
    lines = record.split(b"\n", MAX_PARTS)
    if b"\n" not in record.strip() or not any(map(_could_be_event, lines)):
        batch.rejects.append(_reject(batch.locate(number), record, error))
    elif len(lines) > MAX_PARTS:
        reason = f"The record has {MAX_PARTS:,} lines or more."
        batch.rejects.append(batch.locate(number).reject(reason, record))
    else:
        _read_parts(batch, number, lines, salt)


def _could_be_event(line: bytes) -> bool:
    """False for every line of a pretty-printed event, which is then rejected in one piece."""
    return line.startswith(b"{") and line.rstrip().endswith(b"}")


def _read_parsed(batch: Batch, number: int, record: bytes, salt: str, parsed: object) -> None:
    try:
        inside = members(parsed)
        if inside and len(inside) > MAX_PARTS:
            raise ValueError(_TOO_MANY)
        if inside is not None and len(inside) != 1 and (not inside or any(map(format_of, inside))):
            _read_parts(batch, number, _as_records(inside), salt)
        elif (item := _item(inside[0] if inside else parsed)) is not None:
            _add(batch, number, item, record, salt)
    except _UNFIT as error:
        batch.rejects.append(_reject(batch.locate(number), record, error))


def _as_records(inside: list[object]) -> list[bytes]:
    """Each member by itself, so that its reject holds no other post."""
    records, size = [], 0
    for member in inside:
        # A page within a page goes into a list of one, which is not unwrapped any further.
        records.append(msgspec.json.encode(member if members(member) is None else [member]))
        size += len(records[-1])  # many retweets of one long post outgrow their page
        if size > 4 * MAX_RECORD:
            raise ValueError(_TOO_MANY)
    return records


def _item(parsed: object) -> Item | None:
    known = format_of(parsed)
    if known is None or not isinstance(parsed, dict):
        raise ValueError(
            "This JSON is no post or event of X, Bluesky or Mastodon."
            ' The least that counts is {"author_id": "...", "text": "..."}.'
        )
    item = known.read(parsed)
    return checked(item) if isinstance(item, Post) else item


def _read_parts(batch: Batch, number: int, parts: list[bytes], salt: str) -> None:
    whole = lru_cache(partial(batch.locate, number))
    inner = decode(parts, lambda n: Origin(whole().source, f"{whole().position}.{n + 1}"), salt)
    batch.events += inner.events
    batch.records += [number] * len(inner.events)
    batch.rejects += inner.rejects
    batch.gaps += inner.gaps


def _add(batch: Batch, number: int, item: Item, record: bytes, salt: str) -> None:
    if isinstance(item, Reject):
        batch.rejects.append(item)
    elif isinstance(item, Gap):
        batch.gaps.append(item)
    else:
        if isinstance(item, Post) and not item.post_id:
            item.post_id = _made_id(batch.locate(number), record, salt)
        batch.events.append(item)
        batch.records.append(number)


def _made_id(origin: Origin, record: bytes, salt: str) -> str:
    """The same when the source is read again, but not for other content at the same place."""
    name, seed = _name_and_seed(origin.source, salt)
    return f"{name}:{origin.position}:{xxh3_64_hexdigest(record.strip(), seed)}"


@lru_cache
def _name_and_seed(source: str, salt: str) -> tuple[str, int]:
    return source.rpartition("/")[2][-40:], xxh3_64_intdigest(f"{salt}\n{source}".encode())


def _reject(origin: Origin, record: bytes, error: Exception) -> Reject:
    with suppress(*_UNFIT):
        parsed = salvage(record)
        parsed = (members(parsed) or [parsed])[0]
        if isinstance(parsed, dict) and (known := format_of(parsed)) and known.name:
            platform, post_id = known.name(parsed)
            return origin.reject(_reason(error), record, platform, as_id(post_id))
    return origin.reject(_reason(error), record)


def _reason(error: Exception) -> str:
    if isinstance(error, UnicodeError) or "UTF-8" in str(error):
        return "The record is not UTF-8. Save the file as UTF-8."
    if isinstance(error, RecursionError):
        return "The JSON is nested too deeply."
    if isinstance(error, msgspec.ValidationError):
        return f"A field is unfit: {error}."
    if isinstance(error, msgspec.DecodeError):
        return f"The record is not valid JSON: {str(error).removeprefix('JSON is malformed: ')}."
    return str(error).encode(errors="replace").decode()
