"""Turns any method's scores into chances, and decides what is `unknown`.

It is fitted on scores for examples that the method was not trained on.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from clamor.processors.analysers.results import UNKNOWN
from clamor.processors.analysers.task import Arrays, Finding
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile
from clamor.processors.probabilities import log_softmax, sigmoid, softmax

OUTSIDE = -1
"""The target of an example that belongs to no class."""
_LEAST_OUTSIDERS = 5
_SURE = 30.0
"""Log odds."""
_LEAST_SPREAD = 0.05
"""A signal that hardly varied in training must not weigh much when it does."""


class Scores(NamedTuple):
    logits: Array
    familiarity: Array
    """For each input, one or more measures of its likeness to the training data, from 0 to 1."""

    @classmethod
    def joined(cls, parts: Sequence["Scores"]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Calibration(NamedTuple):
    scale: Array
    """One over the temperature (Guo et al., 2017)."""
    fence: Array
    """The least familiarity of an input that gets a label."""
    gate: Array
    """Logistic weights for the chance that an input belongs to any class."""
    least: Array
    """The least chance of a label that is given."""
    cap: Array
    """Logistic weights for the highest score that a label's lead can earn. No label changes."""

    @classmethod
    def fit(
        cls,
        scores: Scores,
        targets: Array,
        outside_share: float = 0.1,
        least: float = 0,
        wary: bool = False,
    ) -> Self:
        """`outside_share` is how much of future input is taken to belong to no class.

        With no examples of such input, a `wary` model doubts a label with an unusually small lead.
        """
        inside = targets != OUTSIDE
        scale = np.array([_scale(scores.logits[inside], targets[inside])])
        low, usual = np.quantile(scores.familiarity[inside], [0.01, 0.5], axis=0)
        fence = np.maximum(np.minimum(low - (usual - low) / 2, 0.7 * low), low / 3)
        signals = _signals(scores, softmax(scores.logits * scale))
        gate, cap = np.append(np.zeros(signals.shape[1]), _SURE), np.array([0, _SURE])
        if (~inside).sum() >= _LEAST_OUTSIDERS:
            gate = logistic(signals, inside, 1 - outside_share)
        elif wary:
            cap = _cap(_lead(scores.logits[inside]))
        return cls(scale, fence.astype(np.float64), gate, np.array([least], np.float64), cap)

    @classmethod
    def load(cls, file: ModelFile, measures: int = 1) -> Self:
        """`measures` is the number of columns of familiarity."""
        fence = file.array("fence", np.float64, measures)
        gate = file.array("gate", np.float64, len(fence) + 3)
        scale, least = (file.array(key, np.float64, 1) for key in ("scale", "least"))
        return cls(scale, fence, gate, least, file.array("cap", np.float64, 2))

    def arrays(self) -> Arrays:
        return self._asdict()

    def familiar(self, familiarity: Array) -> Array:
        return np.asarray(((familiarity >= self.fence) & (familiarity > 0)).all(axis=1))

    def __call__(self, scores: Scores) -> tuple[Array, Array]:
        """Each input's likeliest class and the chance of it, or OUTSIDE and 0."""
        chances = softmax(scores.logits * self.scale)
        inside = chance_of(self.gate, _signals(scores, chances))
        best = chances.max(axis=1) * inside
        known = self.familiar(scores.familiarity) & (best >= np.maximum(1 - inside, self.least))
        best = np.minimum(best, chance_of(self.cap, _lead(scores.logits)[:, None]))
        return np.where(known, chances.argmax(axis=1), OUTSIDE), np.where(known, best, 0)

    def findings(self, scores: Scores, classes: Sequence[str]) -> list[Finding]:
        names, (numbers, chances) = [*classes, UNKNOWN], self(scores)
        return list(map(Finding, map(names.__getitem__, numbers.tolist()), chances.tolist()))


def logistic(signals: Array, truth: Array, prior: float) -> Array:
    """Weights, and last a bias, for the chance of `truth` where its share is `prior`."""
    from sklearn.linear_model import LogisticRegression

    mean, spread = signals.mean(axis=0), np.maximum(signals.std(axis=0), _LEAST_SPREAD)
    weights = np.where(truth, prior / truth.mean(), (1 - prior) / (1 - truth.mean()))
    model = LogisticRegression().fit((signals - mean) / spread, truth, weights)
    slopes = model.coef_[0] / spread
    return np.append(slopes, model.intercept_[0] - slopes @ mean).astype(np.float64)


def chance_of(weights: Array, signals: Array) -> Array:
    return sigmoid(signals @ weights[:-1] + weights[-1])


def _signals(scores: Scores, chances: Array) -> Array:
    return np.column_stack([chances.max(axis=1), _lead(scores.logits), scores.familiarity])


def _lead(logits: Array) -> Array:
    """Unlike the best class's chance, this is small when there is little to say for any class."""
    return np.asarray(logits.max(axis=1) - logits.mean(axis=1))


def _cap(leads: Array) -> Array:
    """Even odds at a lead that one example in fifty falls short of, and no doubt at a usual one."""
    low, usual = np.quantile(leads.astype(np.float64), [0.02, 0.5])
    low = min(low, usual / 2)
    return np.asarray(np.array([1, -low]) * 8 / max(usual - low, 1e-6))


def _scale(logits: Array, targets: Array) -> float:
    """As in Platt's method, targets are softened, so a few right answers make no certainty."""
    from scipy.optimize import minimize_scalar

    spread, doubt = float(np.ptp(logits, axis=1).mean()) or 1, 1 / (len(targets) + 2)

    def loss(exponent: float) -> float:
        logs = log_softmax(logits * (np.exp(exponent) / spread))
        return -float((1 - doubt) * logs[range(len(logs)), targets].mean() + doubt * logs.mean())

    return float(np.exp(minimize_scalar(loss, bounds=(-5, 6)).x) / spread)
