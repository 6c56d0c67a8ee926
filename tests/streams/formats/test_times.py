from datetime import UTC, datetime

import pytest

from clamor.streams.formats.times import as_time


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-16T09:30:00Z",
        "2024-03-16 11:30:00+02:00",
        " 2024-03-16 09:30 ",
        "2024-03-16 09:30:00 UTC",
        "2024/03/16 9:30",
        "Sat Mar 16 09:30:00 +0000 2024",
        "Sat, 16 Mar 2024 09:30:00 GMT",
        "Sat Mar 16 2024 11:30:00 GMT+0200",
        "March 16, 2024 9:30 AM",
        "16/03/2024 09:30",
        "3/16/24 9:30 AM",
        "16.03.2024 09:30",
        1710581400,
        "1710581400000",
        1710581400000000,
        1710581400.0,
    ],
)
def test_spellings(written):
    moment = as_time(written)
    assert moment == datetime(2024, 3, 16, 9, 30, tzinfo=UTC)
    assert moment.tzinfo is UTC


@pytest.mark.parametrize("written", ["01.02.2024", "2024/02/01", "1 Feb 2024"])
def test_an_order_that_is_never_reversed(written):
    assert as_time(written) == datetime(2024, 2, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("01/02/2024 09:30", "ambiguous"),
        ("16 March", "not a whole date"),
        ("09:30", "not a whole date"),
        ("2024-03-16 09:30 IST", "Cannot read"),
        ("Sat Mar 16 09:30:00 +4000 2024", "Cannot read"),
        ("45367.39", "time"),
        ("0001-01-01T00:00:00+05:00", "time"),
        ("9" * 5000, "time"),
    ],
)
def test_nothing_is_guessed(written, reason):
    with pytest.raises(ValueError, match=reason):
        as_time(written)
