import base64
import json
import os
import signal
import socket
import stat
import time

import numpy as np
import pytest
import soundfile

from tests.processors.voip.calls import SPEECH
from tests.streams.audio.tools import ffmpeg, likeness


@pytest.fixture(autouse=True)
def speech(clamor):
    soundfile.write(clamor.folder / "in.wav", SPEECH, 16_000)
    soundfile.write(clamor.folder / "short.wav", SPEECH[:32_000], 16_000)


def samples(path):
    return soundfile.read(path, dtype="int16")[0]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_call_writes_what_is_heard_and_stores_what_it_prints(clamor, db):
    options = ["--loss", 0.1, "--codec", "amr-wb", "--db", db, "--format", "json"]
    call = json.loads(clamor("call", "in.wav", "--out", "out.wav", *options).stdout)
    assert clamor.rows("calls", "--db", db) == [call]
    assert (call["cipher"], call["protection"], call["frames"]) == ("srtp", "auto", 300)
    assert call["residual_loss"] < call["network_loss"]
    assert call["payload_kbps"] <= 23.05 < call["wire_kbps"]
    assert [row["second"] for row in clamor.rows("call_seconds", "--db", db)] == list(range(6))
    heard = samples(clamor.folder / "out.wav")
    assert len(heard) == len(SPEECH)
    assert likeness(heard, SPEECH, reach=3) > 0.7


def test_a_trace_is_replayed(clamor):
    (clamor.folder / "trace.txt").write_text("0\r\n0\r\n1\r\n1\r\n0\r\n")
    shown = clamor("call", "short.wav", "--trace", "trace.txt").stdout
    assert dict(line.split(None, 1) for line in shown.splitlines())["network_loss"].strip() == "0.4"


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["in.wav", "--loss", "10"], "such as 0.08 or 8%"),
        (["in.wav", "--jitter", "nan"], "--jitter"),
        (["in.wav", "--out", "in.wav"], "different files"),
        (["in.wav", "--out", "nowhere/out.wav"], "Cannot write"),
        (["in.wav", "--to", "127.0.0.1:9", "--sdp", "a.sdp"], "CLAMOR_SRTP_KEY"),
        (["empty.wav", "--out", "out.wav"], "it is empty"),
    ],
)
def test_bad_usage_gets_a_clear_error_and_leaves_nothing(clamor, arguments, reason):
    (clamor.folder / "empty.wav").touch()
    done = clamor("call", *arguments, check=False)
    assert done.returncode
    assert reason in done.stderr
    assert "Traceback" not in done.stderr
    assert {path.name for path in clamor.folder.iterdir()} == {"in.wav", "short.wav", "empty.wav"}


def test_a_real_time_call_shows_live_figures_and_hangs_up_on_ctrl_c(clamor):
    soundfile.write(clamor.folder / "long.wav", np.tile(SPEECH, 20), 16_000)
    call = clamor.start("call", "long.wav", "--realtime", "--out", "out.wav")
    wait_for(lambda: "MOS" in call.log.read_text())
    call.send_signal(signal.SIGINT)
    assert call.wait(30) == 0
    (row,) = clamor.rows("calls")
    assert row["ended"]
    assert 50 < row["frames"] == len(samples(clamor.folder / "out.wav")) / 320 < 1000


def free_port():
    """An even one whose neighbour, for RTCP, is free too."""
    while True:
        with socket.socket(type=socket.SOCK_DGRAM) as a, socket.socket(type=socket.SOCK_DGRAM) as b:
            a.bind(("127.0.0.1", 0))
            port = a.getsockname()[1]
            try:
                b.bind(("127.0.0.1", port ^ 1))
            except OSError:
                continue
            return port & ~1


@pytest.mark.parametrize(
    ("codec", "cipher", "protection"),
    [("amr-wb", "none", "none"), ("amr-wb", "srtp-cm", "none"), ("opus", "srtp-cm", "erasure")],
)
def test_ffmpeg_decodes_what_we_send(clamor, codec, cipher, protection):
    key, port, sdp = base64.b64encode(os.urandom(30)).decode(), free_port(), clamor.folder / "a.sdp"
    options = ["--codec", codec, "--cipher", cipher, "--protection", protection, "--out", "out.wav"]
    options += ["--to", f"127.0.0.1:{port}", "--sdp", sdp, "--wait", 4]
    call = clamor.start("call", "short.wav", *options, env={"CLAMOR_SRTP_KEY": key})
    wait_for(sdp.exists)
    source = ["-protocol_whitelist", "file,udp,rtp", "-localaddr", "127.0.0.1", "-probesize", 32]
    source += ["-analyzeduration", 0, "-i", sdp]
    theirs = np.frombuffer(
        ffmpeg(*source, "-t", 1.5, "-ar", 16_000, "-ac", 1, "-f", "s16le", "-"), "<i2"
    )
    assert call.wait(30) == 0
    assert len(theirs) == 24_000
    assert likeness(theirs, samples(clamor.folder / "out.wav")) > 0.98
    assert stat.S_IMODE(sdp.stat().st_mode) == 0o600
    kept = [path for path in clamor.folder.iterdir() if path != sdp]
    assert not any(key.encode() in path.read_bytes() for path in kept)


