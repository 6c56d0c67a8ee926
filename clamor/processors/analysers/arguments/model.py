"""A fitted model of arguments, by either method."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clamor.processors.analysers.arguments.default import Markers
from clamor.processors.analysers.arguments.miner import Miner
from clamor.processors.analysers.arguments.tokens import LONGEST, Passage, Tokens, spans_of
from clamor.processors.analysers.classification import (
    classes_of,
)
from clamor.processors.analysers.learning.calibration import Calibration, Scores
from clamor.processors.analysers.learning.splits import lots
from clamor.processors.analysers.learning.vocabulary import Vocabulary, hashed
from clamor.processors.analysers.results import UNKNOWN
from clamor.processors.analysers.task import (
    Finding,
)
from clamor.processors.extras import require_neural
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile
from clamor.processors.probabilities import softmax

_LEAST_WORDS = 3


class Model:
    def __init__(self, file: ModelFile, options: Any) -> None:
        self.roles = classes_of(file)
        self.miner = miner_of(file.method)(file, options, len(self.roles))
        self._single = file.array("single", np.bool_, len(self.roles))
        self._words = Vocabulary(file.array("seen", np.uint32, None))

    def scores(self, passages: Sequence[Passage]) -> Scores:
        logits = [_competing(each, self._single) for each in self.miner.logits(passages)]
        known = [(self._words(content_words(p.words)) >= 0) for p in passages]
        shares = np.array([each.mean() if len(each) >= _LEAST_WORDS else 0 for each in known])
        return Scores(np.concatenate(logits), shares.repeat(list(map(len, logits)))[:, None])


class Calibrated(Model):
    def __init__(self, file: ModelFile, options: Any) -> None:
        super().__init__(file, options)
        self._calibration = Calibration.load(file)

    def classify(self, passages: Sequence[Passage]) -> list[list[Finding]]:
        some = [passage for passage in passages if passage.spans]
        found = iter(self._calibration.findings(self.scores(some), self.roles) if some else ())
        return [[next(found) for _ in passage.spans] for passage in passages]

    def __call__(self, texts: Sequence[str]) -> list[list[Finding]]:
        sizes = [min(len(text), LONGEST) for text in texts]
        return [found for lot in lots(sizes, LONGEST) for found in self._find(texts[lot])]

    def _find(self, texts: Sequence[str]) -> list[list[Finding]]:
        tokens = list(map(Tokens.of, texts))
        tags = self.miner.tags([each.words for each in tokens])
        passages = [Passage(t.words, spans_of(each)) for t, each in zip(tokens, tags, strict=True)]
        return [
            [
                Finding(finding.label, finding.score, text.characters(span))
                for finding, span in zip(findings, passage.spans, strict=True)
                if finding.label != UNKNOWN
            ]
            or [Finding(UNKNOWN, 0)]
            for text, passage, findings in zip(
                tokens, passages, self.classify(passages), strict=True
            )
        ]


def miner_of(method: str) -> type[Miner]:
    if method == "default":
        return Markers
    require_neural("The paper's method for arguments")
    from clamor.processors.analysers.arguments.training import MultiTask

    return MultiTask


def content_words(words: list[str]) -> Array:
    return hashed(word.lower() for word in words if word[0].isalpha())


def _competing(logits: Array, single: Array) -> Array:
    """For a role that a text has once, a component's chance is its share of the text's odds.

    A lone component would win whatever it said, so it is judged by itself.
    """
    if not single.any() or single.all() or len(logits) < 2:
        return logits
    others = np.logaddexp.reduce(logits[:, ~single].astype(np.float64), axis=1, keepdims=True)
    shares = softmax((logits[:, single] - others).T).T.clip(1e-6, 0.99)
    adjusted = logits - others
    adjusted[:, single] = np.log(shares / (1 - shares))
    return np.asarray(adjusted)
