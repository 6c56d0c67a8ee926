"""UDP datagrams in packet captures: reads pcap and pcapng, and writes pcap."""

import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

_PCAP = {
    b"\xd4\xc3\xb2\xa1": ("<", 10**6),
    b"\xa1\xb2\xc3\xd4": (">", 10**6),
    b"\x4d\x3c\xb2\xa1": ("<", 10**9),
    b"\xa1\xb2\x3c\x4d": (">", 10**9),
}
_SECTION = b"\n\r\r\n"
_INTERFACE, _ENHANCED_PACKET, _RESOLUTION = 1, 6, 9
_LARGEST_RECORD, _LARGEST_IP = 16 << 20, 1 << 16

_ETHERNET = 1
_ETHER_TYPE_AT = {_ETHERNET: (12, 14), 113: (14, 16), 276: (0, 20)}
"""By link type: where the next protocol is named, and where it begins."""
_IP_AT = {0: 4, 108: 4, 12: 0, 101: 0, 228: 0, 229: 0}
_VLAN, _IP = (b"\x81\x00", b"\x88\xa8"), (b"\x08\x00", b"\x86\xdd")
_TCP, _UDP = 6, 17

Address = tuple[bytes, int]


class Unsupported(ValueError):
    """A part of the capture is intact, but was passed over. The message says which, and why."""


class Datagram(NamedTuple):
    time: float
    source: Address
    destination: Address
    data: bytes
    length: int
    """Of the data as sent. The capture may hold less."""
    at: int
    """Where in the file the data begins."""
    header_bytes: int = 28
    udp: bool = True
    """False for a TCP segment, which is of interest as it may hold SIP."""


class _Frame(NamedTuple):
    time: float
    link: int
    data: bytes
    end: int
    """Where in the file it ends."""


def read_datagrams(file: BinaryIO) -> Iterator[Datagram]:
    """Raises ValueError where the capture is cut short or corrupt, after all that precedes it, and
    `Unsupported` at the end if it has packets of another link type.
    """
    magic, unknown = file.read(4), None
    if magic != _SECTION and magic not in _PCAP:
        raise ValueError("it is neither pcap nor pcapng")
    try:
        for frame in _blocks(file) if magic == _SECTION else _records(file, magic):
            if frame.link not in _IP_AT and frame.link not in _ETHER_TYPE_AT:
                unknown = frame.link
            elif datagram := _datagram(frame):
                yield datagram
    except (struct.error, IndexError):
        raise ValueError(f"a record before byte {file.tell():,} is corrupt") from None
    if unknown is not None:
        raise Unsupported(
            f"it has packets of link type {unknown}, which is none of Ethernet, Linux cooked, "
            "loopback or IP"
        )


class PcapWriter:
    """Wraps IPv4 datagrams in Ethernet."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        file.write(struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, _ETHERNET))

    def write(self, time: float, source: Address, destination: Address, data: bytes) -> None:
        udp = struct.pack("!4H", source[1], destination[1], 8 + len(data), 0) + data
        front = struct.pack("!BBHIBB", 0x45, 0, 20 + len(udp), 0x4000, 64, _UDP)
        hosts = source[0] + destination[0]
        checksum = -int.from_bytes(front + hosts) % 0xFFFF
        ethernet = b"\2\0" + destination[0] + b"\2\0" + source[0] + _IP[0]
        frame = ethernet + front + checksum.to_bytes(2) + hosts + udp
        stamp = divmod(round(time * 1e6), 10**6)
        self._file.write(struct.pack("<4I", *stamp, len(frame), len(frame)) + frame)


def _take(file: BinaryIO, size: int) -> bytes:
    if not 0 <= size <= _LARGEST_RECORD:
        raise ValueError(f"the record at byte {file.tell():,} claims an impossible length")
    if len(data := file.read(size)) < size:
        raise ValueError(f"it ends in the middle of a record, at byte {file.tell():,}")
    return data


def _records(file: BinaryIO, magic: bytes) -> Iterator[_Frame]:
    order, ticks = _PCAP[magic]
    link = struct.unpack(order + "16xI", _take(file, 20))[0] & 0xFFFF
    end = file.tell()
    while first := file.read(1):
        seconds, fraction, size, _ = struct.unpack(order + "4I", first + _take(file, 15))
        end += 16 + size
        yield _Frame((seconds * ticks + fraction) / ticks, link, _take(file, size), end)


def _blocks(file: BinaryIO) -> Iterator[_Frame]:
    order, first, start = "<", _SECTION, 0
    interfaces: list[tuple[int, int]] = []
    while first:
        head = first + _take(file, 12 - len(first))
        if head.startswith(_SECTION):
            order, interfaces = "<" if head[8] == 0x4D else ">", []
        kind, size = struct.unpack_from(order + "II", head)
        body = head[8:] + _take(file, size - 12)
        if kind == _INTERFACE:
            interfaces.append((struct.unpack_from(order + "H", body)[0], _ticks(body[8:-4], order)))
        elif kind == _ENHANCED_PACKET:
            interface, high, low, captured = struct.unpack_from(order + "4I", body)
            (link, ticks), data = interfaces[interface], body[20 : 20 + captured]
            yield _Frame((high << 32 | low) / ticks, link, data, start + 28 + len(data))
        start += size
        first = file.read(1)


def _ticks(options: bytes, order: str) -> int:
    """How many units of an interface's timestamps make a second."""
    at = 0
    while at < len(options):
        code, size = struct.unpack_from(order + "HH", options, at)
        if code == _RESOLUTION:
            return int((2 if options[at + 4] & 128 else 10) ** (options[at + 4] & 127))
        at += 4 + size + -size % 4
    return 10**6


def _ip_packet(link: int, frame: bytes) -> bytes:
    if link in _IP_AT:
        return frame[_IP_AT[link] :]
    named, start = _ETHER_TYPE_AT[link]
    while frame[named : named + 2] in _VLAN:
        named, start = start + 2, start + 4
    return frame[start:] if frame[named : named + 2] in _IP else b""


def _datagram(frame: _Frame) -> Datagram | None:
    if len(ip := _ip_packet(frame.link, frame.data)) < 28:
        return None
    if ip[0] >> 4 == 6:
        start, protocol, hosts = 40, ip[6], (ip[8:24], ip[24:40])
    elif ip[0] >> 4 == 4 and not int.from_bytes(ip[6:8]) & 0x1FFF:  # not a later fragment
        start, protocol, hosts = 4 * (ip[0] & 15), ip[9], (ip[12:16], ip[16:20])
    else:
        return None
    if protocol not in (_UDP, _TCP) or len(ip) < start + 8:
        return None
    source, destination, length = struct.unpack_from("!3H", ip, start)
    ends = (hosts[0], source), (hosts[1], destination)
    if protocol == _TCP:
        return Datagram(frame.time, *ends, ip[start + 20 : _LARGEST_IP], 0, 0, udp=False)
    data, at = ip[start + 8 : start + length], frame.end - len(ip) + start + 8
    return Datagram(frame.time, *ends, data, max(0, length - 8), at, start + 8)
