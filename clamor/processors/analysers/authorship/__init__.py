"""Authorship: whether a text is by an author of whom some documents are known, and by which."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
from msgspec import Meta

from clamor.errors import ClamorError
from clamor.processors.analysers.authorship.delta import Delta as Delta
from clamor.processors.analysers.authorship.manhattan import Manhattan as Manhattan
from clamor.processors.analysers.authorship.model import VERIFIERS, Authors
from clamor.processors.analysers.authorship.verifier import Verifier
from clamor.processors.analysers.classification import (
    LEAST,
    MOST_CLASSES,
    checked_classes,
    fit_and_hold_out,
    numbered,
    true_labels,
)
from clamor.processors.analysers.classification import classes_of as classes_of
from clamor.processors.analysers.examples import Case, Labelled
from clamor.processors.analysers.learning import metrics
from clamor.processors.analysers.learning.calibration import (
    OUTSIDE,
    Calibration,
    Scores,
    logistic,
)
from clamor.processors.analysers.learning.calibration import chance_of as chance_of
from clamor.processors.analysers.learning.splits import picked
from clamor.processors.analysers.results import UNKNOWN
from clamor.processors.analysers.task import (
    Arrays,
    Finding,
    Options,
    Report,
    Task,
    packed,
)
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile

_STRANGERS = 0.5
"""The share of future texts that is taken to be by none of the known authors."""


class PaperOptions(Options, frozen=True):
    features: Literal["tokens", "stems"] = "tokens"
    ngram: Annotated[int, Meta(ge=1, le=4)] = 1
    p: Annotated[float, Meta(gt=0, lt=1)] = 0.005


class Seen(NamedTuple):
    """One questioned text, beside each author that it was compared with."""

    same: Array
    accepted: Array
    chances: Array
    named: tuple[str, Finding] | None = None


class Authorship(Task):
    name = "authorship"
    methods: ClassVar = {"default": Options, "paper": PaperOptions}

    def fit(self, examples: Sequence[Labelled | Case], method: str, options: Any) -> Arrays:
        cases = [example for example in examples if isinstance(example, Case)]
        texts = [example for example in examples if isinstance(example, Labelled)]
        if cases and texts:
            raise ClamorError("Train on texts with their authors, or on cases, not on both.")
        names = [case.name for case in cases] or _authors(texts, method)
        verifier = VERIFIERS[method](method, options, len(names))
        fitted = _from_cases(verifier, cases) if cases else _from_texts(verifier, texts, names)
        return fitted | {"classes": packed(names)}

    def load(self, file: ModelFile) -> Authors:
        return Authors(file, self.options_of(file))

    def observe(self, model: Authors, examples: Sequence[Labelled | Case]) -> list[Seen]:
        seen = [_answer(model, case) for case in examples if isinstance(case, Case)]
        if labelled := [example for example in examples if isinstance(example, Labelled)]:
            texts, truths = [e.text for e in labelled], [e.label for e in labelled]
            truths = true_labels(truths, model.names)
            same = np.array(truths)[:, None] == np.array(model.names)
            named = zip(truths, (finding for [finding] in model(texts)), strict=True)
            seen += map(Seen, same, *model.verify(model.scores(texts).logits), named)
        return seen

    def measure(self, observed: list[Seen]) -> Report:
        from sklearn.metrics import roc_auc_score

        same, accepted, chances = (np.concatenate([s[n] for s in observed]) for n in range(3))
        genuine = metrics.share((same & accepted).sum(), same.sum())
        impostors = metrics.share((~same & ~accepted).sum(), (~same).sum())
        report: Report = {"genuine_accepted": genuine, "impostors_rejected": impostors}
        if genuine is not None and impostors is not None:
            report["balanced_accuracy"] = metrics.share(genuine + impostors, 2)
            report["auc"] = metrics.share(roc_auc_score(same, chances), 1)
        named = [seen.named for seen in observed if seen.named]
        return {"examples": len(observed)} | report | (metrics.judge(named) if named else {})

    def stratum(self, example: Labelled | Case) -> str:
        return str(example[-1])


def _authors(texts: Sequence[Labelled], method: str) -> list[str]:
    labels = [text.label for text in texts]
    names = sorted(set(labels) - {UNKNOWN})
    if method == "default" and len(names) < 3:
        found = "two authors" if names[1:] else "a single class, that is one author"
        raise ClamorError(
            f"The examples have {found}. The default needs three, who serve as each other's"
            " impostors. Add other authors, or use --method paper, which needs none."
        )
    return names if len(names) == 1 and len(labels) >= LEAST else checked_classes(labels)


def _from_texts(verifier: Verifier, texts: Sequence[Labelled], names: list[str]) -> Arrays:
    prepared = verifier.prepare([text.text for text in texts])
    targets = numbered([text.label for text in texts], names)
    arrays, scores, truth = fit_and_hold_out(verifier, prepared, targets, [t.text for t in texts])
    if verifier.method == "default":
        scores = Scores.joined([scores, *_as_strangers(verifier, prepared, targets)])
        truth = np.append(truth, np.full(len(scores.logits) - len(truth), OUTSIDE))
    same = truth[:, None] == np.arange(len(names))
    signals = verifier.signals(scores.logits).reshape(same.size, -1)
    # With one author and no impostor there is nothing to fit, and the threshold is at even odds.
    pair = np.array([2.0, 0]) if same.all() else logistic(signals, same.ravel(), 0.5)
    # Naming the wrong author does harm, so the default names none at less than even odds.
    least = 0.5 if verifier.method == "default" else 0
    return arrays | Calibration.fit(scores, truth, _STRANGERS, least).arrays() | {"pair": pair}


def _as_strangers(
    verifier: Verifier, prepared: Sequence[Array], targets: Array
) -> Iterator[Scores]:
    """Each author's texts, as a model that does not know the author scores them."""
    folds = min(5, verifier.classes)
    for fold in range(folds):
        absent = (targets % folds == fold) & (targets != OUTSIDE)
        known = ~absent & (targets != OUTSIDE)
        arrays = verifier.fit(picked(prepared, known), targets[known])
        yield verifier.load(ModelFile(verifier.method, arrays))(picked(prepared, absent))


