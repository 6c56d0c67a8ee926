"""From logits to probabilities, and how well those are calibrated. scipy is too slow to import."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

_BINS = 10


def sigmoid(logits: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))


def softmax(logits: NDArray[Any]) -> NDArray[Any]:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def log_softmax(logits: NDArray[Any]) -> NDArray[Any]:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


def calibration_error(scores: ArrayLike, right: ArrayLike) -> float | None:
    """The mean gap between score and accuracy, over ten equal bins of score."""
    scores = np.asarray(scores, np.float64)
    bins = np.minimum(scores * _BINS, _BINS - 1).astype(np.int64)
    gaps = np.abs(np.bincount(bins, scores - np.asarray(right)))
    return round(float(gaps.sum() / len(scores)), 4) if len(scores) else None
