"""The default model: a network on style, repetition and wording, nudged by the posts' rhythm.

No score reaches the threshold for `bot` unless the guard agrees.
"""

from math import log

import numpy as np

from clamor.processors.bots.columns import Columns, abridge
from clamor.processors.bots.features import FEATURES, features
from clamor.processors.bots.guard import Guard
from clamor.processors.bots.method import Judgement, rounded, sigmoid
from clamor.processors.bots.network import Network
from clamor.processors.bots.reasons import explain
from clamor.processors.bots.rhythm import RHYTHMS, rhythm
from clamor.processors.bots.style import RECORD, style_records
from clamor.processors.bots.window import Windows
from clamor.processors.bots.wording import BITS, wording
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile

METHOD = "default"
MINIMUM = 10
_VERDICTS = np.array(["human", "unsure", "bot"], object)
BOT = 0.8
"""The lowest score with that verdict."""
_BOT_ODDS = log((BOT - 0.001) / (1.001 - BOT))
_NUDGE = 2.0


class Default:
    record, minimum, prefer_text = RECORD, MINIMUM, True

    def __init__(self, file: ModelFile) -> None:
        self.wording = file.array("wording", np.int8, 1 << BITS)
        self.wording_scale = file.array("wording_scale", np.float64, 1).item()
        self.network = Network.read(file, "network", FEATURES)
        self.guard = Guard(file)
        self.rhythm = file.array("rhythm", np.float64, 2, RHYTHMS)
        self.human = file.array("human", np.float64, 1).item()

    def records(self, columns: Columns) -> Array:
        columns = abridge(columns)
        records = style_records(columns)
        records["wording"] = wording(columns, self.wording, self.wording_scale)
        return records

    def judge(self, windows: Windows, chosen: Array) -> Judgement:
        rows, marks = features(windows, chosen)
        shift = nudge(rhythm(windows, chosen, marks), self.rhythm)
        logits = self.network(rows) + shift
        high = np.flatnonzero(logits > 0)
        logits[high] = guarded(logits[high], self.guard.margins(rows[high], shift[high]))
        scores = rounded(sigmoid(logits))
        sides = (scores >= BOT).astype(np.int64) - (scores <= self.human)
        verdicts = _VERDICTS[sides + 1].tolist()
        return Judgement(scores.tolist(), verdicts, *explain(windows, chosen, marks, sides))


def guarded(logits: Array, margins: Array) -> Array:
    """Where the guard falls short, keep the score under `BOT` but on its side of one half."""
    ceiling = _BOT_ODDS * np.exp(np.minimum(margins, 0) / 8)
    return np.where(margins < 0, np.minimum(logits, ceiling), logits)


def nudge(rhythms: Array, fitted: Array) -> Array:
    """What rhythm adds to the log odds: nothing for a usual one, or for posts without times."""
    usual, weights = fitted
    return np.asarray(np.nansum((rhythms - usual) * weights, axis=1).clip(-_NUDGE, _NUDGE))
