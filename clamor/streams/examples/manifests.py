"""Reads lists of clips with their transcripts, for training and evaluation."""

from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path

from clamor.errors import ClamorError
from clamor.processors.speech.clips import Clip, words_of
from clamor.streams.audio.speech import load_speech
from clamor.streams.documents.forms import RECORD_SUFFIXES
from clamor.streams.examples.records import AUDIO, SPEAKER, Record, read_records
from clamor.streams.files.paths import suffix_of

_TEXT = ("text", "sentence", "transcript", "transcription")


def read_clips(paths: Sequence[Path]) -> list[Clip]:
    """From manifests, or folders that hold one. A clip's split is "" if none is given."""
    manifests = sorted({_manifest(path).resolve() for path in paths})
    clips = [clip for manifest in manifests for clip in _clips(manifest)]
    return sorted(clips, key=attrgetter("corpus"))


def _manifest(path: Path) -> Path:
    if not path.is_dir():
        return path
    for file in sorted(path.iterdir()):
        if file.name.lower().startswith("manifest.") and suffix_of(file) in RECORD_SUFFIXES:
            return file
    raise ClamorError(f"{path} has no manifest.jsonl or manifest.csv, with `audio` and `text`.")


def _clips(manifest: Path) -> list[Clip]:
    clips = list(map(_clip, read_records(manifest, "all", (AUDIO, _TEXT))))
    if not any(clip.words for clip in clips):
        raise ClamorError(f"{manifest} has no clips with a `text`.")
    return clips


def _clip(record: Record) -> Clip:
    path, corpus = record.file(AUDIO), record.path.parent.name
    name = record.text(AUDIO).replace("\\", "/")
    split = record.text(("split",), required=False) and record.split()
    return Clip(
        name=f"{corpus}/{name}",
        corpus=corpus,
        speaker=record.text(SPEAKER, required=False) or name,
        split="calibrate" if split == "dev" else split,
        words=words_of(record.text(_TEXT, required=not record.has(_TEXT))),
        load=partial(load_speech, path),
    )
