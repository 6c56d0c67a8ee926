"""Fits the paper's distributions to chunks that are known to be right or wrong."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from clamor.processors.speech.network import Arrays
from clamor.processors.speech.phonemes.chunks import LEFT_WINDOW, Chunks
from clamor.processors.speech.phonemes.classifier import PHONEMES
from clamor.processors.speech.phonemes.odds import POOLED_FROM, SIZES, log_ndtr, log_skew_normal

_ENOUGH = 30
"""A phoneme with fewer chunks of a size takes the distribution of all phonemes' such chunks."""
_BOUNDS = ((0, 1.1), (-4, 0), (-10, 10))
_FLAT = np.array([0.5, -1, 0])


def fit(chunks: Chunks, correct: NDArray[np.bool_]) -> Arrays:
    f = np.empty((2, len(PHONEMES), POOLED_FROM, 3))
    for side, k in np.ndindex(2, POOLED_FROM):
        among = (correct == side) & (np.minimum(chunks.size, POOLED_FROM) == k + 1)
        s, phoneme = chunks.softmax[among], chunks.phoneme[among]
        pooled = _skew_normal(s, f[side, 0, k - 1] if k else _FLAT)
        f[side, :, k] = [_skew_normal(s[phoneme == p], pooled) for p in range(len(PHONEMES))]
    return {
        "log_g": _discrete(chunks, correct, np.minimum(chunks.size, SIZES), SIZES),
        "log_h": _discrete(chunks, correct, chunks.distinct, LEFT_WINDOW),
        "skew_normal": f,
    }


def _discrete(
    chunks: Chunks, correct: NDArray[Any], values: NDArray[Any], most: int
) -> NDArray[Any]:
    """Equations 1 and 3. A few counts shared out as over all phonemes keep any from being 0."""
    counts = np.zeros((2, len(PHONEMES), most))
    np.add.at(counts, (correct.astype(int), chunks.phoneme, values - 1), 1)
    overall = counts.sum(axis=1, keepdims=True) + 1
    counts += 10 * overall / overall.sum(axis=2, keepdims=True)
    return np.asarray(np.log(counts / counts.sum(axis=2, keepdims=True)))


def _skew_normal(y: NDArray[Any], otherwise: NDArray[Any]) -> NDArray[Any]:
    """By maximum likelihood."""
    if len(y) < _ENOUGH:
        return otherwise

    def cost(parameters: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        scale, shape = np.exp(parameters[1]), parameters[2]
        z = (y - parameters[0]) / scale
        hazard = np.exp(-((shape * z) ** 2) / 2 - log_ndtr(shape * z)) / np.sqrt(2 * np.pi)
        pull = z - shape * hazard
        slopes = np.mean([pull / scale, z * pull - 1, z * hazard], axis=1)
        return -log_skew_normal(y, parameters).mean(), -slopes

    side = np.sign(np.mean((y - y.mean()) ** 3))
    guess = [np.clip(y.mean() - side * y.std(), 0, 1), np.log(1.4 * y.std() + 0.02), 2 * side]
    return np.asarray(minimize(cost, guess, jac=True, bounds=_BOUNDS).x)
