"""The features, each with real input of any size and the words that each interface needs for it."""

import gzip
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import soundfile

from benchmarks.posts import streams
from benchmarks.usage import measure
from benchmarks.voip.speech import minutes
from clamor.events import SAMPLE_RATE

SIZES = ("small", "usual", "large")
CLAMOR = (sys.executable, "-m", "clamor")
_LONGEST_UPLOADED_CALL = 120


@dataclass
class Job:
    """An interface that lacks the feature has None."""

    python: str
    cli: list[str]
    kafka: list[str] | None
    """The command that produces. A worker follows it."""
    http: list[tuple[str, Path | None]] | None
    """Requests: a path, and any file to post."""
    table: str | None
    """Which must then have rows."""
    settings: dict[str, str] = field(default_factory=dict)
    database: Path | None = None
    """To start from, if not from nothing."""


class Feature(NamedTuple):
    unit: str
    sizes: tuple[int, int, int]
    job: Callable[[Path, Path, int], Job]
    """Makes the input, from the data sets, in a folder, of a size."""


def processing(path: Path, kind: str, table: str, **settings: str) -> Job:
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return Job(
        python=f"from clamor.api import run; run({str(path)!r})",
        cli=["run", str(path)],
        kafka=["send", str(path)],
        http=[(f"/api/{kind}?name={file.name}", file) for file in files],
        table=table,
        settings=settings,
    )


def bots(data: Path, folder: Path, size: int) -> Job:
    return processing(_posts(data, folder, size), "posts", "accounts")


def call(data: Path, folder: Path, seconds: int) -> Job:
    path = _speech(data, folder, seconds)
    command = ["call", str(path), "--loss", "0.1"]
    python = (
        "import soundfile; from clamor.events import CallSetup\n"
        "from clamor.processors.voip.simulation import simulate\n"
        f"simulate(soundfile.read({str(path)!r}, dtype='int16')[0], CallSetup(loss=0.1))"
    )
    http: list[tuple[str, Path | None]] = [("/calls?loss=0.1", path)]
    fits = seconds <= _LONGEST_UPLOADED_CALL
    return Job(python, command, command, http if fits else None, "calls")


def speech(recognizer: str, table: str, data: Path, folder: Path, seconds: int) -> Job:
    return processing(_speech(data, folder, seconds), "audio", table, recognizer=recognizer)


def summaries(data: Path, folder: Path, size: int) -> Job:
    path = _lines(folder / "stories.jsonl", stories(data, size))
    return processing(path, "documents", "summaries")


def summaries_of_files(data: Path, folder: Path, size: int) -> Job:
    for story in stories(data, size):
        (folder / f"{story['id']}.txt").write_text(story["text"])
    return processing(folder, "documents", "summaries")


def topics(data: Path, folder: Path, size: int) -> Job:
    if not (model := folder.parent / "topics.npz").exists():
        measure([*CLAMOR, "train", "topics", data / "text/bbc-news", "--out", model])
    path = _lines(folder / "stories.jsonl", stories(data, size))
    return processing(path, "documents", "labels", model=str(model))


def export(data: Path, folder: Path, size: int) -> Job:
    python = "from clamor.api import connect; connect().query('posts').export('posts.csv')"
    cli = ["query", "posts", "--format", "csv"]
    stored = _stored(data, folder, size)
    return Job(python, cli, None, [("/api/posts.csv", None)], None, database=stored)


def search(data: Path, folder: Path, size: int) -> Job:
    """The first search of a database builds its index."""
    python = "from clamor.api import connect; assert connect().search('good morning')"
    cli, http = ["search", "good", "morning"], "/api/search?q=good+morning"
    return Job(python, cli, None, [(http, None)], None, database=_stored(data, folder, size))


def stories(data: Path, count: int) -> list[dict[str, str]]:
    found: list[dict[str, str]] = []
    for name in ("cnn/train", "cnndm/train", "cnndm/test"):
        with gzip.open(data / f"documents/{name}.jsonl.gz") as lines:
            found += map(msgspec.json.decode, islice(lines, count - len(found)))
    return [{"id": str(n), "text": story["text"]} for n, story in enumerate(found)]


def _posts(data: Path, folder: Path, size: int) -> Path:
    samples = streams.live(streams.timelines(data / "posts/pan19-en", size))
    with gzip.open(path := folder / "posts.jsonl.gz", "wb", compresslevel=1) as file:
        file.writelines(sample.record + b"\n" for sample in samples)
    return path


def _stored(data: Path, folder: Path, size: int) -> Path:
    measure([*CLAMOR, "run", _posts(data, folder, size)], cwd=folder)
    return folder / "clamor.db"


def _speech(data: Path, folder: Path, seconds: int) -> Path:
    sound = np.concatenate(minutes(data, -(-seconds // 60), "librispeech-clean"))
    soundfile.write(path := folder / "speech.wav", sound[: seconds * SAMPLE_RATE], SAMPLE_RATE)
    return path


def _lines(path: Path, records: Iterable[Any]) -> Path:
    path.write_bytes(msgspec.json.Encoder().encode_lines(records))
    return path


_POSTS = (1000, 40_000, 400_000)
FEATURES = {
    "bots": Feature("posts", _POSTS, bots),
    "call": Feature("seconds", (10, 120, 1200), call),
    "phonemes": Feature("seconds", (10, 180, 1800), partial(speech, "none", "phonemes")),
    "transcripts": Feature("seconds", (10, 60, 600), partial(speech, "parakeet", "transcripts")),
    "summaries": Feature("stories", (1, 900, 9000), summaries),
    "folder": Feature("files", (1, 300, 3000), summaries_of_files),
    "topics": Feature("stories", (1, 900, 9000), topics),
    "export": Feature("posts", _POSTS, export),
    "search": Feature("posts", _POSTS, search),
}
