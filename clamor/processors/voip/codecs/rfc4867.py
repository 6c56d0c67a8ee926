"""The two RTP payload formats of AMR-WB, for one channel without CRCs (RFC 4867, section 4)."""

from collections.abc import Sequence

MODES = (132, 177, 253, 285, 317, 365, 397, 461, 477)
"""Bits in a frame of each mode, from 6.6 to 23.85 kbit/s."""
SID, SPEECH_LOST, NO_DATA = 9, 14, 15
BITS = {**dict(enumerate(MODES)), SID: 40, SPEECH_LOST: 0, NO_DATA: 0}
SIZES = {kind: 1 + (bits + 7) // 8 for kind, bits in BITS.items()}
MOST_FRAMES = 50
"""In one payload. A frame of no data takes six bits, and would give 20 ms of sound."""

_NO_MODE_REQUEST = 15
_GOOD = 4


def header(kind: int) -> bytes:
    return bytes([kind << 3 | _GOOD])


def frame_type(frame: bytes) -> int:
    return frame[0] >> 3 & 15


_GOOD_SIZES = {header(kind): size for kind, size in SIZES.items() if kind != SPEECH_LOST}


def is_good(frame: bytes) -> bool:
    return _GOOD_SIZES.get(frame[:1]) == len(frame)


def pack(frames: Sequence[bytes], aligned: bool) -> bytes:
    """A mode request, a table of contents, then the frames. `aligned` pads each to a byte."""
    fields = [(_NO_MODE_REQUEST, 4)]
    fields += [((n < len(frames)) << 5 | f[0] >> 2 & 31, 6) for n, f in enumerate(frames, 1)]
    for frame in frames:
        bits = BITS[frame_type(frame)]
        fields.append((int.from_bytes(frame[1:]) >> -bits % 8, bits))
    packed = length = 0
    for value, bits in fields:
        padding = -bits % 8 if aligned else 0
        packed = (packed << bits | value) << padding
        length += bits + padding
    return (packed << -length % 8).to_bytes((length + 7) // 8)


def unpack(payload: bytes, aligned: bool) -> list[bytes]:
    """Raises ValueError unless the payload is just as long as its table of contents says."""
    if aligned and is_good(frame := payload[1:]):
        return [frame]
    packed, left = int.from_bytes(payload), 8 * len(payload)

    def take(bits: int) -> int:
        nonlocal left
        if bits > left:
            raise ValueError("the AMR-WB payload is cut short")
        value = packed >> left - bits & (1 << bits) - 1
        left -= bits + (-bits % 8 if aligned else 0)
        return value

    take(4)
    entries = [take(6)]
    while entries[-1] & 32:
        if len(entries) == MOST_FRAMES:
            raise ValueError(f"the AMR-WB payload has more than {MOST_FRAMES} frames")
        entries.append(take(6))
    frames = []
    for entry in entries:
        if (bits := BITS.get(entry >> 1 & 15)) is None:
            raise ValueError("the AMR-WB payload names a reserved frame type")
        data = (take(bits) << -bits % 8).to_bytes((bits + 7) // 8)
        frames.append(bytes([(entry & 31) << 2]) + data)
    if left >= 8:
        raise ValueError("the AMR-WB payload is longer than its frames")
    return frames
