import subprocess
from collections import defaultdict
from random import Random

import numpy as np
import pytest

from clamor.events import CallSetup
from clamor.processors.voip.codecs import g711, rfc4867
from clamor.processors.voip.codecs.amrwb import AmrWb
from clamor.processors.voip.rtp import serialize
from clamor.processors.voip.simulation import frames_of
from clamor.streams.audio import KIND
from clamor.streams.audio.calling import Caller
from clamor.streams.audio.captures import flows
from clamor.streams.audio.captures.pcap import PcapWriter
from clamor.streams.audio.outlets import CaptureOutlet
from clamor.streams.files import Unreadable
from tests.processors.voip.calls import SPEECH
from tests.streams.audio.tools import likeness, tshark, tshark_streams

HERE, THERE = (b"\n\0\0\1", 4000), (b"\n\0\0\2", 5004)


def read(path):
    """Each stream's figures and samples by its SSRC, and the rejects."""
    figures, sound, rejects = {}, defaultdict(bytes), []
    for batch in KIND.read_file(path):
        rejects += batch.rejects
        for frame in batch.events:
            ssrc = frame.source.rpartition("#")[2]
            sound[ssrc] += frame.pcm
            figures[ssrc] = frame.captured
    return figures, {ssrc: np.frombuffer(pcm, "<i2") for ssrc, pcm in sound.items()}, rejects


def write(path, packets):
    with path.open("wb") as file:
        writer = PcapWriter(file)
        for time, packet in packets:
            writer.write(1.7e9 + time, HERE, THERE, packet)
    return path


def export(path, **setup):
    heard, setup = bytearray(), CallSetup(**{"cipher": "none", **setup})
    with path.open("wb") as file:
        outlets = [CaptureOutlet(file, setup)]
        caller = Caller(call_id="a", setup=setup, outlets=outlets, hear=heard.extend)
        return caller.place([SPEECH.tobytes()]), np.frombuffer(heard, "<i2")


def amr_packets(ssrc=1, together=1, aligned=True, first=65_500):
    encoder = AmrWb().encoder()
    frames = [encoder.encode(pcm, 253) for pcm in frames_of(SPEECH)]
    payloads = [rfc4867.pack(frames[n : n + together], aligned) for n in range(0, 300, together)]
    packets = [
        (n * together / 50, serialize(100, first + n, 2**32 - 999 + 320 * n * together, ssrc, p))
        for n, p in enumerate(payloads)
    ]
    return packets, np.frombuffer(b"".join(map(AmrWb().decoder().decode, frames)), "<i2")


@pytest.mark.parametrize(
    ("packing", "version"),
    [("octet-aligned", "octet aligned"), ("bandwidth-efficient", "BW-efficient")],
)
def test_tshark_dissects_our_capture_and_agrees_on_loss_and_jitter(tmp_path, packing, version):
    path = tmp_path / "call.pcap"
    call, _ = export(path, codec="amr-wb", packing=packing, loss=0.1, jitter=8, dtx=True)
    options = ["-o", f"amr.encoding.version:RFC 3267 {version}", "-o", "ip.check_checksum:TRUE"]
    fields = tshark(path, *options, "-Y", "rtp", "-T", "fields", "-e", "amr.wb.toc.ft").split()
    assert len(fields) == call.packets - call.packets_lost
    assert {"7", "9"} < set(fields) <= set(map(str, [*range(10), 15]))
    assert not tshark(path, *options, "-Y", "_ws.malformed or _ws.expert.severity >= warning")
    ((ssrc, ours),) = read(path)[0].items()
    figures = (ours.packets, ours.lost, ours.jitter_ms, ours.max_jitter_ms)
    assert tshark_streams(path) == {ssrc: pytest.approx(figures, abs=0.002)}


@pytest.mark.parametrize("protection", ["none", "interleave", "erasure"])
@pytest.mark.parametrize("codec", ["opus", "amr-wb"])
def test_our_capture_decodes_to_what_the_listener_heard(tmp_path, codec, protection):
    _, heard = export(path := tmp_path / "a.pcap", codec=codec, protection=protection)
    figures, sound, _ = read(path)
    (samples,), delay = sound.values(), 104 if codec == "opus" else 95
    assert np.array_equal(samples[delay:], heard[:-delay])
    assert [(f.codec, f.lost, f.concealed) for f in figures.values()] == [(codec, 0, 0)]


def test_an_encrypted_stream_has_figures_but_no_sound(tmp_path):
    call, _ = export(path := tmp_path / "a.pcap", cipher="srtp", loss=0.1)
    figures, sound, _ = read(path)
    (stream,) = figures.values()
    assert (stream.cipher, stream.mos) == ("srtp", None)
    assert stream.packets == call.packets - call.packets_lost
    assert not any(map(len, sound.values()))
    assert b"inline" not in path.read_bytes()


