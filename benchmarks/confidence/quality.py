"""Confidence in each condition apart, since pooling them flatters every method."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from clamor.processors.speech.clips import Clip, spread
from clamor.processors.speech.listener import Listener
from clamor.processors.speech.phonemes import Phonetician
from clamor.processors.speech.phonemes import evaluation as phoneme_scores
from clamor.processors.speech.plan import shipped
from clamor.processors.speech.results import Transcript
from clamor.processors.speech.utterances import Cutter
from clamor.processors.speech.words import evaluation as word_scores
from clamor.streams.audio.speech import load_speech
from clamor.streams.examples.manifests import read_clips

Corpora = Mapping[str, Sequence[Clip]]

_FOLDERS = {"clean": "librispeech-clean", "harder": "librispeech-other", "accented": "accented"}
_SURE = 0.9


def corpora(speech: Path, most: int) -> Corpora:
    return {
        name: spread([clip for clip in read_clips([speech / folder]) if clip.split == "test"], most)
        for name, folder in _FOLDERS.items()
    }


def _conditions(corpora: Corpora) -> dict[str, tuple[Sequence[Clip], str]]:
    plain = {name: (clips, "plain") for name, clips in corpora.items()}
    return plain | {name: (corpora["clean"], name) for name in ("noise", "call")}


def words(listener: Listener, corpora: Corpora) -> dict[str, Any]:
    parts = {name: word_scores.score(listener, *how) for name, how in _conditions(corpora).items()}
    parts["pooled"] = [clip for part in parts.values() for clip in part]
    reports = {name: word_scores.report(part) for name, part in parts.items()}
    for report in reports.values():
        theirs, ours = (report["methods"][name]["auroc"] for name in ("entropy", "clamor"))
        report["ratio"] = round((1 - theirs) / (1 - ours), 2) if ours and ours < 1 else None
    return reports | {"ratio": reports["pooled"]["ratio"]}


def phonemes(corpora: Corpora) -> dict[str, Any]:
    model = Phonetician(shipped("phonemes"))
    parts = {name: phoneme_scores.score(model, *how) for name, how in _conditions(corpora).items()}
    parts["pooled"] = phoneme_scores.joined(list(parts.values()))
    return {name: phoneme_scores.report(part) for name, part in parts.items()}


def languages(listener: Listener, folder: Path) -> dict[str, Any]:
    """How sure the words are that an English model makes of each language."""
    cutter, found = Cutter(), defaultdict[str, list[Any]](list)
    for row in map(json.loads, (folder / "manifest.jsonl").read_text().splitlines()):
        for utterance in cutter.whole(load_speech(folder / row["audio"])):
            for result in listener.results("", utterance):
                if isinstance(result, Transcript):
                    found[row["language"]] += [word["confidence"] for word in result.words]
    found["all but en"] = [each for name in found if name != "en" for each in found[name]]
    return {
        name: {
            "words": len(sure),
            "mean_confidence": round(float(np.mean(sure)), 3),
            "share_sure": round(float(np.mean(np.array(sure) >= _SURE)), 3),
        }
        for name, sure in found.items()
    }
