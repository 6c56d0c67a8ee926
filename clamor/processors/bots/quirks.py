"""Small signs of how a post was typed or put together, each a pattern of up to four bytes.

All are sought at once: a table for each place in a pattern says which quirks allow a byte there.
None is a word, an apostrophe or an accent, since the model would then judge by language.
"""

import re

import numpy as np

from clamor.processors.bots.columns import Columns
from clamor.processors.kernel import Array, kernel

_LONGEST, _EDGE = 4, 3
# \x01 is a link, \x02 a mention, and \x03 lies before and after the text.
PATTERNS = rb"""
    : ; , " \? ! \( \[ & / \| \* _ [$%] [+=<>~^]
    \xe2\x80\x9c \xe2\x80[\x93\x94] \s-\s \s\s \n\n
    \.\. [!?][!?] [.!?]\s[A-Z] [.!?]\s[a-z] [a-z][.,][a-zA-Z] [a-z]\s[.,!?] [:;][)(DP]
    [a-z]-[a-z] \d[.,:]\d \d\d\d\d [a-z][A-Z]
    \x03# #[A-Z] #[a-z] [a-z]\s#\w \x03\x01 :\s\x01 \x01\s[^\x01]
    [a-z]\s\x02 \x02\s[a-z] \x02\x03 [!?]\x03
""".split()
QUIRKS = len(PATTERNS)


def _allowed() -> Array:
    """Row n is for the byte that is n before a pattern's last."""
    tables = np.full((_LONGEST, 256), (1 << QUIRKS) - 1, np.int64)
    for bit, pattern in enumerate(PATTERNS):
        for back, place in enumerate(re.findall(rb"\[.*?]|\\x..|\\.|.", pattern)[::-1]):
            refused = re.sub(place, b"", bytes(range(256)))
            tables[back, list(refused)] &= ~(1 << bit)
    return tables


_ALLOWED = _allowed()


def quirks(columns: Columns) -> Array:
    """For each post, a bit for each quirk."""
    found = np.empty(len(columns.starts), np.int64)
    _find(columns.text, columns.starts, columns.ends, found)
    return found


@kernel
def _find(text: Array, starts: Array, ends: Array, found: Array) -> None:
    for post in range(len(starts)):
        bits = 0
        a = b = c = np.uint8(_EDGE)
        for at in range(starts[post], ends[post] + 1):
            d = text[at] if at < ends[post] else np.uint8(_EDGE)
            bits |= _ALLOWED[3, a] & _ALLOWED[2, b] & _ALLOWED[1, c] & _ALLOWED[0, d]
            a, b, c = b, c, d
        found[post] = bits
