"""Whether two databases hold the same results."""

import math
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from clamor.api import Results, connect
from deploy.servers import ServerError

_FIELDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("posts", "accounts", "campaigns", "summaries", "documents", "gaps"), ()),
    **dict.fromkeys(("recordings", "transcripts", "phonemes"), ()),
    # A codec starts afresh in another worker, so only a call's counts must be equal.
    "calls": ("ended", "frames", "packets", "packets_lost"),
    "call_seconds": ("second", "frames"),
    "rejects": ("reason", "payload"),
}
"""Empty: all fields."""
_TOLERANCE = 1e-3


def compare(db: str, clean: str) -> dict[str, int]:
    """Returns how many rows each table has, and raises if any differ."""
    counts, faults = {}, []
    with connect(db) as ours, connect(clean) as theirs:
        for what, fields in _FIELDS.items():
            both = [_rows(each, what, fields) for each in (ours, theirs)]
            counts[what] = theirs.query(what).count()
            if pair := next((p for p in zip_longest(*both) if not _same(*p)), None):
                faults.append(f"The {what} differ:\n{pair[0]}\nA clean run has:\n{pair[1]}")
    if faults:
        raise ServerError("\n".join(faults))
    return counts


def _rows(results: Results, what: str, fields: tuple[str, ...]) -> Iterable[Any]:
    if fields:
        return sorted(results.query(what, fields=fields), key=repr)
    return results.query(what, sort=results.view(what).key)


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, abs_tol=_TOLERANCE)
    return bool(one == other)