def test_run_stores_a_captures_streams_and_leaves_a_recording_alone(clamor, db):
    options = ["--cipher", "none", "--pcap", "a.pcap", "--loss", 0.1, "--format", "json"]
    sent = json.loads(clamor("call", "in.wav", *options).stdout)
    clamor("run", "a.pcap", "in.wav", "--db", db)
    assert "Nothing new" in clamor("run", "a.pcap", "in.wav", "--db", db).stderr
    (call,) = clamor.rows("calls", "--db", db)
    assert (call["codec"], call["packets"]) == ("opus", sent["packets"] - sent["packets_lost"])
    assert call["network_loss"] == pytest.approx(sent["network_loss"], abs=0.01)
    clamor("convert", "a.pcap", "--stream", "0x" + call["call_id"][-8:].upper(), "--out", "a.wav")
    assert len(samples(clamor.folder / "a.wav")) == pytest.approx(16_000 * call["seconds"], abs=16)
    rows = clamor.rows("recordings", "--db", db)
    assert [(row["format"], row["complete"]) for row in rows] == [("opus", True), ("wav", True)]
    assert rows[1]["peak_dbfs"] == round(20 * np.log10(np.abs(SPEECH).max() / 32768), 2)


def test_an_awb_file_is_written_and_read_as_ffmpeg_reads_it(clamor):
    clamor("convert", "in.wav", "--out", "a.awb", "--bitrate", 12.65)
    assert (clamor.folder / "a.awb").stat().st_size == 9 + 300 * 33
    clamor("convert", "a.awb", "--out", "back.wav")
    theirs = np.frombuffer(ffmpeg("-i", clamor.folder / "a.awb", "-f", "s16le", "-"), "<i2")
    assert likeness(theirs, samples(clamor.folder / "back.wav")) > 0.98


def test_a_sweep_gives_intervals_and_a_plot(clamor):
    vary = ["--vary", "loss=0,0.2", "--vary", "protection=none,auto", "--seeds", 3]
    vary += ["--seconds", 5]
    rows = json.loads(
        clamor("sweep", "in.wav", *vary, "--plot", "a.svg", "--format", "json").stdout
    )
    points = {(row["loss"], row["protection"]): row for row in rows}
    assert len(points) == 4
    assert points[0, "none"]["mos_ci"] == 0 < points[0.2, "none"]["mos_ci"]
    assert points[0, "auto"]["mos"] > points[0.2, "auto"]["mos"] > points[0.2, "none"]["mos"]
    assert "protection auto" in (clamor.folder / "a.svg").read_text()


def test_one_command_redraws_the_paper(clamor):
    done = clamor("redraw", "short.wav", "--out", "paper", "--seeds", 2, "--format", "json")
    rows = {(r["mode"], r["interleaved"], r["loss_percent"]): r for r in json.loads(done.stdout)}
    assert len(rows) == 24
    assert rows[7, False, 0]["embsd"] < rows[0, False, 0]["embsd"] < rows[0, False, 40]["embsd"]
    plots = list((clamor.folder / "paper").iterdir())
    assert len(plots) == 4
    assert all(plot.read_bytes().startswith(b"\x89PNG") for plot in plots)


def test_a_sweep_of_a_folder_names_the_best_settings_for_a_link(clamor):
    (clamor.folder / "notes.txt").write_text("no recording")
    vary = ["--vary", "codec=opus,amr-wb", "--vary", "protection=none,opus-fec"]
    vary += ["--vary", "protection=erasure", "--seconds", 7]
    done = clamor("sweep", ".", "--loss", "20%", *vary, "--seeds", 4, "--format", "json")
    rows = json.loads(done.stdout)
    assert len(rows) == 5
    assert rows[0]["network_loss"] == pytest.approx(0.2, abs=0.06)
    assert "Left out 1 combination: the protection opus-fec needs" in done.stderr
    assert "Best mos: --codec opus --protection erasure" in done.stderr
    assert "amr-wb --protection none" not in done.stderr
