import subprocess
import sys

import msgspec
import pytest

from clamor.errors import ModelUnavailable
from clamor.processors.voip.codecs import amrwb
from clamor.processors.voip.processor import Calls, State
from clamor.processors.voip.results import Call, CallAudio, CallPacket, CallSecond, StoredAudio
from clamor.settings import Settings
from tests.processors.voip.calls import call_frames

KEY = ("1", "call")


def run(*sittings, **settings):
    """Each sitting has a new processor, and only the stored state of the last."""
    results, stored = [], None
    for frames in sittings:
        states = {KEY: msgspec.msgpack.decode(stored, type=State)} if stored else {}
        results += Calls(Settings(**settings)).process({KEY: frames}, states)
        stored = msgspec.msgpack.encode(states[KEY])
    return results, stored


def only(kind, results):
    return [result for result in results if type(result) is kind]


def counts(call):
    return call.frames, call.packets, call.packets_lost, call.ended


@pytest.mark.parametrize("protection", ["auto", "interleave", "none"])
@pytest.mark.parametrize("cut", [1, 49, 50, 61, 149])
def test_a_restart_keeps_the_counts_exact(protection, cut):
    frames = call_frames("call", protection=protection, loss=0.1)
    results, _ = run(frames[:cut], frames[cut:])
    call = only(Call, results)[-1]
    assert counts(call) == counts(only(Call, run(frames)[0])[-1])
    assert call.restarts == 1
    assert [(s.second, s.frames) for s in only(CallSecond, results)] == [(0, 50), (1, 50), (2, 50)]


def test_a_restart_keeps_a_traces_losses():
    frames = call_frames("call")
    for frame in frames[::7]:
        frame.drop = True
    assert only(Call, run(frames[:80], frames[80:])[0])[-1].packets_lost == 22


@pytest.mark.parametrize("key", [None, "A" * 38 + "=="])
def test_no_keystream_is_used_twice_across_a_restart(key):
    frames = call_frames("call", 1)
    results, _ = run(frames[:20], frames[20:], publish_packets=True, srtp_key=key)
    packets = [result.packet for result in only(CallPacket, results)]
    assert len(packets) == 50
    assert len({packet[8:12] for packet in packets}) == 2


def test_a_batch_that_is_processed_again_counts_once():
    frames, processor, states = call_frames("call", loss=0.1), Calls(Settings()), {}
    processor.process({KEY: frames[:70]}, states)
    stored = msgspec.msgpack.encode(states[KEY])
    processor.process({KEY: frames[70:120]}, states)  # its transaction fails
    states = {KEY: msgspec.msgpack.decode(stored, type=State)}
    call = only(Call, processor.process({KEY: frames[70:]}, states))[-1]
    assert counts(call) == counts(only(Call, run(frames)[0])[-1])


def test_repeated_frames_are_ignored_and_missing_ones_counted():
    frames = call_frames("call")
    frames[-1].start += 320 * 10**12
    call = only(Call, run(frames[:60] + frames[40:100] + frames[110:] + frames)[0])[-1]
    assert (call.frames, call.frames_missing) == (140, 10 + 10**12)


def test_the_state_holds_no_sound():
    assert len(run(call_frames("call")[:120])[1]) < 200


@pytest.mark.parametrize(
    ("cipher", "settings", "extras"),
    [
        ("srtp", {}, set()),
        ("srtp", {"publish_packets": True}, {CallPacket}),
        ("none", {"publish_packets": True}, set()),
        ("lorenz", {"publish_packets": True}, set()),
        ("srtp", {"publish_audio": True}, {CallAudio}),
        ("srtp", {"store_audio": True}, {StoredAudio}),
    ],
)
def test_audio_leaves_only_when_asked_for(cipher, settings, extras):
    results, _ = run(call_frames("call", 0.5, cipher=cipher), **settings)
    assert set(map(type, results)) == {Call, CallSecond} | extras


def test_a_worker_that_sees_no_audio_loads_no_audio_library():
    code = """
import sys
from clamor.processors.registry import steps
from clamor.settings import Settings
from clamor.streams.kind import load
load("audio"), [step(Settings()) for step in steps("audio")]
print({"numpy", "soundfile", "pylibsrtp", "opuslib_next"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_calls_that_share_a_batch_and_its_threads_sound_as_they_do_alone():
    calls = {
        ("1", f"call-{n}"): call_frames(f"call-{n}", 1.5, codec=codec, loss=0.2, seed=n)
        for n, codec in enumerate(["amr-wb", "opus"] * 3)
    }
    together = Calls(Settings(publish_audio=True)).process(calls, {})
    alone = [Calls(Settings(publish_audio=True)).process({k: f}, {}) for k, f in calls.items()]
    assert together == [result for results in alone for result in results]


def test_a_missing_library_blames_no_frame(monkeypatch):
    monkeypatch.setattr(amrwb, "_files", lambda name: ())
    amrwb._library.cache_clear()
    with pytest.raises(ModelUnavailable, match="Install it with"):
        run(call_frames("call", 0.1, codec="amr-wb"))


def test_calls_past_the_limit_of_memory_are_rebuilt_with_exact_counts(monkeypatch):
    monkeypatch.setattr("clamor.processors.voip.processor._MOST_LIVE", 3)
    monkeypatch.setattr("clamor.processors.voip.processor._CALLS_AT_ONCE", 2)
    calls = {("1", f"call-{n}"): call_frames(f"call-{n}", 0.2) for n in range(5)}
    processor, states = Calls(Settings()), {}
    processor.process({key: frames[:4] for key, frames in calls.items()}, states)
    ended = only(Call, processor.process(dict(reversed(calls.items())), states))
    assert [(call.frames, call.restarts) for call in ended] == [(10, 0)] * 3 + [(10, 1)] * 2
