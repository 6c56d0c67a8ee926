"""The usual word confidences, to compare with: mean softmax, and NeMo's Tsallis entropy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from clamor.processors.probabilities import sigmoid
from clamor.processors.speech.spectra import Floats
from clamor.processors.speech.words.decoding import Spotted
from clamor.processors.speech.words.evidence import tsallis

WIDTH = 4


def of(spotted: Spotted, log_probs: Floats) -> NDArray[Any]:
    """A row a word: its mean softmax, then the log odds of its entropy confidence, pooled over
    its frames by the minimum, the mean and the product.

    The entropy is normalized exponentially. Its lower bound, under 1e-5, is taken as 0.
    """
    top, sure = np.exp(log_probs.max(axis=1)), -np.maximum(tsallis(log_probs), 1e-9).astype(float)
    rows = [
        (
            top[own].mean(),
            sure[own].min(),
            np.logaddexp.reduce(sure[own]) - np.log(len(own)),
            sure[own].sum(),
        )
        for own in spotted.frames
    ]
    scores = np.array(rows)
    scores[:, 1:] -= np.log(-np.expm1(scores[:, 1:]))
    return scores


def fit_entropy(scores: NDArray[Any], right: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Platt scaling of whichever pooling ranks best: a weight for each column, then a bias."""
    best = max(range(1, WIDTH), key=lambda column: roc_auc_score(right, scores[:, column]))
    platt = LogisticRegression(C=100).fit(scores[:, [best]], right)
    weights = np.zeros(WIDTH + 1)
    weights[[best, -1]] = platt.coef_[0, 0], platt.intercept_[0]
    return weights


def entropy(scores: NDArray[Any], weights: NDArray[np.float64]) -> NDArray[np.float64]:
    return sigmoid(scores @ weights[:-1] + weights[-1])
