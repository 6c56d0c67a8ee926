"""A fitted model of some authors, by either method."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clamor.processors.analysers.authorship.delta import Delta
from clamor.processors.analysers.authorship.manhattan import Manhattan
from clamor.processors.analysers.authorship.verifier import Verifier
from clamor.processors.analysers.classification import (
    classes_of,
)
from clamor.processors.analysers.learning.calibration import (
    Calibration,
    Scores,
    chance_of,
)
from clamor.processors.analysers.results import UNKNOWN
from clamor.processors.analysers.task import (
    Finding,
)
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile

VERIFIERS: dict[str, type[Verifier]] = {"default": Delta, "paper": Manhattan}


class Authors:
    def __init__(self, file: ModelFile, options: Any) -> None:
        self.names = classes_of(file, least=1 if file.method == "paper" else 3)
        self.verifier = VERIFIERS[file.method](file.method, options, len(self.names))
        self.profiles = self.verifier.load(file)
        self._calibration = Calibration.load(file, measures=2)
        self._pair = file.array("pair", np.float64, self.verifier.signal_count + 1)

    def scores(self, texts: Sequence[str]) -> Scores:
        return Scores.joined([self.profiles(self.verifier.prepare([text])) for text in texts])

    def verify(self, likeness: Array) -> tuple[Array, Array]:
        """For each author, whether the text is theirs, and the chance of that at even odds."""
        chances = chance_of(self._pair, self.verifier.signals(likeness))
        return self.verifier.accepts(likeness, chances), chances

    def __call__(self, texts: Sequence[str]) -> list[list[Finding]]:
        scores = self.scores(texts)
        found = self._calibration.findings(scores, self.names)
        accepted, chances = self.verify(scores.logits)
        for n, best in enumerate(scores.logits.argmax(axis=1)):
            if not accepted[n, best]:
                found[n] = Finding(UNKNOWN, 0)
            elif found[n].label != UNKNOWN:
                found[n] = Finding(found[n].label, min(found[n].score, float(chances[n, best])))
        return [[finding] for finding in found]
