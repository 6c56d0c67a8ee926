import json
import os
import pty
import re
import subprocess
import sys

import pytest
import soundfile
from click.testing import CliRunner

from clamor.cli import main
from clamor.errors import ClamorError
from clamor.processors.speech.results import Transcript, Word
from clamor.storage.store import Store
from clamor.streams.examples.manifests import read_clips
from tests.processors.speech.sounds import FIRST, SAID, SAMPLE, SECOND
from tests.streams.audio.tools import ffmpeg

LONG = "it was the best of all the very many long and winding days that any of us had ever known "


def transcript(source, start, text, *confidences):
    sure = iter(confidences)
    words = [
        Word(word=word, start=start + n / 2, end=start + n / 2 + 0.4, confidence=next(sure, 0.99))
        for n, word in enumerate(text.split())
    ]
    fields = {"end": words[-1]["end"], "confidence": 0.8, "recognizer": "", "calibrator": ""}
    return Transcript(source=source, start=start, text=text, words=words, final=True, **fields)


@pytest.fixture
def stored(clamor):
    rows = [
        transcript("my talk", 1.0, "hello <b> world", 0.95, 0.2, 0.7),
        transcript("my talk", 3725.5, 2 * LONG),
        transcript("other", 0.0, "goodbye", None),
    ]
    with Store.open(str(clamor.folder / "clamor.db")) as store, store.writing() as session:
        session.put(rows)
    return lambda *options, **more: clamor("query", "transcripts", *options, **more)


@pytest.mark.parametrize("form", ["srt", "vtt"])
def test_ffmpeg_reads_the_subtitles(stored, tmp_path, form):
    (path := tmp_path / f"talk.{form}").write_text(
        stored("--source", "my talk", "--format", form).stdout
    )
    cues = re.findall(
        r"Dialogue: 0,(.+?),(.+?),.*,,(.*?)\r?\n", ffmpeg("-i", path, "-f", "ass", "-").decode()
    )
    assert cues[0][:2] == ("0:00:01.00", "0:00:02.40")
    assert cues[1][0] == "1:02:05.50"
    lines = [line for *_, text in cues[1:] for line in text.split(r"\N")]
    assert " ".join(lines).split() == 2 * LONG.split()
    assert max(map(len, lines)) <= 42
    assert "hello &lt;b&gt; world" in path.read_text()


