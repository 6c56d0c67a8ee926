"""A post's time, as services, programs and people write it."""

from datetime import UTC

from clamor.streams.formats.times import as_time


def seeds() -> list[bytes]:
    return [
        b"2024-03-16T09:30:00.120+02:00",
        b"Sat Mar 16 09:30:00 +0000 2024",
        b"1710581400123.5",
        b"March 16, 2024 9:30 AM GMT+2",
        b"16.03.2024 9h30",
        b"03/16/24 09:30 UTC",
    ]


def check(data: bytes) -> None:
    try:
        time = as_time(data.decode(errors="replace"))
    except ValueError as error:
        assert str(error).startswith(("The ", "Cannot read the time"))
    else:
        assert time is None or time.tzinfo is UTC
