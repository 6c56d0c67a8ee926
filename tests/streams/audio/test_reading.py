import gzip
from random import Random

import numpy as np
import pytest
import soundfile
import soxr

from clamor.errors import ClamorError
from clamor.results import Reject
from clamor.streams.audio import KIND
from clamor.streams.audio.trace import read_trace
from clamor.streams.batch import Origin
from clamor.streams.files import Unreadable
from clamor.streams.kind import of_file
from tests.processors.voip.calls import SPEECH, call_frames
from tests.streams.audio.tools import ffmpeg, likeness


def read(path):
    batches = list(KIND.read_file(path))
    frames = [frame for batch in batches for frame in batch.events]
    samples = np.frombuffer(b"".join(frame.pcm for frame in frames), "<i2")
    return samples, frames, [reject for batch in batches for reject in batch.rejects]


@pytest.fixture
def wav(tmp_path):
    soundfile.write(path := tmp_path / "speech.wav", SPEECH, 16_000)
    return path


def test_sound_at_our_rate_passes_bit_for_bit_and_is_no_call(wav):
    samples, frames, rejects = read(wav)
    assert np.array_equal(samples, SPEECH)
    assert [(f.start, f.last, f.call) for f in frames] == [
        (16_000 * n, n == 5, None) for n in range(6)
    ]
    assert not rejects


@pytest.mark.parametrize(
    ("name", "rate", "channels", "subtype"),
    [
        ("a.wav", 8000, 1, "ULAW"),
        ("a.WAV", 44_100, 2, "FLOAT"),
        ("a.wav", 96_000, 6, "PCM_24"),
        ("a.flac", 22_050, 2, None),
        ("a.ogg", 48_000, 2, None),
        ("a.mp3", 44_100, 2, None),
    ],
)
def test_any_rate_and_channel_count_is_read(tmp_path, name, rate, channels, subtype):
    sound = soxr.resample(SPEECH / 32768, 16_000, rate)
    soundfile.write(path := tmp_path / name, np.tile(sound[:, None], channels), rate, subtype)
    path = path.rename(tmp_path / "no-suffix")
    assert of_file(path) is KIND
    samples, frames, rejects = read(path)
    assert (len(samples), rejects) == (pytest.approx(len(SPEECH), abs=2), [])
    assert likeness(samples, SPEECH, reach=1) > 0.97
    assert (frames[0].medium.sample_rate, frames[0].medium.channels) == (rate, channels)


@pytest.mark.parametrize(
    ("name", "options", "form"),
    [
        ("a.m4a", "-ar 44100 -ac 2", "MP4"),
        ("a.wav", "-c:a g722", "G.722 in WAV"),
        ("a.oga", "-c:a flac", "FLAC in Ogg"),
        ("a.wma", "-b:a 64k", "WMA"),
    ],
)
def test_what_libsndfile_lacks_goes_through_ffmpeg(wav, monkeypatch, name, options, form):
    ffmpeg("-i", wav, *options.split(), path := wav.with_name(name))
    assert of_file(path) is KIND
    samples, _, rejects = read(path)
    assert (len(samples), rejects) == (pytest.approx(len(SPEECH), abs=1100), [])
    assert likeness(samples, SPEECH, reach=1100) > 0.97
    monkeypatch.setenv("PATH", "")
    with pytest.raises(Unreadable, match=f"is {form}, .*apt-get install ffmpeg"):
        read(path)


@pytest.mark.parametrize("name", ["a.wv", "a.g722"])
def test_any_other_format_is_refused_with_the_command_that_converts_it(wav, name):
    ffmpeg("-i", wav, path := wav.with_name(name))
    assert of_file(path) is KIND
    with pytest.raises(Unreadable) as refusal:
        read(path)
    words = {"FILE": path, "new.wav": wav}
    ffmpeg(*(words.get(word, word) for word in str(refusal.value).split("ffmpeg")[1].split()))
    assert likeness(read(wav)[0], SPEECH) > 0.97


