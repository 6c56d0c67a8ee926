"""Session descriptions (RFC 8866): those that we write, and what others' say of payload types."""

import re
from collections.abc import Iterator
from ipaddress import ip_address
from typing import NamedTuple

from clamor.events import CallSetup
from clamor.processors.voip.ciphers import SUITES
from clamor.processors.voip.rtp import AUDIO_TYPE
from clamor.processors.voip.transmitter import codec_of

_MEDIA = re.compile(rb"^m=(\w+) (\d{1,5})\S* (\S+)", re.MULTILINE)
_RTPMAP = re.compile(rb"^a=rtpmap:(\d{1,3}) +([\w.-]{1,40})/([1-9]\d{0,6})", re.MULTILINE)
_OCTET_ALIGNED = re.compile(rb"(?im)^a=fmtp:(\d{1,3}) .*octet-align *= *1")
_MOST_MEDIA = 64


class PayloadFormat(NamedTuple):
    name: str
    clock: int
    octet_aligned: bool = False


class Media(NamedTuple):
    audio: bool
    cipher: str
    formats: dict[int, PayloadFormat]


def describe(setup: CallSetup, host: str, port: int, key: str | None = None) -> str:
    """What a receiver at this address must know. With a `key`, it is a secret."""
    codec, secure = codec_of(setup), setup.cipher in SUITES
    address = f"IN IP{6 if ':' in host else 4} {host}"
    lines = ["v=0", f"o=- 0 0 {address}", "s=Clamor", f"c={address}", "t=0 0"]
    lines.append(f"m=audio {port} RTP/{'SAVP' if secure else 'AVP'} {AUDIO_TYPE}")
    lines += [f"a=rtpmap:{AUDIO_TYPE} {codec.rtpmap}", f"a=fmtp:{AUDIO_TYPE} {codec.fmtp}"]
    if secure and key:
        lines.append(f"a=crypto:1 {SUITES[setup.cipher]} inline:{key.strip()}")
    if setup.cipher == "lorenz":
        lines.append("a=x-lorenz")
    return "\r\n".join([*lines, "a=ptime:20", ""])


def media_in(message: bytes) -> Iterator[tuple[bytes, int, Media]]:
    """Each host and port that a SIP message's description names, and what is to be sent there."""
    session, *parts = _MEDIA.split(message, _MOST_MEDIA)
    host = _host(session)
    for kind, port, profile, rest in zip(*[iter(parts)] * 4, strict=True):
        aligned = set(_OCTET_ALIGNED.findall(rest))
        formats = {
            int(number): PayloadFormat(name.decode().lower(), int(clock), number in aligned)
            for number, name, clock in _RTPMAP.findall(rest)
        }
        cipher = "srtp" if b"SAVP" in profile else "lorenz" if b"a=x-lorenz" in rest else "none"
        yield _host(rest) or host, int(port), Media(kind == b"audio", cipher, formats)


def _host(lines: bytes) -> bytes:
    found = re.search(rb"(?m)^c=IN IP[46] ([\w.:]+)", lines)
    try:
        return ip_address(found[1].decode()).packed if found else b""
    except ValueError:
        return b""
