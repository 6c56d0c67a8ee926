"""What a captured stream's payload types mean, whether or not the signalling was captured too."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from clamor.processors.voip.codecs import Codec, g711, opus
from clamor.processors.voip.codecs.amrwb import AmrWb
from clamor.processors.voip.rtp import Packet
from clamor.streams.audio.captures.sdp import PayloadFormat

DTMF = "telephone-event"

_STATIC = {0: "pcmu", 3: "gsm", 4: "g723", 8: "pcma", 9: "g722", 13: "cn", 18: "g729"}
_SAMPLE = 200
_SRTP_TAGS = (4, 10, 16)


def guess(payload_type: int, packets: Sequence[Packet]) -> PayloadFormat:
    """From the packets themselves, since a dynamic type means nothing without its description."""
    if payload_type in _STATIC:
        return PayloadFormat(_STATIC[payload_type], 8000)
    packets = packets[:_SAMPLE]
    if _mostly([len(packet.payload) == 4 and packet.payload[0] < 17 for packet in packets]):
        return PayloadFormat(DTMF, 8000)
    for aligned in (True, False):
        if _mostly([_unpacks(AmrWb(aligned), packet.payload) for packet in packets]):
            return PayloadFormat(AmrWb.name, AmrWb.clock, aligned)
    if _steps_fit(packets, lambda step, payload: step == opus.duration(payload)):
        return PayloadFormat(opus.Opus.name, opus.Opus.clock)
    return PayloadFormat(f"type-{payload_type}", 0)


def looks_encrypted(form: PayloadFormat, packets: Sequence[Packet]) -> bool:
    """G.711 has a byte a tick, so what a packet holds beyond that is SRTP's tag."""
    return form.name in ("pcma", "pcmu") and _steps_fit(
        packets[:_SAMPLE], lambda step, payload: len(payload) - step in _SRTP_TAGS
    )


def codec_for(form: PayloadFormat) -> Codec | None:
    codecs = (AmrWb(form.octet_aligned), opus.Opus(), g711.ALaw(), g711.MuLaw())
    return next((c for c in codecs if (c.name, c.clock) == (form.name, form.clock)), None)


def _steps_fit(packets: Sequence[Packet], fits: Callable[[int, bytes], bool]) -> bool:
    pairs = [(a, b) for a, b in pairwise(packets) if b.sequence == a.sequence + 1]
    return _mostly([fits(b.timestamp - a.timestamp, a.payload) for a, b in pairs])


def _unpacks(codec: Codec, payload: bytes) -> bool:
    try:
        return bool(codec.unpack(payload))
    except ValueError:
        return False


def _mostly(tests: list[bool]) -> bool:
    return sum(tests) > 0.8 * len(tests)