@pytest.mark.parametrize("name", ["a.oga", "a.mka"])
def test_a_cut_that_ffmpeg_passes_over_is_a_reject(wav, name):
    ffmpeg("-i", wav, "-c:a", "flac", path := wav.with_name(name))
    path.write_bytes(path.read_bytes()[:-3000])
    samples, _, [reject] = read(path)
    assert len(samples) > len(SPEECH) / 3
    assert "cut short" in reject.reason


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp3", "-q:a 4 -write_xing 0"),
        ("a.mp3", "-q:a 4 -write_id3v1 1 -metadata title=Heron"),
        ("a.flac", "-seekable 0"),
        ("a.aac", "-write_id3v2 1"),
        ("a.webm", "-c:a libopus"),
    ],
)
def test_files_of_other_programs_are_read_to_their_end(wav, name, options):
    # A loud start makes an MP3's first frame its largest.
    soundfile.write(
        wav, np.r_[np.random.default_rng(0).uniform(-1, 1, 800), SPEECH / 32768], 16_000
    )
    ffmpeg("-i", wav, *options.split(), path := wav.with_name(name))
    assert of_file(path) is KIND
    samples, _, rejects = read(path)
    assert (len(samples) - len(SPEECH) - 800, rejects) == (pytest.approx(1500, abs=1500), [])


def test_an_mp3_keeps_its_end_before_padding_or_a_change_of_rate(wav):
    ffmpeg("-i", wav, "-ar", "44100", "-write_xing", "0", path := wav.with_suffix(".mp3"))
    ffmpeg("-i", wav, "-write_xing", "0", other := wav.with_name("other.mp3"))
    whole, (sound, _, []) = path.read_bytes(), read(path)
    for rest in (bytes(5000), other.read_bytes()):
        path.write_bytes(whole + rest)
        samples, _, [_] = read(path)
        assert np.array_equal(samples, sound)


def test_a_compressed_file_is_read(wav):
    (path := wav.with_suffix(".wav.gz")).write_bytes(gzip.compress(wav.read_bytes()))
    assert of_file(path) is KIND
    assert np.array_equal(read(path)[0], SPEECH)


@pytest.mark.parametrize("suffix", [".ogg", ".opus", ".mp3"])
def test_a_cut_or_a_join_that_the_decoder_passes_over_is_a_reject(wav, suffix):
    ffmpeg("-i", wav, one := wav.with_suffix(suffix))
    ffmpeg("-i", wav, other := wav.with_name(f"other{suffix}"))
    assert not read(one)[2]
    whole = one.read_bytes()
    for content, cause in ((whole[:-6000], "cut short"), (whole + other.read_bytes(), "joined")):
        one.write_bytes(content)
        samples, _, [reject] = read(one)
        assert len(samples) > len(SPEECH) / 3
        assert cause in reject.reason


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".ogg", ".mp3", ".m4a", ".awb", ".pcap"])
def test_empty_and_corrupt_files_are_refused(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    for content, reason in ((b"", "empty"), (b"no sound at all" * 99, "corrupt")):
        path.write_bytes(content)
        assert of_file(path) is KIND
        with pytest.raises(Unreadable, match=reason):
            read(path)


def test_a_file_of_no_samples_is_refused(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", SPEECH[:0], 16_000)
    with pytest.raises(Unreadable, match="no sound"):
        read(path)


@pytest.mark.parametrize("suffix", [".wav", ".flac"])
def test_a_file_cut_short_gives_what_it_has_and_a_reject(tmp_path, suffix):
    soundfile.write(path := tmp_path / f"a{suffix}", SPEECH, 16_000)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    samples, frames, rejects = read(path)
    assert len(samples) > len(SPEECH) / 3
    assert np.array_equal(samples, SPEECH[: len(samples)])
    assert frames[-1].last
    assert ["cut short" in reject.reason for reject in rejects] == [True]


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".ogg", ".mp3"])
def test_damage_anywhere_is_survived(tmp_path, suffix):
    soundfile.write(path := tmp_path / f"a{suffix}", SPEECH[:8000], 16_000)
    whole, random, outcomes = path.read_bytes(), Random(0), set()
    for _ in range(40):
        at = random.randrange(random.choice([50, len(whole)]))
        path.write_bytes(whole[:at] + random.randbytes(4) + whole[at + 4 :])
        try:
            outcomes.add(len(read(path)[0]) > 0)
        except Unreadable:
            outcomes.add("refused")
    assert outcomes <= {True, "refused"}


