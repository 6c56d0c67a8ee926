"""Synthetic stand-ins for the files that the docs' examples name."""

import csv
import json
import lzma
import shutil
from importlib.resources import files

import msgspec
import soundfile

from tests import analysers
from tests.documents import FERRIES, SAMPLES, WATER, book, jsonl, pdf
from tests.processors.bots.timelines import labelled
from tests.processors.speech.sounds import FIRST, SAID, SECOND
from tests.streams.audio.test_capture import amr_packets, write
from tests.streams.audio.tools import ffmpeg

ACCOUNTS = labelled(9)
"""Their ids are 1000 to 1008 (bots) and 2000 to 2008."""


def timelines():
    return msgspec.json.Encoder().encode_lines(p for a in ACCOUNTS for p in a.posts)


def posts(path):
    content = (files("clamor") / "samples/synthetic-posts.jsonl").read_bytes() + timelines()
    path.write_bytes(lzma.compress(content) if path.suffix == ".xz" else content)


def labelled_accounts(path):
    path.mkdir()
    (path / "posts.jsonl").write_bytes(timelines())
    rows = [
        (a.posts[0].account_id, "bot" if a.is_bot else "human", "train" if n < 12 else "test")
        for n, a in enumerate(ACCOUNTS)
    ]
    table(path / "labels.csv", ("account_id", "label", "split"), rows)


def table(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def topics(path):
    examples = analysers.themed(seed=len(path.name))
    table(path, ("text", "label"), [(each.text, each.label) for each in examples])


def speech(path):
    soundfile.write(wav := path.with_suffix(".wav"), FIRST, 16_000)
    if path != wav:
        ffmpeg("-i", wav, path)


def capture(path):
    write(path, amr_packets(ssrc=0xF7050FB8)[0])


def clips(path):
    path.mkdir()
    for n, sound in enumerate(2 * [FIRST, SECOND]):
        soundfile.write(path / f"{n}.wav", sound, 16_000)
    lines = ({"audio": f"{n}.wav", "text": text} for n, text in enumerate(2 * SAID))
    (path / "manifest.jsonl").write_text(jsonl(*lines))


def paper(path):
    path.write_bytes(pdf(FERRIES["text"].split(". ")))


def reports(path):
    path.mkdir()
    paper(path / "ferries.pdf")
    (path / "water.txt").write_text(WATER["text"])


def summarized(path):
    path.mkdir()
    texts = [book(110, seed) for seed in range(60)]
    examples = [{"text": text, "summaries": [text.split(". ")[2]]} for text in texts]
    (path / "train.jsonl").write_text(jsonl(*examples[:50]))
    (path / "test.jsonl").write_text(jsonl(*examples[50:]))


def folder_of(make, name):
    def fill(path):
        path.mkdir()
        make(path / name)

    return fill


def archive(path):
    tweet = {"id_str": "9", "full_text": "A heron!", "user": {"id_str": "7"}}
    path.write_text("window.YTD.tweets.part0 = " + json.dumps([{"tweet": tweet}]))


MAKERS = {
    "posts.jsonl": posts,
    "posts.jsonl.xz": posts,
    "tweets.jsonl": posts,
    "tweets.js": archive,
    "exports/": folder_of(posts, "march.jsonl"),
    "labelled/": labelled_accounts,
    "speech.wav": speech,
    "talk.wav": speech,
    "interview.m4a": speech,
    "recordings/": folder_of(speech, "talk.wav"),
    "capture.pcap": capture,
    "clips/": clips,
    "paper.pdf": paper,
    "report.pdf": paper,
    "reports/": reports,
    "articles/": reports,
    "inbox/": reports,
    "news.jsonl": lambda path: path.write_text(jsonl(*SAMPLES)),
    "contracts/": summarized,
    "minutes/": summarized,
    "news.csv": topics,
    "held-out.csv": topics,
    "intents.npz": lambda path: analysers.default_file("intents").save(path),
    "report.sql": lambda path: path.write_text("SELECT count(*) FROM posts"),
}


def provide(folder, script, demo):
    """Make each file that the script names. `clamor.db` starts as a copy of the demo's."""
    for name, make in MAKERS.items():
        if name in script:
            make(folder / name)
    for name in ("clamor.db", "demo.db"):
        shutil.copy(demo, folder / name)
