"""What the default model remembers of a post: how it is written, and hashes that find repeats."""

from math import sqrt
from typing import Any

import numpy as np
from numpy import uint64 as u64

from clamor.processors.bots.columns import LINK, LONGEST, MENTION, Columns
from clamor.processors.bots.quirks import quirks
from clamor.processors.bots.window import HEADER, new_records
from clamor.processors.kernel import Array, kernel

TRAITS, HABITS, HASHES = 14, 8, 3
TEMPLATE, OPENING, ENDING = range(HASHES)
BINS = 8
RECORD = np.dtype(
    [
        *HEADER,
        ("wording", "i1"),  # see wording.py
        ("length", "u1"),
        ("sketch", "<u4"),  # a MinHash of the 5-grams: 4 bits for each bin
        ("hashes", "<u4"),  # see SHIFTS and MASKS
        ("traits", "u1", TRAITS // 2),  # 4 bits each
        ("habits", "u1"),  # 1 bit each
        ("quirks", "<i8"),  # see quirks.py
    ]
)
SHIFTS, MASKS = (0, 12, 22), (4095, 1023, 1023)

# The classes of bytes. A character has the class of its first byte, and the others are _REST.
_LOWER, _UPPER, _DIGIT, _REST, _TAG, _EMOJI, _EXCLAIM, _PAUSE, _SIGN = range(9)
_LINK, _MENTION, _SPACE, _BREAK = range(9, 13)
_CLASS = np.full(256, _SIGN, np.uint8)
_CLASS[0x80:0xC0], _CLASS[0xC3:] = _REST, _LOWER
for _kind, _members in {
    _LOWER: b"abcdefghijklmnopqrstuvwxyz'",
    _UPPER: b"ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    _DIGIT: b"0123456789",
    _TAG: b"#",
    _EMOJI: b"\xf0",
    _EXCLAIM: b"!?",
    _PAUSE: b".,",
    _SIGN: b"\xe2\xef",
    _LINK: bytes([LINK]),
    _MENTION: bytes([MENTION]),
    _SPACE: b" ",
    _BREAK: b"\n",
}.items():
    _CLASS[list(_members)] = _kind
_FOLD = np.frombuffer(
    bytes(range(256)).lower().translate(bytes.maketrans(b"123456789", b"0" * 9)), np.uint8
)

# The shapes of tokens. Any other token is a sign, whose shape is _SIGNS plus its bytes.
_WORD, _CAPITALISED, _NUMBER, _SHOUTED, _MIXED, _HASHTAG, _PICTURE = range(7)
_SIGNS = 1000
_ODD = u64(0x9E3779B97F4A7C15)


def style_records(columns: Columns) -> Array:
    """Takes abridged columns. `wording` is left at 0."""
    records = new_records(columns, RECORD)
    tokens, tallies = np.empty((2, LONGEST), np.int64), np.empty((3, TRAITS), np.int64)
    _describe(columns.text, columns.starts, columns.ends, records, tokens, tallies)
    records["quirks"] = quirks(columns)
    return records


@kernel
def _describe(
    text: Array, starts: Array, ends: Array, records: Array, tokens: Array, tallies: Array
) -> None:
    words, shapes, classes, minima, traits = (
        tokens[0],
        tokens[1],
        tallies[0],
        tallies[1],
        tallies[2],
    )
    for post in range(len(starts)):
        body, record = text[starts[post] : ends[post]], records[post]
        count = _tokenise(body, words, shapes)
        if count:
            record["sketch"] = _scan(body, classes, minima)
            length = len(body) - classes[_REST]
            record["hashes"], last = _layout(words[:count], shapes[:count])
            record["habits"] = _traits(shapes[:count], last, length, classes, traits)
            record["length"] = min(255, length * 4 // 5)
            for at in range(TRAITS // 2):
                record["traits"][at] = min(15, traits[2 * at]) | min(15, traits[2 * at + 1]) << 4


@kernel
def _tokenise(body: Array, words: Array, shapes: Array) -> int:
    count = at = 0
    while at < len(body):
        first, kind, word = at, _CLASS[body[at]], np.int64(_FOLD[body[at]])
        at += 1
        if kind == _SPACE:
            continue
        if kind <= _TAG:
            capitals = 0
            while at < len(body) and _CLASS[body[at]] <= _REST:
                word = word * 257 + _FOLD[body[at]]
                capitals += _CLASS[body[at]] == _UPPER
                at += 1
            shape = _HASHTAG if kind == _TAG else min(int(kind), _NUMBER)
            if kind == _UPPER and capitals:
                shape = _SHOUTED if capitals == at - first - 1 else _MIXED
        else:
            while at < len(body) and _CLASS[body[at]] == _REST:
                word = word * 256 + body[at]
                at += 1
            symbol = 0xE29800 <= word <= 0xE2BFFF  # ☀ to ⯿
            shape = _PICTURE if (kind == _EMOJI) | symbol else _SIGNS + int(word)
        words[count], shapes[count] = word, shape
        count += 1
    return count


@kernel
def _scan(body: Array, classes: Array, minima: Array) -> int:
    """Count the classes, and return the sketch."""
    empty = 1 << 32
    for at in range(len(classes)):
        classes[at], minima[at] = 0, empty
    recent = whole = u64(0)
    for byte in body:
        classes[_CLASS[byte]] += 1
        recent = recent << u64(8) | u64(_FOLD[byte])
        gram = (recent & u64(0xFFFFFFFFFF)) * _ODD
        slot = gram >> u64(61)
        minima[slot] = min(minima[slot], np.int64(gram >> u64(28) & u64(0xFFFFFFFF)))
        whole = whole * u64(31) + gram
    sketch = 0
    for at in range(BINS):
        # An empty bin must not make two short texts look alike.
        least: Any = np.int64(whole) if minima[at] == empty else minima[at]
        sketch = sketch << 4 | _mix(least, at) & 15
    return sketch


@kernel
def _layout(words: Array, shapes: Array) -> tuple[int, int]:
    """Returns the hashes, and the last token before any closing links and hashtags."""
    template = parts = last = 0
    previous = -1
    for at in range(len(shapes)):
        shape = shapes[at]
        if shape != _SIGNS + LINK and shape != _HASHTAG:
            last = at
        prose = (shape <= _MIXED) | (shape == _SIGNS + 44) | (shape == _SIGNS + 46)
        part = _WORD if prose else shape
        if part != previous:
            template, parts, previous = _mix(template, part), parts + 1, part
    template = template & ~1 | (parts > 2)  # odd if there is more to it than text and a link
    opening = _mix(words[0], words[0])
    ending = _mix(_mix(words[last], words[last]), words[max(last - 1, 0)])
    return (
        template & MASKS[TEMPLATE]
        | (opening & MASKS[OPENING]) << SHIFTS[OPENING]
        | (ending & MASKS[ENDING]) << SHIFTS[ENDING]
    ), last


@kernel
def _traits(shapes: Array, last: int, length: int, classes: Array, traits: Array) -> int:
    """Fill `traits`, each scaled so that 15 is a lot, and return the habits."""
    words = capitalised = shouted = pictures = 0
    for shape in shapes:
        words += shape <= _MIXED
        capitalised += shape == _CAPITALISED
        shouted += shape == _SHOUTED
        pictures += shape == _PICTURE
    shown = length + 22 * classes[_LINK]  # as X counts
    traits[0] = 2 * sqrt(words)
    traits[1] = 20 * sqrt(classes[_UPPER] / (length + 1))
    traits[2] = 16 * capitalised / (words + 1)
    traits[3] = 16 * sqrt(shouted / (words + 1))
    traits[4] = 2 * (classes[_LOWER] + classes[_UPPER]) / (words + 1)
    traits[5] = 3 * sqrt(classes[_DIGIT])
    traits[6] = 6 * sqrt(pictures)
    traits[7] = 6 * sqrt(classes[_EXCLAIM])
    traits[8] = 4 * sqrt(classes[_PAUSE])
    traits[9] = 4 * sqrt(classes[_SIGN])
    traits[10] = 5 * sqrt(classes[_TAG])
    traits[11] = 5 * classes[_LINK]
    traits[12] = 6 * sqrt(classes[_MENTION])
    traits[13] = 6 * sqrt(classes[_BREAK])
    return int(
        (shapes[0] == _WORD)
        | (shapes[0] > _MIXED) << 1
        | (shapes[-1] == _SIGNS + LINK) << 2
        | (shapes[last] == _SIGNS + 46) << 3  # a full stop
        | (shapes[last] <= _MIXED) << 4
        | (shapes[last] == _PICTURE) << 5
        | ((shown >= 120) & (shown <= 141)) << 6  # cut to fit
        | (words <= 4) << 7
    )


@kernel
def _mix(state: int, value: int) -> int:
    mixed = (u64(state) * u64(1_000_003) + u64(value) + u64(1)) * _ODD
    return int(np.int64(mixed ^ mixed >> u64(32)))