def test_reading_resumes_unless_the_file_has_changed(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", np.tile(SPEECH, 25), 16_000)
    first, *_, last = KIND.read_file(path)
    assert next(KIND.read_file(path, first.moves[0].new)).events[0].start == 120 * 16_000
    assert not list(KIND.read_file(path, last.moves[0].new))
    soundfile.write(path, SPEECH, 16_000)
    assert next(KIND.read_file(path, last.moves[0].new)).events[0].start == 0


def decode(*records):
    return KIND.decode(records, lambda n: Origin("topic", str(n)))


def test_frames_and_rejects_survive_the_topic(wav):
    frames = read(wav)[1] + call_frames("call", 0.1, loss=0.1)
    reject = Reject("id", "file", "end", "why", b"")
    batch = decode(b"\n".join(map(KIND.encode, [*frames, reject])))
    assert (batch.events, batch.rejects) == (frames, [reject])


@pytest.mark.parametrize(
    "line",
    [
        b"\xff",
        b"{}",
        b'{"source":"a","start":-1,"pcm":""}',
        b'{"source":"a","start":0,"pcm":"AA=="}',
        b'{"source":"a\\u0000","start":0,"pcm":""}',
        b'{"source":"a","start":0,"pcm":"AAA=","call":{}}',
        b'{"source":"a","start":0,"pcm":"AAA=","last":true,"call":{"loss":0.9}}',
    ],
)
def test_a_bad_line_rejects_only_itself(line):
    good = KIND.encode(call_frames("call", 0.1)[0])
    batch = decode(b"\n".join([good, line, good]))
    assert (len(batch.events), [reject.payload for reject in batch.rejects]) == (2, [line])


@pytest.mark.parametrize(
    "content",
    [
        b"0\r\n1\r\n1\r\n0\r\n",
        b"0110",
        b'\xef\xbb\xbflost\n\n"0"\n1.0\n1\n0\n\n',
        b"# 20 ms packets\n0, 1; 1\t0",
        "0\n1\n1\n0".encode("utf-16"),
    ],
)
def test_a_trace_is_read_however_it_was_saved(tmp_path, content):
    (path := tmp_path / "trace.txt").write_bytes(content)
    assert list(read_trace(path)) == [0, 1, 1, 0]


@pytest.mark.parametrize("content", [b"", b"0\n2\n", b"0\n0.1\n", b"0\nlost\n", b"0,0\n1,1\n2,0\n"])
def test_what_is_no_trace_is_refused(tmp_path, content):
    (path := tmp_path / "trace.txt").write_bytes(content)
    with pytest.raises(ClamorError, match="trace"):
        read_trace(path)


def test_one_pipe_does_not_replace_another(clamor, wav):
    soundfile.write(short := wav.with_name("short.wav"), SPEECH[:8000], 16_000)
    soundfile.write(wav, SPEECH[:4000], 16_000)
    for path in (short, wav, short):
        with path.open("rb") as pipe:
            clamor("run", "-", "--kind", "audio", stdin=pipe)
    assert sorted(row["seconds"] for row in clamor.rows("recordings")) == [0.25, 0.5]


def test_channels_of_opposite_sign_do_not_cancel(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", np.column_stack([SPEECH, -SPEECH]), 16_000)
    assert np.array_equal(read(path)[0], SPEECH)
