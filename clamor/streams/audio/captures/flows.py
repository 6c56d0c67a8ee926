"""Finds the RTP streams in a packet capture, and makes each a source of audio.

A first pass notes where each flow's packets lie in the file. Then one stream at a time is read.
"""

import struct
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import pairwise
from typing import BinaryIO

from clamor.events import AudioFrame
from clamor.processors.voip.rtp import Packet
from clamor.streams.audio.captures.pcap import Address, Datagram, read_datagrams
from clamor.streams.audio.captures.sdp import Media, media_in
from clamor.streams.audio.captures.stream import Arrival, Stream
from clamor.streams.audio.track import Track
from clamor.streams.files import Unreadable

MOST_PACKETS, MOST_FLOWS = 20_000_000, 500_000
"""Of a capture. Announced addresses count as flows."""
MOST_STREAM_PACKETS, MOST_STREAM_BYTES = 1_000_000, 256 << 20
"""A longer stream is read in parts."""

_LAST_TIME = 2**33
_PLACE = struct.Struct("<dQHHHB")
"""A packet's time and offset, its size as captured and as sent, its sequence and its headers."""


def read_capture(file: BinaryIO, source: str, take: str) -> Iterator[AudioFrame]:
    """Each stream in turn, named SOURCE#SSRC. Damage is raised after all that precedes it."""
    flows, damage = _Flows(), None
    try:
        for datagram in read_datagrams(file):
            flows.add(datagram)
    except ValueError as error:
        damage = error
    names: Counter[str] = Counter()
    for flow in filter(_Flow.is_audio, flows.found):
        names[name := f"{source}#{flow.ssrc:08x}"] += 1
        if names[name] > 1:  # as on the two sides of a relay
            name += f"-{names[name]}"
        yield from _frames(Stream(list(flow.arrivals(file)), flow.media), name, take)
    if damage:
        raise damage


def _frames(stream: Stream, name: str, take: str) -> Iterator[AudioFrame]:
    time = datetime.fromtimestamp(min(stream.arrivals[0].time, _LAST_TIME), UTC)
    model = AudioFrame(
        source=name, take=take, start=0, pcm=b"", started_at=time, medium=stream.medium
    )
    for frame in Track(model).cut(stream.sound()):
        frame.captured = stream.figures() if frame.last else None
        yield frame


@dataclass(slots=True)
class _Flow:
    ssrc: int
    media: Media | None
    places: bytearray = field(default_factory=bytearray)
    size: int = 0

    def add(self, datagram: Datagram, sequence: int) -> None:
        time, _, _, data, length, at, header_bytes, _ = datagram
        self.places += _PLACE.pack(time, at, len(data), length, sequence, header_bytes)
        self.size += len(data)

    def is_full(self) -> bool:
        packets = len(self.places) // _PLACE.size
        return packets >= MOST_STREAM_PACKETS or self.size >= MOST_STREAM_BYTES

    def is_audio(self) -> bool:
        """Without signalling, the sequence tells RTP from other datagrams that start like it."""
        if self.media:
            return self.media.audio
        sequences = (place[4] for place in _PLACE.iter_unpack(self.places))
        steps = [0 < (b - a) % 2**16 < 50 for a, b in pairwise(sequences)]
        return sum(steps) >= max(2, len(steps) / 4)

    def arrivals(self, file: BinaryIO) -> Iterator[Arrival]:
        for time, at, captured, length, _, header_bytes in _PLACE.iter_unpack(self.places):
            file.seek(at)
            packet = Packet.parse(data := file.read(captured), whole=False)
            size = len(packet.payload) + length - captured
            packet.payload = _unpadded(data, packet.payload) if captured == length else b""
            yield Arrival(time, packet, size, length + header_bytes)


class _Flows:
    def __init__(self) -> None:
        self.found: list[_Flow] = []
        self._open: dict[tuple[Address, Address, int], _Flow] = {}
        self._announced: dict[Address, Media] = {}
        self._packets = 0

    def add(self, datagram: Datagram) -> None:
        data = datagram.data
        if b"\nm=" in data and b"\nv=0" in data:
            for host, port, media in media_in(data):
                self._announced[host, port] = self._announced[b"", port] = media
        elif datagram.udp and min(datagram.source[1], datagram.destination[1]) >= 1024:
            try:
                packet = Packet.parse(data, whole=False)
            except ValueError:
                return
            self._flow(datagram, packet.ssrc).add(datagram, packet.sequence)
            self._packets += 1
        if self._packets > MOST_PACKETS or len(self.found) + len(self._announced) > MOST_FLOWS:
            raise Unreadable(
                f"it holds more than {MOST_PACKETS:,} RTP packets or {MOST_FLOWS:,} flows. "
                "Split it with editcap -c."
            )

    def _flow(self, datagram: Datagram, ssrc: int) -> _Flow:
        flow = self._open.get(key := (datagram.source, datagram.destination, ssrc))
        if not flow or flow.is_full():
            flow = self._open[key] = _Flow(ssrc, flow.media if flow else self._described(datagram))
            self.found.append(flow)
        return flow

    def _described(self, datagram: Datagram) -> Media | None:
        """By the port alone too, since an address is often translated on the way."""
        ends = [datagram.destination, datagram.source]
        ends += [(b"", port) for _, port in ends]
        return next(filter(None, map(self._announced.get, ends)), None)


def _unpadded(data: bytes, payload: bytes) -> bytes:
    return payload[: max(0, len(payload) - data[-1])] if data[0] & 0x20 else payload
