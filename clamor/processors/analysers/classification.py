"""Training, calibration and evaluation for the tasks that give an input one of some classes."""

import logging
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pkgutil import resolve_name
from typing import Any, ClassVar

import numpy as np

from clamor.errors import ClamorError
from clamor.processors.analysers.learning import metrics
from clamor.processors.analysers.learning.calibration import OUTSIDE, Calibration, Scores
from clamor.processors.analysers.learning.splits import held_out, picked
from clamor.processors.analysers.results import UNKNOWN
from clamor.processors.analysers.task import Arrays, Finding, Report, Task, packed, unpacked
from clamor.processors.extras import require_neural
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile

log = logging.getLogger(__name__)

LEAST = 3
"""Examples of each class: two to learn from while a third is held out."""
MOST_CLASSES = 1000
_AT_ONCE = 256


class Classifier(ABC):
    """One method. An instance holds its options, and no weights."""

    slow: ClassVar[bool] = False
    """It is fitted only once, on the nine tenths that calibration does not take."""
    wary: ClassVar[bool] = False
    """Its logits are known to lie closer together for input on another subject."""

    def __init__(self, method: str, options: Any, classes: int) -> None:
        self.method, self.options, self.classes = method, options, classes

    def prepare(self, inputs: Sequence[Any]) -> Sequence[Any]:
        """The work on each input that needs no training, and so is not repeated for each fold."""
        return inputs

    @abstractmethod
    def fit(self, prepared: Sequence[Any], targets: Array) -> Arrays: ...

    @abstractmethod
    def load(self, file: ModelFile) -> Callable[[Sequence[Any]], Scores]:
        """What scores prepared inputs."""


class Model:
    def __init__(self, file: ModelFile, classifier: Classifier, classes: list[str]) -> None:
        self.classes, self.calibration = classes, Calibration.load(file)
        self._prepare, self._score = classifier.prepare, classifier.load(file)

    def scores(self, inputs: Sequence[Any]) -> Scores:
        lots = (inputs[at : at + _AT_ONCE] for at in range(0, len(inputs), _AT_ONCE))
        return Scores.joined([self._score(self._prepare(lot)) for lot in lots])

    def __call__(self, inputs: Sequence[Any]) -> list[list[Finding]]:
        return [[found] for found in self.calibration.findings(self.scores(inputs), self.classes)]


class Classification(Task):
    """Its examples start with an input, and have a `label`."""

    classifiers: ClassVar[Mapping[str, str]]
    """Each method's class, by its name within this package. Those in `networks` need torch."""

    def classifier(self, method: str, options: Any, classes: int) -> Classifier:
        name = self.classifiers[method]
        if "networks:" in name:
            require_neural(f"The method {method}")
        made: Classifier = resolve_name(f"{__package__}.{name}")(method, options, classes)
        return made

    def fit(self, examples: Sequence[Any], method: str, options: Any) -> Arrays:
        labels, groups = [e.label for e in examples], list(map(self.group, examples))
        classes = checked_classes(labels)
        classifier = self.classifier(method, options, len(classes))
        prepared = classifier.prepare([example[0] for example in examples])
        targets = numbered(labels, classes)

        arrays, scores, truth = fit_and_hold_out(classifier, prepared, targets, groups)
        least = getattr(options, "least_score", 0)
        calibration = Calibration.fit(scores, truth, least=least, wary=classifier.wary)
        return arrays | calibration.arrays() | {"classes": packed(classes)}

    def load(self, file: ModelFile) -> Model:
        classes, options = classes_of(file), self.options_of(file)
        return Model(file, self.classifier(file.method, options, len(classes)), classes)

    def observe(self, model: Model, examples: Sequence[Any]) -> list[tuple[str, Finding]]:
        truths = true_labels([example.label for example in examples], model.classes)
        found = model([example[0] for example in examples])
        return [(truth, finding) for truth, [finding] in zip(truths, found, strict=True)]

    def measure(self, observed: list[tuple[str, Finding]]) -> Report:
        return metrics.judge(observed)

    def stratum(self, example: Any) -> str:
        return str(example.label)

    def group(self, example: Any) -> str:
        return str(example.text)


def fit_and_hold_out(
    classifier: Classifier, prepared: Sequence[Any], targets: Array, groups: Sequence[str]
) -> tuple[Arrays, Scores, Array]:
    """The weights, and scores with their targets for examples that were not trained on."""

    def fitted(mask: Array) -> Arrays:
        return classifier.fit(picked(prepared, mask), targets[mask])

    # Examples of no class are never trained on, so every fold's model can be shown them all.
    outside, scores, truths = targets == OUTSIDE, [], []
    for held in held_out(targets.tolist(), groups, classifier.slow):
        arrays = fitted(~held & ~outside)
        score = classifier.load(ModelFile(classifier.method, arrays))
        scores.append(score(picked(prepared, held | outside)))
        truths.append(targets[held | outside])
    pooled, truth = Scores.joined(scores), np.concatenate(truths)
    right = (pooled.logits.argmax(axis=1) == truth)[truth != OUTSIDE]
    log.info("Right on %.1f%% of %d held-out examples.", 100 * right.mean(), len(right))
    return arrays if classifier.slow else fitted(~outside), pooled, truth


def checked_classes(labels: Sequence[str]) -> list[str]:
    counts = Counter(label for label in labels if label != UNKNOWN)
    if len(counts) < 2:
        found = f"a single class, {_some(set(counts))}" if counts else "no class but `unknown`"
        raise ClamorError(f"The examples have {found}. Training needs at least two labels.")
    if len(counts) > MOST_CLASSES:
        raise ClamorError(
            f"The examples have {len(counts):,} different labels, and the limit is"
            f" {MOST_CLASSES:,}. Check that the column of labels is the right one."
        )
    if rare := {label for label, count in counts.items() if count < LEAST}:
        raise ClamorError(f"Too few examples of {_some(rare)}: each label needs at least {LEAST}.")
    return sorted(counts)


def classes_of(file: ModelFile, least: int = 2) -> list[str]:
    if len(classes := unpacked(file, "classes", list[str])) < least:
        raise file.damaged("classes")
    return classes


def true_labels(labels: Sequence[str], classes: Sequence[str]) -> list[str]:
    """In the model's spelling. One that it was never taught should come out `unknown`."""
    spelling = {name.casefold(): name for name in [*classes, UNKNOWN]}
    if strange := {label for label in labels if label.casefold() not in spelling}:
        log.warning("These count as out of scope, since the model lacks them: %s.", _some(strange))
    return [spelling.get(label.casefold(), UNKNOWN) for label in labels]


def numbered(labels: Sequence[str], classes: Sequence[str]) -> Array:
    numbers = {name: number for number, name in enumerate(classes)}
    return np.array([numbers.get(label, OUTSIDE) for label in labels], np.int64)


def _some(labels: set[str]) -> str:
    shown = ", ".join(repr(label[:40]) for label in sorted(labels)[:5])
    return shown + (f" and {len(labels) - 5:,} more" if len(labels) > 5 else "")
