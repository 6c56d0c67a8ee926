"""Turns the evidence on a word into the probability that it is right.

It is a logistic model in which each feature has a line that bends twice. With some thousands of
words to learn from, perceptrons did worse on other speakers.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clamor.processors.modelfile import ModelFile
from clamor.processors.probabilities import sigmoid
from clamor.processors.speech.network import CLIP, Arrays
from clamor.processors.speech.words.evidence import WIDTH

_BASELINE_WEIGHTS = 5
_FREEDOM = 0.04


class Calibrator:
    def __init__(self, file: ModelFile) -> None:
        self.name = file.name
        self.entropy = file.array("entropy", np.float64, _BASELINE_WEIGHTS)
        """The Platt scaling of the baseline, fitted on the same words."""
        self._scale = file.array("scale", np.float64, 2, WIDTH)
        self._weights = file.array("weights", np.float64, 3 * WIDTH + 1)

    def __call__(self, evidence: NDArray[Any]) -> NDArray[np.float64]:
        return sigmoid(_bent(evidence, self._scale) @ self._weights[:-1] + self._weights[-1])


def fit(evidence: NDArray[Any], right: NDArray[np.bool_]) -> Arrays:
    from sklearn.linear_model import LogisticRegression

    scale = np.array([evidence.mean(axis=0), 1 / (evidence.std(axis=0) + 1e-3)], np.float64)
    model = LogisticRegression(C=_FREEDOM, solver="newton-cholesky")
    model.fit(_bent(evidence, scale), right)
    return {"scale": scale, "weights": np.append(model.coef_, model.intercept_)}


def _bent(evidence: NDArray[Any], scale: NDArray[Any]) -> NDArray[Any]:
    z = np.clip((evidence - scale[0]) * scale[1], -CLIP, CLIP)
    return np.hstack([z, np.maximum(z, 0), np.maximum(-z - 1, 0)])
