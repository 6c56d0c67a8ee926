"""Records on the audio topic, and the processor that takes their calls and captured streams."""

from msgspec import json, msgpack
from msgspec.structs import replace

from clamor.events import AudioFrame, CallSetup, CapturedStream, Key, Medium
from clamor.processors.voip.processor import Calls, State
from clamor.results import Reject
from clamor.settings import Settings
from clamor.streams.audio import KIND
from clamor.streams.batch import Origin
from clamor.streams.work import grouped

_SETTINGS = Settings(publish_audio=True)


def seeds() -> list[bytes]:
    frame = AudioFrame(source="a", start=0, pcm=b"\1\2\3\4", last=True)
    stream = CapturedStream(
        codec="pcma", packets=9, lost=1, seconds=0.2, payload_bits=90, wire_bytes=99, frames=3
    )
    call = CallSetup(bitrate=16, max_delay=40, protection="erasure", loss=0.1, jitter=2, seed=1)
    whole = replace(frame, pcm=bytes(640), last=False, call=CallSetup(codec="amr-wb", dtx=True))
    return [
        KIND.encode(replace(frame, medium=Medium(format="wav", sample_rate=8000, channels=1))),
        KIND.encode(replace(frame, captured=stream)),
        KIND.encode(replace(frame, call=call, drop=True)),
        KIND.encode(whole) + b"\n" + KIND.encode(replace(frame, start=640, call=call)),
        b'{"source":"a","start":0,"pcm":"","silence":"ended","started_at":"0001-01-01T00:00:00Z"}',
        KIND.encode(Reject("id", "file", "end", "why", b"")),
    ]


def check(data: bytes) -> None:
    batch = KIND.decode([data], lambda n: Origin("topic", str(n)))
    assert batch.events or batch.rejects or batch.gaps
    states: dict[Key, State] = {}
    for result in Calls(_SETTINGS).process(grouped(batch.events, KIND.key), states):
        json.decode(json.encode(result), type=type(result))  # which an infinity would fail
    for state in states.values():
        assert msgpack.decode(msgpack.encode(state), type=State) == state