@pytest.mark.parametrize("aligned", [True, False])
def test_several_frames_in_a_packet_are_decoded_without_signalling(tmp_path, aligned):
    packets, expected = amr_packets(together=3, aligned=aligned)
    figures, sound, _ = read(write(tmp_path / "a.pcap", packets))
    assert np.array_equal(sound["00000001"], expected)
    assert (figures["00000001"].packets, figures["00000001"].frames) == (100, 300)
    del packets[40:42]
    figures, sound, _ = read(write(tmp_path / "a.pcap", packets))
    assert (figures["00000001"].lost, figures["00000001"].concealed) == (2, 6)
    assert len(sound["00000001"]) == len(expected)


def test_reordered_and_repeated_packets_do_not_spoil_the_sound(tmp_path):
    packets, expected = amr_packets()
    packets[10], packets[12] = (packets[10][0], packets[12][1]), (packets[12][0], packets[10][1])
    figures, sound, _ = read(write(tmp_path / "a.pcap", packets[:50] + packets[49:]))
    assert np.array_equal(sound["00000001"], expected)
    assert figures["00000001"].lost == -1


def test_a_new_ssrc_is_a_new_stream(tmp_path):
    later = [(time + 6, packet) for time, packet in amr_packets(ssrc=2, first=17)[0]]
    path = write(tmp_path / "a.pcap", amr_packets()[0][:100] + later)
    counts = {ssrc: (stream.packets, stream.lost) for ssrc, stream in read(path)[0].items()}
    assert counts == {"00000001": (100, 0), "00000002": (300, 0)}
    assert counts == {ssrc: figures[:2] for ssrc, figures in tshark_streams(path).items()}


def g711_packets():
    codes = np.abs(SPEECH[::2, None] - g711.MuLaw.table.astype(int)).argmin(axis=1)
    return [bytes(codes[n : n + 160].tolist()) for n in range(0, len(codes), 160)]


