"""Arguments: where a text's components are, and whether each is a claim or a premise."""

import logging
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from msgspec import Meta

from clamor.errors import ClamorError
from clamor.processors.analysers.arguments.default import Markers
from clamor.processors.analysers.arguments.miner import Miner
from clamor.processors.analysers.arguments.tokens import LONGEST, Passage, Tokens, spans_of
from clamor.processors.analysers.classification import (
    checked_classes,
    classes_of,
    numbered,
    true_labels,
)
from clamor.processors.analysers.examples import Essay, Tagged
from clamor.processors.analysers.learning import metrics
from clamor.processors.analysers.learning.calibration import Calibration, Scores
from clamor.processors.analysers.learning.chain import softmax
from clamor.processors.analysers.learning.splits import held_out, lots, picked
from clamor.processors.analysers.learning.vocabulary import Vocabulary, hashed
from clamor.processors.analysers.results import UNKNOWN
from clamor.processors.analysers.task import (
    Arrays,
    Finding,
    Options,
    Report,
    Task,
    packed,
)
from clamor.processors.extras import require_neural
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile

log = logging.getLogger(__name__)

_LEAST_TEXTS, _LEAST_WORDS = 5, 3


class PaperOptions(Options, frozen=True):
    size: Annotated[int, Meta(ge=1, le=2048)] = 100
    embedding: Annotated[int, Meta(ge=1, le=2048)] = 50
    vectors: str = ""
    """A file of word vectors to start from, in GloVe's text format."""
    simple: bool = False
    """The paper's Simple ACC: a component's own words are hidden from the classifier."""
    single: bool = True
    """A role that each training text has exactly once is given once. Not in the paper."""
    epochs: Annotated[int, Meta(ge=1)] = 40
    sentences: Annotated[int, Meta(ge=1)] = 10_000
    """Tagged sentences in an epoch."""


class Seen(NamedTuple):
    roles: list[tuple[str, Finding]]
    """Of the true components."""
    tags: list[tuple[str, str]]
    found: int
    matched: int


class Model:
    def __init__(self, file: ModelFile, options: Any) -> None:
        self.roles = classes_of(file)
        self.miner = _miner(file.method)(file, options, len(self.roles))
        self._single = file.array("single", np.bool_, len(self.roles))
        self._words = Vocabulary(file.array("seen", np.uint32, None))

    def scores(self, passages: Sequence[Passage]) -> Scores:
        logits = [_competing(each, self._single) for each in self.miner.logits(passages)]
        known = [(self._words(_content(p.words)) >= 0) for p in passages]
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


class Arguments(Task):
    name = "arguments"
    methods: ClassVar = {"default": Options, "paper": PaperOptions}

    def fit(self, examples: Sequence[Essay | Tagged], method: str, options: Any) -> Arrays:
        tagged = [example for example in examples if isinstance(example, Tagged)]
        essays = _essays(examples, _LEAST_TEXTS)
        if tagged and method == "default":
            log.warning("Tagged sentences are for --method paper. The default does without.")
        roles = checked_classes([c.role for essay in essays for c in essay.components])
        passages, miner = [p for e in essays if (p := _passage(e, roles)).spans], _miner(method)
        counts = np.array([np.bincount(p.roles, minlength=len(roles)) for p in passages])
        single = ((counts == 1).mean(axis=0) >= 0.9) & (counts.sum(axis=1).mean() > 2)
        single &= getattr(options, "single", True)

        def fitted(some: Sequence[Passage]) -> Arrays:
            seen = np.unique(np.concatenate([_content(passage.words) for passage in some]))
            about = {"classes": packed(roles), "single": single, "seen": seen}
            return miner.fit(some, tagged, options, len(roles)) | about

        scores, truth = [], []
        for held in held_out([""] * len(passages), [str(p.words) for p in passages], miner.slow):
            arrays = fitted(picked(passages, ~held))
            scores.append(Model(ModelFile(method, arrays), options).scores(picked(passages, held)))
            truth += [role for passage in picked(passages, held) for role in passage.roles]
        calibration = Calibration.fit(Scores.joined(scores), np.array(truth))
        return (arrays if miner.slow else fitted(passages)) | calibration.arrays()

    def load(self, file: ModelFile) -> Calibrated:
        return Calibrated(file, self.options_of(file))

    def observe(self, model: Calibrated, examples: Sequence[Essay | Tagged]) -> list[Seen]:
        seen = []
        for essay in _essays(examples, 1):
            tokens = Tokens.of(essay.text)
            runs = tokens.covering(essay.components)
            passage = Passage(tokens.words, [run[:2] for run in runs])
            truths = true_labels([run.role for run in runs], model.roles)
            roles = list(zip(truths, model.classify([passage])[0], strict=True))
            pairs = zip(passage.tags(), model.miner.tags([passage.words])[0], strict=True)
            true = set(zip(map(tokens.characters, passage.spans), truths, strict=True))
            found = {(f.span, f.label) for f in model([essay.text])[0] if f.span}
            tags = [(str(a), str(b)) for a, b in pairs]
            seen.append(Seen(roles, tags, len(found), len(true & found)))
        return seen

    def measure(self, observed: list[Seen]) -> Report:
        roles = [pair for seen in observed for pair in seen.roles]
        matched, found = sum(s.matched for s in observed), sum(s.found for s in observed)
        return metrics.judge(roles) | {
            "boundary_macro_f1": metrics.macro_f1([pair for s in observed for pair in s.tags]),
            "end_to_end_f1": metrics.share(2 * matched, found + len(roles)),
        }

    def stratum(self, example: Essay | Tagged) -> str | None:
        return "" if isinstance(example, Essay) else None


def _miner(method: str) -> type[Miner]:
    if method == "default":
        return Markers
    require_neural("The paper's method for arguments")
    from clamor.processors.analysers.arguments.training import MultiTask

    return MultiTask


def _essays(examples: Sequence[Essay | Tagged], least: int) -> list[Essay]:
    essays = [example for example in examples if isinstance(example, Essay)]
    if (count := sum(bool(essay.components) for essay in essays)) < least:
        raise ClamorError(
            f"Too few examples: {count} texts have components with roles, and it takes {least}."
        )
    return essays


def _passage(essay: Essay, roles: list[str]) -> Passage:
    tokens = Tokens.of(essay.text)
    runs = [run for run in tokens.covering(essay.components) if run.role != UNKNOWN]
    numbers = numbered([run.role for run in runs], roles).tolist()
    return Passage(tokens.words, [run[:2] for run in runs], numbers)


def _content(words: list[str]) -> Array:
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
