"""pcap and pcapng, with the SDP and the RTP streams in them."""

import struct
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from clamor.events import CallSetup
from clamor.processors.voip.rtp import serialize
from clamor.processors.voip.synthetic import voice
from clamor.streams.audio import wire
from clamor.streams.audio.calling import Caller
from clamor.streams.audio.captures.pcap import PcapWriter
from clamor.streams.audio.outlets import CaptureOutlet
from clamor.streams.audio.reading import AudioFile
from clamor.streams.audio.signatures import CAPTURE
from clamor.streams.batch import Origin
from clamor.streams.files import Unreadable


def seeds() -> list[bytes]:
    setups = (
        CallSetup(cipher="none", protection="erasure"),
        CallSetup(cipher="none", codec="amr-wb", bitrate=6.6),
        CallSetup(cipher="none", codec="amr-wb", packing="bandwidth-efficient"),
    )
    return [*map(_call, setups), _g711(), _as_pcapng(_g711())]


def check(data: bytes) -> None:
    """What is read must also pass over the topic."""
    with suppress(Unreadable):
        for frame in AudioFile(Path(), BytesIO(data), "a") if CAPTURE.match(data) else ():
            batch = wire.decode([wire.encode(frame)], lambda n: Origin("topic", str(n)))
            assert batch.events == [frame], batch.rejects


def _call(setup: CallSetup) -> bytes:
    file = BytesIO()
    caller = Caller(call_id="a", setup=setup, outlets=[CaptureOutlet(file, setup)])
    caller.place([voice(0.1).tobytes()])
    return file.getvalue()


def _g711() -> bytes:
    """With a key press and comfort noise, and no signalling."""
    writer = PcapWriter(file := BytesIO())
    for n, kind in enumerate((8, 8, 101, 101, 13, 0, 8)):
        packet = serialize(kind, n, 16 * n, 1, bytes(4 if kind == 101 else 16))
        writer.write(n / 500, (b"\n\0\0\1", 4000), (b"\n\0\0\2", 5004), packet)
    return file.getvalue()


def _as_pcapng(pcap: bytes) -> bytes:
    blocks = [(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1))]
    blocks.append((1, struct.pack("<HHIHHB", 1, 0, 0, 9, 1, 6)))
    at = 24
    while at < len(pcap):
        _, time, size, _ = struct.unpack_from("<4I", pcap, at)
        at += 16 + size
        blocks.append((6, struct.pack("<5I", 0, 0, time, size, size) + pcap[at - size : at]))
    padded = [(kind, body + bytes(-len(body) % 4)) for kind, body in blocks]
    return b"".join(
        struct.pack(f"<II{len(body)}sI", kind, len(body) + 12, body, len(body) + 12)
        for kind, body in padded
    )