def test_dtmf_events_are_read_and_are_no_loss(tmp_path):
    packets = []
    for n, payload in enumerate(g711_packets()):
        if n // 10 in (5, 7, 9):
            event = bytes([{5: 4, 7: 4, 9: 11}[n // 10], 10, 0, 160])
            packets.append((n / 50, serialize(101, n, 1600 * (n // 10), 1, event)))
        else:
            packets.append((n / 50, serialize(0, n, 160 * n, 1, payload)))
    figures, sound, _ = read(write(tmp_path / "a.pcap", packets))
    stream = figures["00000001"]
    assert (stream.codec, stream.dtmf, stream.lost, stream.concealed) == ("pcmu", "44#", 0, 0)
    assert stream.max_jitter_ms < 0.01
    assert len(sound["00000001"]) == len(SPEECH)
    assert likeness(sound["00000001"][32_000:], SPEECH[32_000:]) > 0.98


def test_a_jump_in_time_makes_no_endless_silence(tmp_path):
    payloads = enumerate(g711_packets())
    reset = [(n / 50, serialize(0, n, 160 * n + 2**30 * (n > 99), 1, p)) for n, p in payloads]
    assert len(read(write(tmp_path / "a.pcap", reset))[1]["00000001"]) == len(SPEECH)
    sparse = [(n * 1e7, packet) for n, (_, packet) in enumerate(reset[:20])]
    assert len(read(write(tmp_path / "a.pcap", sparse))[1]["00000001"]) < 610 * 16_000


@pytest.mark.parametrize("form", ["pcapng", "nsecpcap"])
def test_other_forms_of_capture_read_alike(tmp_path, form):
    export(path := tmp_path / "a.pcap", loss=0.1, jitter=5)
    subprocess.run(["editcap", "-F", form, path, tmp_path / "b"], check=True)
    assert read(tmp_path / "b")[0] == read(path)[0]


def test_packets_cut_by_the_snapshot_length_still_give_loss_and_jitter(tmp_path):
    payloads = enumerate(g711_packets())
    packets = [(n / 50, serialize(0, n, 160 * n, 1, p)) for n, p in payloads if n % 10 != 5]
    path = write(tmp_path / "a.pcap", packets)
    subprocess.run(["editcap", "-s", "70", path, tmp_path / "b"], check=True)
    stream = read(tmp_path / "b")[0]["00000001"]
    assert (stream.packets, stream.lost, stream.payload_bits) == (270, 30, 270 * 1280)
    assert stream.mos is None


@pytest.mark.parametrize("form", ["pcap", "pcapng"])
def test_a_truncated_capture_gives_what_precedes_and_a_reject(tmp_path, form):
    whole = write(tmp_path / "a.pcap", amr_packets()[0])
    subprocess.run(["editcap", "-F", form, whole, path := tmp_path / "b"], check=True)
    path.write_bytes(path.read_bytes()[:-30])
    figures, _, rejects = read(path)
    assert figures["00000001"].packets == 299
    assert ["cut short" in reject.reason for reject in rejects] == [True]


@pytest.mark.parametrize("form", ["pcap", "pcapng"])
def test_damage_anywhere_in_a_capture_is_survived(tmp_path, form):
    export(tmp_path / "a.pcap", codec="amr-wb", loss=0.1)
    subprocess.run(
        ["editcap", "-F", form, "-r", tmp_path / "a.pcap", path := tmp_path / "b", "1-12"]
    )
    whole, random, streams = path.read_bytes(), Random(0), 0
    for _ in range(50):
        damaged = bytearray(whole)
        for _ in range(5):
            damaged[random.randrange(12, len(whole))] = random.randrange(256)
        path.write_bytes(damaged)
        try:
            streams += len(read(path)[0])
        except Unreadable as error:
            assert "corrupt" in str(error) or "no RTP" in str(error)
    assert streams > 15


def test_datagrams_that_only_look_like_rtp_are_no_stream(tmp_path):
    noise = [(n, b"\x80\0" + Random(n).randbytes(6) + b"same" + b"rest") for n in range(50)]
    with pytest.raises(Unreadable, match="no RTP"):
        read(write(tmp_path / "a.pcap", noise))


def test_speech_that_repeats_the_numbers_of_events_is_still_read(tmp_path):
    events = [(n / 50, serialize(101, n, 0, 1, bytes(4))) for n in range(5)]
    speech = [(1 + n / 50, serialize(0, n, 160 * n, 1, bytes(160))) for n in range(5)]
    assert len(read(write(tmp_path / "a.pcap", events + speech))[1]["00000001"]) == 1600


@pytest.mark.parametrize("first", [0, 50_000])
def test_a_sender_that_starts_its_sequence_anew_keeps_its_sound_in_order(tmp_path, first):
    payloads = list(enumerate(g711_packets()))
    steady = [(n / 50, serialize(0, n, 160 * n, 1, p)) for n, p in payloads]
    anew = [
        (3 + n / 50, serialize(0, first + n, 160 * n, 1, p))
        for n, (_, p) in enumerate(payloads[150:])
    ]
    heard = read(write(tmp_path / "a.pcap", steady[:150] + anew))[1]["00000001"]
    expected = read(write(tmp_path / "b.pcap", steady))[1]["00000001"]
    assert np.array_equal(heard[:47_000], expected[:47_000])
    assert np.array_equal(heard[-47_000:], expected[-47_000:])


def test_a_few_bytes_make_no_long_sound(tmp_path):
    sparse = [(n * 600, serialize(0, n, 0, 1, b"a")) for n in range(3)]
    assert len(read(write(tmp_path / "a.pcap", sparse))[1]["00000001"]) < 4 * 16_000
    no_data = [rfc4867.header(rfc4867.NO_DATA)] * rfc4867.MOST_FRAMES
    assert rfc4867.unpack(rfc4867.pack(no_data, False), False) == no_data
    with pytest.raises(ValueError, match="more than 50"):
        rfc4867.unpack(rfc4867.pack(no_data + no_data[:1], False), False)


def test_a_long_stream_is_read_in_parts_and_a_huge_capture_refused(tmp_path, monkeypatch):
    path = write(tmp_path / "a.pcap", amr_packets()[0])
    monkeypatch.setattr(flows, "MOST_STREAM_PACKETS", 200)
    monkeypatch.setattr(flows, "MOST_PACKETS", 300)
    parts = {name: stream.frames for name, stream in read(path)[0].items()}
    assert parts == {"00000001": 200, "00000001-2": 100}
    monkeypatch.setattr(flows, "MOST_PACKETS", 299)
    with pytest.raises(Unreadable, match="editcap"):
        read(path)


def test_an_interface_of_another_kind_is_named_and_hides_no_stream(tmp_path):
    wired, radio = write(tmp_path / "a.pcap", amr_packets()[0]), tmp_path / "b.pcap"
    subprocess.run(["editcap", "-T", "ieee-802-11-radiotap", wired, radio], check=True)
    with pytest.raises(Unreadable, match=r"^it has packets of link type 127"):
        read(radio)
    subprocess.run(["mergecap", "-w", tmp_path / "both", radio, wired], check=True)
    figures, _, [reject] = read(tmp_path / "both")
    assert figures["00000001"].packets == 300
    assert "link type 127" in reject.reason
