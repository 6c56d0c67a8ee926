"""Times as services, programs and spreadsheets write them. One without a zone is in UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import cast

from dateutil import parser

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_ADVICE = "Write times like 2024-03-16T09:30:00Z."
_TWITTER = re.compile(r"\w{3} \w{3} \d\d \d\d:\d\d:\d\d [+-]\d{4} [12]\d{3}")
_SINCE_EPOCH = re.compile(r"(\d{9,10})(\d{3}|\d{6}|\d{9})?(\.\d+)?")
_YEAR_FIRST = re.compile(r"\d{4}\D")
_DOTTED = re.compile(r"\d\d?\.\d\d?\.\d\d")
_NAMED_OFFSET = re.compile(r"(?:UTC|GMT) ?(?=[+-]\d)")


def utc(moment: datetime) -> datetime:
    if moment.tzinfo is UTC:
        return moment
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError(f"The time {moment} is out of range.") from None


def as_time(value: object) -> datetime | None:
    """Raises ValueError rather than guess."""
    text = "" if value is None else str(value).strip()
    if not text:
        return None
    if number := _SINCE_EPOCH.fullmatch(text):
        fraction = "0." + number[2] if number[2] else number[3] or "0"
        return EPOCH + timedelta(seconds=int(number[1]), microseconds=float(fraction) * 1e6)
    with suppress(ValueError):
        return utc(datetime.fromisoformat(text))
    with suppress(ValueError):
        if _TWITTER.fullmatch(text):
            return utc(parsedate_to_datetime(text))
    return utc(_as_people_write(text))


def _as_people_write(text: str) -> datetime:
    """Read it twice, on opposite assumptions: what differs was not in the text."""
    day_first = (False, False) if _YEAR_FIRST.match(text) else (bool(_DOTTED.match(text)), True)
    defaults = (datetime(2000, 1, 1), datetime(2004, 3, 2))
    plain = _NAMED_OFFSET.sub("", text[:100])  # dateutil reads GMT+2 as two hours behind
    try:
        one, other = (
            parser.parse(plain, default=default, dayfirst=first, tzinfos=_zone)
            for default, first in zip(defaults, day_first, strict=True)
        )
    except (ValueError, ArithmeticError):
        raise ValueError(f"Cannot read the time {text[:40]!r}. {_ADVICE}") from None
    if one == other and len(text) <= 100:
        return cast(datetime, one)
    if (one.year, one.month, one.day) == (other.year, other.day, other.month):
        raise ValueError(f"The date {text[:40]!r} is ambiguous: day or month first? {_ADVICE}")
    raise ValueError(f"The time {text[:40]!r} is not a whole date. {_ADVICE}")


def _zone(name: str | None, offset: int | None) -> int:
    if name and offset is None:
        raise ValueError(name)  # IST and CST each name several zones
    if abs(offset or 0) >= 24 * 3600:
        raise ValueError(offset)
    return offset or 0
