"""Every share, found by its time, at a cost that suits both a sparse archive and a firehose.

Periods form a tree. One that overflows is split into shorter ones, so a row holds dozens of shares
however thinly they are spread. The shortest cannot split: they set their shares aside in pages,
which never change and so can be cached. A period is a log, in which later records win.
"""

import time
from collections import OrderedDict
from collections.abc import Iterable, Iterator

import numpy as np
from xxhash import xxh3_64_intdigest

from clamor.processors.campaigns.results import Page, Period
from clamor.processors.campaigns.shares import (
    SECOND,
    SHARE,
    Ints,
    Mask,
    Shares,
    Sieve,
    distinct,
    join,
    pack_by,
    unpack,
)
from clamor.processors.campaigns.table import Table, Tables

LENGTHS = tuple(SECOND << bits for bits in (21, 18, 15, 12, 9, 6))
"""Of the periods at each depth: from 24 days down to 64 seconds."""
CAPACITY = 256 * SHARE.itemsize
_FILED = 1
_DEPTH_SHIFT = 40
_CACHED_BYTES, _CACHED_SECONDS = 128 << 20, 120
_ENTRY = np.dtype([("page", "<i8"), ("first", "<i8"), ("last", "<i8")])


class PageCache:
    """A live stream reads the pages of the last minute again in every round."""

    def __init__(self) -> None:
        self._pages: OrderedDict[int, tuple[Shares, Ints, float]] = OrderedDict()
        """With when each was last used, the oldest first."""
        self._bytes = 0

    def sift(self, pages: Table[Page], keys: list[int], sieve: Sieve) -> Iterator[Shares]:
        for key in keys:
            if key not in self._pages:
                self.keep(pages.peek(key))
            if key in self._pages:  # else it was pruned
                shares, tags, _ = self._pages.pop(key)
                self._pages[key] = shares, tags, time.monotonic()
                yield sieve.pick(shares, tags=tags)

    def keep(self, pages: Iterable[Page]) -> None:
        for page in pages:
            now = time.monotonic()
            while self._pages and (
                self._bytes > _CACHED_BYTES or self._oldest_use() < now - _CACHED_SECONDS
            ):
                self._bytes -= self._pages.popitem(last=False)[1][0].nbytes
            if page.page not in self._pages:
                shares = unpack([page.shares])
                self._pages[page.page] = shares, Sieve.tags(shares["item"]), now
                self._bytes += shares.nbytes

    def _oldest_use(self) -> float:
        return next(iter(self._pages.values()))[2]


class Timeline:
    def __init__(self, tables: Tables, cache: PageCache) -> None:
        self._periods = tables.periods
        self._pages = tables.pages
        self._cache = cache

    def around(self, shares: Shares, window: int, unfiled_only: Ints) -> Shares:
        """The records of any of these shares' items, within `window` of any of their times."""
        stretches, items = _stretches(distinct(shares["time"]), window), distinct(shares["item"])
        sieve = Sieve(np.append(items, np.setdiff1d(items, unfiled_only, True) | _FILED))
        leaves = list(self._leaves(*stretches))
        entries = np.frombuffer(b"".join(leaf.pages for leaf in leaves), _ENTRY)
        wanted = entries["page"][_meets(stretches, entries["first"], entries["last"])]
        paged = self._cache.sift(self._pages, wanted.tolist(), sieve)
        found = join(*paged, sieve.pick(unpack(leaf.shares for leaf in leaves)))
        # Further out, a share's retraction could lie in a page that was not read.
        found = found.compress(_meets(stretches, found["time"], found["time"]))
        found["item"] &= ~_FILED
        return found

    def append(self, log: Shares, filed: Mask) -> None:
        """`filed` marks the shares that their item's row holds too."""
        log = log.copy()
        log["item"] |= filed * _FILED
        for depth, length in enumerate(LENGTHS):
            if not len(log):
                return
            log = self._append_at(depth, log, _keys(depth, log["time"] // length))

    def _leaves(self, starts: Ints, ends: Ints) -> Iterator[Period]:
        if len(starts) == 1 and ends[0] - starts[0] <= LENGTHS[-2]:  # as on a live stream
            yield from self._leaves_between(int(starts[0]), int(ends[0]))
            return
        split = None
        for depth, length in enumerate(LENGTHS):
            numbers = _covered(starts // length, ends // length)
            if split is not None:
                parents = _keys(depth - 1, numbers * length // LENGTHS[depth - 1])
                numbers = numbers[np.isin(parents, split)]
            periods = self._periods.get(_keys(depth, numbers).tolist())
            yield from (period for period in periods.values() if not period.split)
            if not (split := [key for key, period in periods.items() if period.split]):
                return

    def _leaves_between(self, start: int, end: int) -> Iterator[Period]:
        """A short stretch meets few periods, so one query asks for those of every depth."""
        keys = [
            (depth << _DEPTH_SHIFT) + number
            for depth, length in enumerate(LENGTHS)
            for number in range(start // length, end // length + 1)
        ]
        return (period for period in self._periods.get(keys).values() if not period.split)

    def _append_at(self, depth: int, log: Shares, keys: Ints) -> Shares:
        """Returns the records that belong further down."""
        arrivals = pack_by(keys, log)
        stored = self._periods.get(arrivals)
        changed, passed_on = [], []
        for key, (last, shares) in arrivals.items():
            period = stored.get(key) or Period(key, last, False, b"", b"")
            if period.split:
                passed_on.append(shares)
                if last <= period.last:
                    continue
            else:
                period.shares += shares
            period.last = max(period.last, last)
            if len(period.shares) > CAPACITY:
                if depth == len(LENGTHS) - 1:
                    self._set_aside(period)
                else:
                    passed_on.append(period.shares)
                    period.split, period.shares = True, b""
            changed.append(period)
        self._periods.put(changed)
        return unpack(passed_on)

    def _set_aside(self, period: Period) -> None:
        times = unpack([period.shares])["time"]
        first, last = int(times.min()), int(times.max())
        page = Page(xxh3_64_intdigest(period.shares) >> 1, last // SECOND, period.shares)
        self._pages.put([page])
        self._cache.keep([page])
        period.pages += np.array([(page.page, first, last)], _ENTRY).tobytes()
        period.shares = b""


def _keys(depth: int, numbers: Ints) -> Ints:
    return numbers + (depth << _DEPTH_SHIFT)


def _stretches(times: Ints, window: int) -> tuple[Ints, Ints]:
    """The starts and ends of the stretches that lie within `window` of some sorted times."""
    begins = np.ones(len(times), bool)
    begins[1:] = np.diff(times) > 2 * window
    return times[begins] - window, times[np.roll(begins, -1)] + window


def _meets(stretches: tuple[Ints, Ints], firsts: Ints, lasts: Ints) -> Mask:
    starts, ends = stretches
    return starts.searchsorted(lasts, "right") > ends.searchsorted(firsts)


def _covered(lows: Ints, highs: Ints) -> Ints:
    """Every number in some inclusive ranges."""
    sizes = highs - lows + 1
    return distinct(np.repeat(lows - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum()))
