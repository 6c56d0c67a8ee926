"""AMR-WB's RTP payloads in both packings, and its files."""

from contextlib import suppress
from io import BytesIO

from clamor.processors.voip.codecs import rfc4867
from clamor.processors.voip.codecs.amrwb import AmrWb, read_awb
from clamor.processors.voip.simulation import frames_of
from clamor.processors.voip.synthetic import voice


def seeds() -> list[bytes]:
    encoder, sound = AmrWb().encoder(), frames_of(voice(0.2))
    frames = list(map(encoder.encode, sound, rfc4867.MODES))
    frames += [rfc4867.header(rfc4867.SID) + bytes(5), rfc4867.header(rfc4867.NO_DATA)]
    parts = (frames[:1], frames[-3:])
    return [
        b"".join(frames),
        *(rfc4867.pack(p, aligned) for p in parts for aligned in (True, False)),
    ]


def check(data: bytes) -> None:
    frames: list[bytes] = []
    for aligned in (True, False):
        try:
            unpacked = rfc4867.unpack(data, aligned)
        except ValueError:
            continue
        assert rfc4867.unpack(rfc4867.pack(unpacked, not aligned), not aligned)
        frames += unpacked
    with suppress(ValueError):
        frames += read_awb(BytesIO(data))
    decoder = AmrWb().decoder()
    assert all(len(decoder.decode(frame)) == 640 for frame in frames[:100])
