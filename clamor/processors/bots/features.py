"""The default model's features of a window: shares, means, spreads and rates of repetition.

None is a count or a date, or needs a field other than the text. Style is measured on the
account's own posts, since a repost is someone else's writing.
"""

from math import log, sqrt
from typing import NamedTuple

import numpy as np
from numpy import uint32 as u32

from clamor.processors.bots.fingerprint import HASHTAGS, MENTIONS, PLAIN, REPLY, RETWEET, URLS
from clamor.processors.bots.quirks import QUIRKS
from clamor.processors.bots.style import (
    BINS,
    ENDING,
    HABITS,
    HASHES,
    MASKS,
    OPENING,
    SHIFTS,
    TEMPLATE,
    TRAITS,
)
from clamor.processors.bots.window import WINDOW, Windows
from clamor.processors.bots.wording import UNIT
from clamor.processors.kernel import Array, kernel

WORDING_FEATURES = 6
"""These come first."""
_KINDS = WORDING_FEATURES
_STYLE = _KINDS + 11
_REPEATS = _STYLE + 2 * (TRAITS + HABITS + 1)
_LIKENESS = _REPEATS + HASHES
_QUIRKS = _LIKENESS + 4
FEATURES = _QUIRKS + QUIRKS

# What a post can be marked as, for the reasons. These are the numbers of bits.
TEMPLATED, SAME_OPENING, SAME_ENDING = TEMPLATE, OPENING, ENDING
COPY, STEADY, BOT_WORDING, LINKED, HUMAN_WORDING, REPLYING, BARE, UNIQUE = range(3, 11)
OWN, TEXT = 11, 12
_REPEATED = 1 << TEMPLATED | 1 << SAME_OPENING | 1 << SAME_ENDING | 1 << COPY

_FEWEST_OWN, _LAGS = 4, 16
# For a byte of two traits: both and their squares, 16 bits each, to be summed in one addition.
_LOW, _HIGH = np.arange(256) & 15, np.arange(256) >> 4
_MOMENTS = _LOW | _LOW**2 << 16 | _HIGH << 32 | _HIGH**2 << 48
# Likewise for a byte of habits or quirks: 8 bits each.
_COUNTS = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view("<i8")


class Features(NamedTuple):
    rows: Array
    marks: Array
    """For each record."""


class Mix(NamedTuple):
    """Shares of the posts, with an item for each account. The last three are of its own posts."""

    reposts: Array
    replies: Array
    links: Array
    hashtags: Array
    mentions: Array


def mix(rows: Array) -> Mix:
    kinds = rows[:, _KINDS:_STYLE].T
    return Mix(kinds[0], kinds[1], kinds[8], kinds[9], kinds[10] ** 2)


def features(windows: Windows, chosen: Array) -> Features:
    """The chosen accounts must have at least two posts with text."""
    rows = np.zeros((len(chosen), FEATURES), np.float32)
    marks = np.zeros(len(windows.records), np.uint16)
    places, sketches = np.empty((2, 2, WINDOW), u32)
    _measure(*windows, chosen, rows, marks, places, sketches, np.zeros(max(MASKS) + 1, np.uint8))
    return Features(rows, marks)


@kernel
def _measure(
    records: Array,
    bounds: Array,
    chosen: Array,
    rows: Array,
    marks: Array,
    places: Array,
    sketches: Array,
    seen: Array,
) -> None:
    for number, account in enumerate(chosen):
        texts = originals = 0
        for at in range(bounds[account], bounds[account + 1]):
            places[0, texts] = places[1, originals] = at
            texts += records[at]["has_text"]
            originals += records[at]["has_text"] & (records[at]["symbol"] & RETWEET == 0)
        every, row = places[0, :texts], rows[number]
        own = places[1, :originals] if originals >= _FEWEST_OWN else every
        _wording(records, every, own, row, marks)
        _kinds(records, every, own, row[_KINDS:], marks, seen)
        _style(records, own, row[_STYLE:])
        _repeats(records, own, row[_REPEATS:], marks, seen)
        _likeness(records, own, row[_LIKENESS:], marks, sketches[0], sketches[1])
        _quirks(records, own, row[_QUIRKS:])


@kernel
def _spread(total: int, squares: int, n: int) -> float:
    return sqrt((squares * n - total * total) / (n * (n - 1)))


@kernel
def _wording(records: Array, every: Array, own: Array, row: Array, marks: Array) -> None:
    overall = total = squares = high = low = negative = 0
    for at in every:
        score = records[at]["wording"]
        overall += score
        marks[at] = 1 << TEXT | (score > 0) << BOT_WORDING | (score < 0) << HUMAN_WORDING
    for at in own:
        score = records[at]["wording"]
        total, squares, negative = total + score, squares + score * score, negative + min(score, 0)
        high, low = high + (score > UNIT), low + (score < -UNIT)
        marks[at] |= 1 << OWN
    n = len(own)
    row[0], row[1], row[2] = overall / len(every), total / n, _spread(total, squares, n)
    row[3], row[4], row[5] = high / n, low / n, negative / n