def test_subtitles_are_for_one_source(stored):
    done = stored("--format", "srt", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "--source" in done.stderr
    done = stored("--format", "vtt", "--source", "talk", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "No transcript matches" in done.stderr


def test_a_misspelt_recognizer_is_told_the_names(clamor):
    done = clamor("run", SAMPLE, "--recognizer", "wav2vec", check=False)
    assert "Give parakeet, wav2vec2, none" in done.stderr


def test_doubtful_words_can_be_hidden(stored):
    ctm = stored("--format", "ctm", "--min-confidence", 0.5, "--limit", 1).stdout
    assert ctm == "my%20talk 1 1.000 0.400 hello 0.950\nmy%20talk 1 2.000 0.400 world 0.700\n"
    rows = stored("--format", "json", "--min-confidence", 0.9, "--fields", "text", "--limit", 1)
    assert json.loads(rows.stdout) == [{"text": "hello [?] [?]"}]


def test_words_are_coloured_in_a_terminal_and_marked_elsewhere(stored):
    assert "hello <b>? world" in stored().stdout
    ours, theirs = pty.openpty()
    terminal = {"capture_output": False, "stdout": theirs, "env": {"TERM": "xterm", "NO_COLOR": ""}}
    stored("--limit", 1, **terminal)
    assert "hello \x1b[4;31m<b>\x1b[0m \x1b[33mworld" in os.read(ours, 4096).decode()
    os.close(ours), os.close(theirs)


def test_the_light_install_gives_phonemes_and_says_how_to_get_words(clamor):
    neural = ["torch", "transformers", "onnx", "onnxruntime", "pocketsphinx", "huggingface_hub"]
    code = f"import sys, clamor.cli; sys.modules.update(dict.fromkeys({neural})); clamor.cli.main()"
    env = {name: value for name, value in os.environ.items() if name != "CLAMOR_RECOGNIZER"}
    command = [sys.executable, "-c", code, "run", SAMPLE]
    done = subprocess.run(command, cwd=clamor.folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0 and "pip install '.[neural]'" in done.stderr
    rows = clamor.rows("phonemes", "--source", SAMPLE, "-w", "confidence>0.6")
    assert re.search("F AO .*N .*UW .*M AA R", " ".join(row["phoneme"] for row in rows))


def test_a_call_is_transcribed_as_it_was_heard(clamor):
    soundfile.write(clamor.folder / "in.wav", SECOND, 16_000)
    (clamor.folder / "trace.txt").write_text("0" * 100 + "1" * 200)
    options = ["--trace", "trace.txt", "--recognizer", "wav2vec2", "--format", "json"]
    call = json.loads(clamor("call", "in.wav", "--transcribe", *options).stdout)
    (row,) = clamor.rows("transcripts", "--source", call["call_id"])
    assert row["text"].startswith("please call me") and "morrow" not in row["text"]


@pytest.fixture
def corpus(tmp_path):
    """One text is wrong, so that there are words of both kinds."""
    texts = [*SAID, "this choice was paid by a commuter", SAID[1]]
    lines = []
    for n, (sound, text) in enumerate(zip(2 * [FIRST, SECOND], texts, strict=True)):
        soundfile.write(tmp_path / f"{n}.wav", sound, 16_000)
        lines.append(json.dumps({"audio": f"{n}.wav", "text": text.upper()}))
    (tmp_path / "manifest.jsonl").write_text("\n".join(lines))
    return tmp_path


def test_a_calibrator_is_trained_and_brings_its_recognizer(clamor, corpus, monkeypatch):
    out = clamor.folder / "own.npz"
    train = ["train", "confidence", str(corpus), "--recognizer=wav2vec2", f"--out={out}"]
    assert "Give more speech" in CliRunner().invoke(main, train).output
    assert not out.exists()
    monkeypatch.setattr("clamor.processors.speech.words.training.LEAST", 1)
    assert CliRunner().invoke(main, train).exit_code == 0
    options = ["--model", "own.npz", "--format", "json"]
    done = clamor("evaluate", "confidence", corpus, *options, env={"CLAMOR_RECOGNIZER": ""})
    (report,) = json.loads(done.stdout)
    assert (report["words"], report["wrong"]) == (30, 3)
    assert report["methods"]["clamor"]["auroc"] > 0.8


def test_the_papers_model_is_trained_and_plotted(clamor, corpus):
    clamor("train", "confidence", corpus, "--level", "phonemes", "--out", "own.npz")
    options = ["--model", "own.npz", "--plot", "odds.svg", "--format", "json"]
    (report,) = json.loads(
        clamor("evaluate", "confidence", corpus, "--level", "phonemes", *options).stdout
    )
    assert report["frame_accuracy"] > 0.7
    assert "Odds threshold" in (clamor.folder / "odds.svg").read_text()


def test_a_manifest_may_be_a_spreadsheet_and_its_faults_are_named(corpus):
    (path := corpus / "list.csv").write_text(
        "\ufeffMy clips\nFile;Sentence;Split\n0.wav;Hi, you!;Dev\n"
    )
    (clip,) = read_clips([path])
    assert (clip.words, clip.split, len(clip.load())) == (["hi", "you"], "calibrate", len(FIRST))
    path.write_text("audio,text\n0.wav,hi\ngone.wav,there\n")
    with pytest.raises(ClamorError, match=r"line 3: there is no file .*gone\.wav"):
        read_clips([path])
