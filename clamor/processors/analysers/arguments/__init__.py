"""Arguments: where a text's components are, and whether each is a claim or a premise."""

import logging
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from msgspec import Meta

from clamor.errors import ClamorError
from clamor.processors.analysers.arguments.default import Markers as Markers
from clamor.processors.analysers.arguments.miner import Miner as Miner
from clamor.processors.analysers.arguments.model import Calibrated, Model, content_words, miner_of
from clamor.processors.analysers.arguments.tokens import LONGEST as LONGEST
from clamor.processors.analysers.arguments.tokens import Passage, Tokens
from clamor.processors.analysers.arguments.tokens import spans_of as spans_of
from clamor.processors.analysers.classification import (
    checked_classes,
    numbered,
    true_labels,
)
from clamor.processors.analysers.classification import classes_of as classes_of
from clamor.processors.analysers.examples import Essay, Tagged
from clamor.processors.analysers.learning import metrics
from clamor.processors.analysers.learning.calibration import Calibration, Scores
from clamor.processors.analysers.learning.splits import held_out, picked
from clamor.processors.analysers.learning.splits import lots as lots
from clamor.processors.analysers.learning.vocabulary import Vocabulary as Vocabulary
from clamor.processors.analysers.learning.vocabulary import hashed as hashed
from clamor.processors.analysers.results import UNKNOWN
from clamor.processors.analysers.task import (
    Arrays,
    Finding,
    Options,
    Report,
    Task,
    packed,
)
from clamor.processors.extras import require_neural as require_neural
from clamor.processors.kernel import Array as Array
from clamor.processors.modelfile import ModelFile
from clamor.processors.probabilities import softmax as softmax

log = logging.getLogger(__name__)

_LEAST_TEXTS = 5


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


class Arguments(Task):
    name = "arguments"
    methods: ClassVar = {"default": Options, "paper": PaperOptions}

    def fit(self, examples: Sequence[Essay | Tagged], method: str, options: Any) -> Arrays:
        tagged = [example for example in examples if isinstance(example, Tagged)]
        essays = _essays(examples, _LEAST_TEXTS)
        if tagged and method == "default":
            log.warning("Tagged sentences are for --method paper. The default does without.")
        roles = checked_classes([c.role for essay in essays for c in essay.components])
        passages, miner = [p for e in essays if (p := _passage(e, roles)).spans], miner_of(method)
        counts = np.array([np.bincount(p.roles, minlength=len(roles)) for p in passages])
        single = ((counts == 1).mean(axis=0) >= 0.9) & (counts.sum(axis=1).mean() > 2)
        single &= getattr(options, "single", True)

        def fitted(some: Sequence[Passage]) -> Arrays:
            seen = np.unique(np.concatenate([content_words(passage.words) for passage in some]))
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
