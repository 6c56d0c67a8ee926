"""Where a call's sound and packets can go: a sound file, a capture, or a UDP socket."""

import os
import socket
import tempfile
import time
import wave
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from heapq import heappop, heappush
from ipaddress import ip_address
from pathlib import Path
from typing import BinaryIO

from clamor.errors import ClamorError
from clamor.events import SAMPLE_RATE, CallSetup
from clamor.processors.voip.results import CallPacket
from clamor.streams.audio.captures import sdp
from clamor.streams.audio.captures.pcap import PcapWriter

_SPEAKER, _LISTENER = ip_address("192.0.2.1"), ip_address("192.0.2.2")
_SIP, _RTP = 5060, 5004


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """A file that appears whole or not at all, so that a failure spoils no earlier one."""
    if path.exists() and not path.is_file():  # such as /dev/null
        with _explained(path), path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    with _explained(path), tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder, "draft")
        draft.touch(0o600 if private else 0o666)
        with draft.open("wb") as file:
            yield file
        draft.replace(path)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ClamorError(f"Cannot write {path}: {error.strerror or error}.") from None


@contextmanager
def wav_writer(path: Path) -> Iterator[wave.Wave_write]:
    with replacing(path) as file, wave.open(file, "wb") as sound:
        sound.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        yield sound


class PacketOutlet(ABC):
    """Passes packets on as the simulated network delivers them. Times are ms into the call."""

    def __init__(self) -> None:
        self._waiting: list[tuple[float, int, bytes]] = []

    def add(self, sent: CallPacket) -> None:
        for arrival in sent.arrivals_ms:
            heappush(self._waiting, (arrival, sent.sent_ms, sent.packet))

    def deliver(self, until: float) -> None:
        while self._waiting and self._waiting[0][0] <= until:
            arrival, _, packet = heappop(self._waiting)
            self._pass_on(arrival, packet)

    @abstractmethod
    def _pass_on(self, arrival: float, packet: bytes) -> None: ...


class CaptureOutlet(PacketOutlet):
    """What a capture at the listener would hold. An INVITE, with no key, describes the stream."""

    def __init__(self, file: BinaryIO, setup: CallSetup) -> None:
        super().__init__()
        self._writer = PcapWriter(file)
        self._start = time.time()
        description = sdp.describe(setup, str(_LISTENER), _RTP)
        invite = [
            f"INVITE sip:speaker@{_SPEAKER} SIP/2.0",
            f"Via: SIP/2.0/UDP {_LISTENER};branch=z9hG4bK1",
            f"From: <sip:listener@{_LISTENER}>;tag=1",
            f"To: <sip:speaker@{_SPEAKER}>",
            f"Call-ID: {os.urandom(8).hex()}",
            "CSeq: 1 INVITE",
            "Content-Type: application/sdp",
            f"Content-Length: {len(description)}",
            "",
            description,
        ]
        ends = (_LISTENER.packed, _SIP), (_SPEAKER.packed, _SIP)
        self._writer.write(self._start, *ends, "\r\n".join(invite).encode())

    def _pass_on(self, arrival: float, packet: bytes) -> None:
        ends = (_SPEAKER.packed, _RTP), (_LISTENER.packed, _RTP)
        self._writer.write(self._start + arrival / 1000, *ends, packet)


class UdpOutlet(PacketOutlet):
    """Waits for each packet's time, counted from `start` on the monotonic clock."""

    def __init__(self, address: str) -> None:
        super().__init__()
        host, _, port = address.rpartition(":")
        if not (host and port.isdecimal() and 0 < int(port) < 2**16):
            raise ClamorError(f"{address!r} is no address. Write one such as 127.0.0.1:5004.")
        try:
            choices = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_DGRAM)
        except (OSError, UnicodeError) as error:
            raise ClamorError(f"Cannot send to {address}: {error}.") from None
        family, *_, found = choices[0]
        self.host, self.port, self.start = str(found[0]), int(port), 0.0
        self._address = found
        self._socket = socket.socket(family, socket.SOCK_DGRAM)

    def close(self) -> None:
        self._socket.close()

    def _pass_on(self, arrival: float, packet: bytes) -> None:
        time.sleep(max(0, self.start + arrival / 1000 - time.monotonic()))
        try:
            self._socket.sendto(packet, self._address)
        except OSError as error:
            raise ClamorError(f"Cannot send to {self.host}: {error.strerror}.") from None