def _from_cases(verifier: Verifier, cases: Sequence[Case]) -> Arrays:
    """Each case's known documents make an author, and its answer calibrates."""
    same = np.array([case.same_author for case in cases])
    if min(same.sum(), (~same).sum()) < LEAST:
        raise ClamorError(
            f"Too few cases: {same.sum()} are by the same author and {(~same).sum()} are not."
            f" Training needs at least {LEAST} of each."
        )
    if len(cases) > MOST_CLASSES:
        raise ClamorError(f"There are {len(cases):,} cases. Train on {MOST_CLASSES:,} or fewer.")
    numbers = np.arange(len(cases))
    known = verifier.prepare([text for case in cases for text in case.known])
    arrays = verifier.fit(known, numbers.repeat([len(case.known) for case in cases]))
    profiles = verifier.load(ModelFile(verifier.method, arrays))
    scores = profiles(verifier.prepare([case.questioned for case in cases]))
    pair = logistic(verifier.signals(scores.logits)[numbers, numbers], same, 0.5)
    calibration = Calibration.fit(scores, np.where(same, numbers, OUTSIDE), _STRANGERS, 0.5)
    return arrays | calibration.arrays() | {"pair": pair}


def _answer(model: Authors, case: Case) -> Seen:
    """The case's author stands first, before the model's own, who are the impostors."""
    questioned, *known = model.verifier.prepare([case.questioned, *case.known])
    own = model.profiles.compare(known, questioned)
    accepted, chances = model.verify(np.append(own, model.profiles([questioned]).logits)[None])
    return Seen(np.array([case.same_author]), accepted[0, :1], chances[0, :1])
