"""What each task makes of a model file's arrays: it refuses them, or gives scores from 0 to 1.

An input is a model's name, a space, and edits of five bytes each. To see a kernel leave an array,
set NUMBA_BOUNDSCHECK=1, and NUMBA_CACHE_DIR to a folder of its own.
"""

import struct
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from clamor.errors import ClamorError
from clamor.processors import modelfile
from clamor.processors.analysers.catalogue import TASKS, task_named
from clamor.processors.bots.detector import Detector
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile
from clamor.processors.speech.phonemes import Phonetician
from clamor.processors.speech.plan import shipped
from clamor.processors.speech.words.calibrator import Calibrator
from clamor.processors.speech.words.evidence import WIDTH
from clamor.processors.summaries.analysis import Analysis
from clamor.processors.summaries.auto import Auto
from clamor.processors.summaries.budget import ANY, Budget

examples: Any = import_module("tests.analysers")
timelines: Any = import_module("tests.processors.bots.timelines")

MODELS: dict[str, Callable[[], ModelFile]] = {
    **{name: partial(examples.default_file, name) for name in TASKS},
    "authorship-paper": partial(examples.train, "authorship", method="paper"),
    "intents-svm": partial(examples.train, "intents", method="svm"),
    "bots": partial(modelfile.choose, (), "bots"),
    "bots-paper": partial(modelfile.choose, ["paper"], "bots"),
    "summaries": partial(modelfile.choose, (), "summaries"),
    "phonemes": partial(shipped, "phonemes"),
    "confidence": partial(shipped, "words-wav2vec2"),
}
VALUES = (0, 1, -1, 2, 9, 255, 1e-44, 1e-30, 6e4, 1e11, -1e11, 2**31, 3e38, -3e38, np.nan)
EDIT = struct.Struct("<BBBH")
"""Which array, how it is changed, to what value, and where."""


def _with(array: Array, where: Any, value: float) -> Array:
    changed = array.copy()
    changed.flat[where] = np.array(value).astype(array.dtype)
    return changed


CHANGES: Sequence[Callable[[Array, float, int], Array]] = (
    lambda array, value, at: _with(array, at % array.size, value),
    lambda array, value, at: _with(array, slice(None), value),
    lambda array, value, at: np.delete(array, -1, at % array.ndim),
    lambda array, value, at: np.repeat(array, 2, at % array.ndim),
    lambda array, value, at: np.frombuffer([b"[]", b'["a"]', b"{}"][at % 3], np.uint8),
    lambda array, value, at: array.astype("?BHIqefd"[at % 8]),
    lambda array, value, at: array.T,
)


def seeds() -> list[bytes]:
    return [name.encode() + b" " + EDIT.pack(n, 0, 1, 0) for n, name in enumerate(MODELS)]


def check(data: bytes) -> None:
    name, _, edits = data.partition(b" ")
    if name.decode(errors="replace") not in MODELS:
        return
    file = model(name.decode())
    arrays, keys = dict(file.arrays), sorted(file.arrays)
    with np.errstate(all="ignore"):
        for which, how, value, at in EDIT.iter_unpack(edits[: len(edits) // EDIT.size * EDIT.size]):
            key = keys[which % len(keys)]
            if arrays[key].ndim and 0 < arrays[key].size < 2**22:
                change = CHANGES[how % len(CHANGES)]
                arrays[key] = change(arrays[key], VALUES[value % len(VALUES)], at)
        try:
            found = scores(replace(file, arrays=arrays))
        except ClamorError:
            return
    assert all(0 <= score <= 1.0001 for score in found), found


@cache
def model(name: str) -> ModelFile:
    return MODELS[name]()


def scores(file: ModelFile) -> Iterable[float]:
    sound, essay = examples.utterance("aa"), examples.essays(1)[0].text
    if file.task == "bots":
        posts = timelines.timeline(timelines.bot_texts(30))
        return [a.score or 0 for a in Detector(file).process({("x", "a"): posts}, {})]
    if file.task == "summaries":
        assert Auto(file)(Analysis(essay, None, "en"), Budget(2, ANY))
        return []
    if file.task == "phonemes":
        return Phonetician(file)(np.frombuffer(sound, "<i2")).confidence
    if file.task == "confidence":
        return Calibrator(file)(np.eye(WIDTH))
    texts = [essay, examples.authored(1)[0].text, "كتب الولد درسا", "漢 a", ""]
    inputs: Sequence[Any] = [sound, b""] if file.task == "spoken-language" else texts
    return [f.score for findings in task_named(file.task).load(file)(inputs) for f in findings]
