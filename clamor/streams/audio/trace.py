"""Loss traces: for each packet in turn, 1 if it was lost and 0 if it arrived."""

import io
import re
from pathlib import Path

from clamor.errors import ClamorError

_LARGEST = 16 << 20
"""A day of packets, with a line each, takes 13 MB."""
_MARKS = re.compile(r"""[\s,;"']+|(?<=[01])[.]0+\b""")


def read_trace(path: Path) -> bytes:
    """Any separators will do, and lines of text before the first mark are passed over."""
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST + 1)
    except OSError as error:
        raise ClamorError(f"Cannot read the trace {path}: {error.strerror}.") from None
    if len(data) > _LARGEST:
        raise ClamorError(f"The trace {path} is larger than {_LARGEST >> 20} MB.")
    encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    trace = bytearray()
    for number, line in enumerate(io.TextIOWrapper(io.BytesIO(data), encoding, "replace"), 1):
        marks = _MARKS.sub("", line)
        if not marks.strip("01"):
            trace += marks.encode()
        elif not line.lstrip().startswith("#") and (trace or not re.search(r"[^\W\d]", line)):
            raise ClamorError(
                f"Line {number} of the trace {path} is {line.rstrip()[:40]!r}. "
                "A trace holds 1 for a lost packet and 0 for one that arrived, and nothing else."
            )
    if not trace:
        raise ClamorError(f"The trace {path} has no line of 0 and 1 alone. Remove other columns.")
    return bytes(trace).translate(bytes.maketrans(b"01", b"\0\1"))
