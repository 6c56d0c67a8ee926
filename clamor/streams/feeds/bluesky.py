"""Bluesky's Jetstream. v1's cursor is a time and v2's a sequence number; we keep both."""

import logging
import re
from datetime import datetime, timedelta
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from yarl import URL

from clamor.results import Gap
from clamor.storage.positions import Position
from clamor.streams.feeds.address import Address, is_secure
from clamor.streams.feeds.feed import Arrival, Feed, Refusal
from clamor.streams.formats.bluesky import COLLECTIONS
from clamor.streams.formats.times import EPOCH, utc

DEFAULT_URL = "wss://jetstream.us-east.bsky.network"

_V2_PATH = "/xrpc/network.bsky.jetstream.subscribeEvents"
_A_TIME = 10**15
"""v2 takes a cursor from here up for microseconds since 1970."""
_REWIND = 5_000_000
"""v1's times are not quite in order."""
_JUMP = 10_000_000
"""A replay that starts this much after our last event was moved up."""

_Cursor = Annotated[int, Meta(ge=0, le=10**17)]

log = logging.getLogger(__name__)


class _Payload(Struct, gc=False):
    seq: _Cursor | None = None
    time: datetime | None = None
    name: str | None = None


class _Frame(Struct, gc=False):
    time_us: _Cursor | None = None
    payload: _Payload | None = None
    error: str | None = None


_decode_frame = msgspec.json.Decoder(_Frame).decode


class Jetstream(Feed):
    """`position.next` is the cursor, and its `mark` the time of that event in microseconds."""

    service = "bluesky"
    silence = 45  # the server pings every 30 seconds

    def __init__(self, address: Address) -> None:
        url = address.url.with_scheme("wss" if is_secure(address.url) else "ws")
        if url.path == "/":
            is_v1 = re.match(r"jetstream\d\.", url.host or "")
            url = url.with_path("/subscribe" if is_v1 else _V2_PATH, keep_query=True)
        address.url = url
        super().__init__(address)
        self._is_v2 = "/xrpc/" in url.path
        self.protocols = ("xrpc.v1.json",) if self._is_v2 else ()
        self._too_old = 0
        self._resuming = False
        self._advanced = True

    def url(self) -> URL:
        defaults: dict[str, list[str]] = {"wantedCollections": list(COLLECTIONS)}
        if self._is_v2:
            defaults = {"kinds": ["commit", "account"], "collections": list(COLLECTIONS)}
        url = self.address.url
        url = url.extend_query({key: v for key, v in defaults.items() if key not in url.query})
        if self.position is None:
            return url
        cursor = self._cursor(self.position)
        return url.update_query(cursor=cursor) if cursor else url.without_query_params("cursor")

    def _cursor(self, position: Position) -> int | None:
        if self._too_old:
            # Given a time instead, v2 starts from the oldest event that it still has.
            by_time = self._too_old == 1 and int(position.mark) >= _A_TIME
            return int(position.mark) if by_time else None
        # A connection that never got past the overlap must not start there again.
        rewind = position.next >= _A_TIME and self._advanced
        return position.next - _REWIND * rewind

    def connected(self) -> Arrival:
        self._resuming, self._advanced = self.position is not None, False
        return Arrival(b"", self.position)

    def heard(self, message: bytes) -> Arrival:
        try:
            position = self._position_in(_decode_frame(message))
        except (ValueError, msgspec.MsgspecError, RecursionError):
            position = None  # a ping, or what will be a reject
        gap = None
        if position:
            if self._resuming and self.position:
                gap = self._missed(self.position, position)
            if gap or self.position is None or position.next > self.position.next:
                self.position, self._advanced = position, True
            self._resuming, self._too_old = False, 0
        return Arrival(message, self.position, gap)

    def _position_in(self, frame: _Frame) -> Position | None:
        if frame.error:
            log.warning("Jetstream says %s.", self.quote(frame.error))
        if frame.time_us is not None:
            return Position(frame.time_us, str(frame.time_us))
        payload = frame.payload or _Payload()
        if payload.name == "OutdatedCursor" and self._resuming:
            self._too_old = self._too_old or 1
        if payload.seq is None:
            return None
        seen_at = (utc(payload.time) - EPOCH) // timedelta(microseconds=1) if payload.time else 0
        return Position(payload.seq, str(seen_at))

    def _missed(self, last: Position, first: Position) -> Gap | None:
        """What lies between our last event and the first of a new connection."""
        start, end = int(last.mark), int(first.mark)
        if self._too_old or (last.next >= _A_TIME and end - start > _JUMP):
            return self.gap(start, end, "Jetstream no longer keeps them.")
        if first.next < last.next and end > start:
            return self.gap(start, end, "Jetstream has started its numbering anew.")
        return None

    def refused(self, refusal: Refusal, ever_connected: bool) -> Arrival | None:
        if "CursorTooOld" not in refusal.body or self.position is None or self._too_old > 1:
            return super().refused(refusal, ever_connected)
        self._too_old += 1
        # The first event to arrive replaces this gap with one that has the true end.
        gap = self.gap(int(self.position.mark), None, "Jetstream no longer keeps our place.")
        return Arrival(b"", self.position, gap)

    def delay(self, refusal: Refusal | None, lasted: float) -> float:
        if lasted and self._advanced:
            self._failures = 0
        return super().delay(refusal, lasted)
