"""Tells the format of a parsed record from its keys."""

from collections.abc import Callable
from typing import NamedTuple

from clamor.streams.formats import bluesky, columns, forwarding, mastodon, snscrape, x
from clamor.streams.formats.fields import Json, Name, dig


class Format(NamedTuple):
    read: Callable[[Json], forwarding.Item | None]
    """Gives None for a control frame. Raises ValueError for a record that is unfit."""
    name: Callable[[Json], Name] | None = None


_OTHER_NAMES = {"post_id", "tweet_id", "full_text", "content"}
_USUAL = {"id", "text", "created_at"}
_NESTED = ("author", "user", "entities", "note_tweet", "referenced_tweets")

_NOTICE = Format(lambda record: None)
_FORWARDED = Format(forwarding.read)
_BLUESKY = Format(bluesky.read, bluesky.name)
_MASTODON_MESSAGE = Format(mastodon.read_message, mastodon.name_message)
_MASTODON_STATUS = Format(mastodon.read_status, mastodon.name_status)
_X_V2 = Format(x.read_v2, x.name_v2)
_X_V1 = Format(x.read_v1, x.name_v1)
_X_DELETE = Format(x.read_delete)
_X_ARCHIVED = Format(x.read_archived, x.name_archived)
_SNSCRAPE = Format(snscrape.read, x.name_v1)
_COLUMNS = Format(columns.read, columns.name)


def format_of(record: object) -> Format | None:
    if not isinstance(record, dict):
        return None
    if "author_id" in record or dig(record, "author", "id") is not None:
        renamed = {"post_id", "tweet_id"} if "text" in record else _OTHER_NAMES
        return _X_V2 if renamed.isdisjoint(record) and _is_spelt_as_x(record) else _COLUMNS
    if ("did" in record and "kind" in record) or record.get("$type") in ("message", "error"):
        return _BLUESKY
    if "clamor" in record:
        return _FORWARDED
    if "event" in record and ("payload" in record or "stream" in record):
        return _MASTODON_MESSAGE
    if "archived" in record and "user" in record:
        return _X_ARCHIVED
    if isinstance(record.get("csv"), dict):
        return _COLUMNS
    return _format_of_bare(record)


def _is_spelt_as_x(record: Json) -> bool:
    """With all of X's usual fields or any of its nested ones, other names are the user's extras."""
    return (
        record.keys() >= _USUAL
        or columns.OTHER_NAMES.isdisjoint(record)
        or any(isinstance(record.get(key), dict | list) for key in _NESTED)
    )


def _format_of_bare(record: Json) -> Format | None:
    if isinstance(record.get("account"), dict) and "content" in record:
        return _MASTODON_STATUS
    if snscrape.is_post(record):
        return _SNSCRAPE
    if record.get("_type") in snscrape.PLACEHOLDERS:
        return _NOTICE
    if isinstance(record.get("user"), dict) and record.keys() & {"text", "full_text", "id_str"}:
        return _X_V1
    if isinstance(record.get("delete"), dict):
        return _X_V2 if "tweet" in record["delete"] else _X_DELETE
    if columns.is_post(record):
        return _COLUMNS
    if "id" in record and "text" in record and str(record["id"]).isdigit():
        return _X_V2  # which will say that the author is missing
    is_notice = not x.NOTICES.isdisjoint(record) and record.keys().isdisjoint({"text", "id"})
    return _NOTICE if is_notice and len(record) <= 5 and "data" not in record else None


def members(record: object) -> list[object] | None:
    """The events inside a record that only wraps them, such as a page of search results."""
    if isinstance(record, list):
        return record
    if not isinstance(record, dict) or "author_id" in record:
        return None
    if isinstance(record.get("data"), dict | list):
        return list(x.flatten(record))
    for key in ("statuses", "tweets", "posts"):
        if isinstance(record.get(key), list):
            return list(record[key])
    return None