@kernel
def _kinds(records: Array, every: Array, own: Array, row: Array, marks: Array, seen: Array) -> None:
    """The fingerprint. Simpson's index is taken without replacement, which frees it of length."""
    reposts = replies = links = tags = pairs = 0
    for at in every:
        symbol = records[at]["symbol"]
        repost, reply, link = symbol & RETWEET > 0, symbol & REPLY > 0, symbol & URLS > 0
        reposts, replies, links = reposts + repost, replies + reply, links + link
        tags, pairs = tags + (symbol & HASHTAGS), pairs + seen[symbol]
        seen[symbol] += 1
        marks[at] |= (symbol == PLAIN) << BARE | reply << REPLYING | link << LINKED
    n = len(every)
    row[0], row[1], row[2], row[3] = reposts / n, replies / n, links / n, tags / n
    row[4], row[5], row[6] = 2 * pairs / (n * (n - 1)), sqrt(reposts / n), sqrt(replies / n)
    row[7] = row[0] * row[0] + row[1] * row[1] + (1 - row[0] - row[1]) * (1 - row[0] - row[1])
    for at in every:
        seen[records[at]["symbol"]] = 0
    links = tags = mentions = 0
    for at in own:
        symbol = records[at]["symbol"]
        links, tags = links + (symbol & URLS > 0), tags + (symbol & HASHTAGS)
        mentions += symbol & ~(URLS | HASHTAGS) == MENTIONS
    row[8], row[9], row[10] = links / len(own), tags / len(own), sqrt(mentions / len(own))


@kernel
def _style(records: Array, own: Array, row: Array) -> None:
    n = len(own)
    for pair in range(TRAITS // 2):
        moments = 0
        for at in own:
            moments += _MOMENTS[records[at]["traits"][pair]]
        for trait in range(2 * pair, 2 * pair + 2):
            total, squares, moments = moments & 0xFFFF, moments >> 16 & 0xFFFF, moments >> 32
            row[trait], row[TRAITS + trait] = total / n, _spread(total, squares, n)
    total = squares = counts = 0
    for at in own:
        length = records[at]["length"]
        total, squares = total + length, squares + length * length
        counts += _COUNTS[records[at]["habits"]]
    row[2 * TRAITS], row[2 * TRAITS + 1] = total / n, _spread(total, squares, n)
    for habit in range(HABITS):
        count, at = counts >> 8 * habit & 255, 2 * (TRAITS + 1 + habit)
        row[at], row[at + 1] = count / n, _spread(count, count, n)


@kernel
def _quirks(records: Array, own: Array, row: Array) -> None:
    for first in range(0, QUIRKS, 8):
        counts = 0
        for at in own:
            counts += _COUNTS[records[at]["quirks"] >> first & 255]
        for bit in range(min(8, QUIRKS - first)):
            row[first + bit] = sqrt((counts >> 8 * bit & 255) / len(own))


@kernel
def _repeats(records: Array, own: Array, row: Array, marks: Array, seen: Array) -> None:
    """For each hash, how often two posts share it. Marks the posts with its commonest value."""
    n = len(own)
    for which in range(HASHES):
        shift, mask = SHIFTS[which], MASKS[which]
        pairs = best = 0
        for at in own:
            value = u32(records[at]["hashes"] >> shift & mask)
            pairs, best = pairs + seen[value], max(best, seen[value] * 65536 + value)
            seen[value] += 1
        row[which] = sqrt(2 * pairs / (n * (n - 1)))
        commonest = best & mask if which != TEMPLATE or best & 1 else -1
        for at in own:
            value = u32(records[at]["hashes"] >> shift & mask)
            unique = (which == OPENING) & (seen[value] == 1)
            marks[at] |= (value == commonest) << which | unique << UNIQUE
            seen[value] = 0


@kernel
def _likeness(
    records: Array, own: Array, row: Array, marks: Array, sketches: Array, nearest: Array
) -> None:
    """How alike each post is to the few before it: in how many bins their sketches agree."""
    n = len(own)
    for at in range(n):
        sketches[at], nearest[at] = records[own[at]]["sketch"], 0
    pairs = total = some = most = copies = 0
    for lag in range(1, min(_LAGS + 1, n)):
        later, best = sketches[lag:], nearest[lag:]
        tally = u32(0)
        for at in range(n - lag):
            same = _agreement(sketches[at], later[at])
            levels = (same >= 3) << 11 | (same >= 5) << 18 | (same >= BINS - 1) << 25
            tally = u32(tally + same + levels)
            best[at] = max(best[at], same)
        pairs, total, some = (
            pairs + n - lag,
            total + int(tally & 2047),
            some + int(tally >> 11 & 127),
        )
        most, copies = most + int(tally >> 18 & 127), copies + int(tally >> 25)
    for at in range(n):
        marks[own[at]] |= (nearest[at] >= BINS - 1) << COPY
        if records[own[at]]["length"] == 0:  # a lone link, which may be any picture
            marks[own[at]] &= ~_REPEATED
    row[0], row[1] = log(total / pairs + 0.25), sqrt(some / pairs)
    row[2], row[3] = sqrt(most / pairs), sqrt(copies / pairs)


@kernel
def _agreement(one: u32, other: u32) -> u32:
    """The casts keep the sums 32 bits wide, so that more fit in a vector."""
    bits = u32(one ^ other)
    bits = u32(bits | bits >> 1)
    bits = u32(~(bits | bits >> 2) & 0x11111111)
    return u32(u32(bits * 0x11111111) >> 28)
