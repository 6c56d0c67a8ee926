"""The paper's equation 4: the odds that a chunk is the phoneme p, under equal priors.

      P(s | k, p)  P(k | p)  P(n | p)
    -----------------------------------
    P(s | k, ¬p) P(k | ¬p) P(n | ¬p)

Each table's first axis is ¬p (wrongly detected), then p. The second is the phoneme.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clamor.processors.modelfile import ModelFile
from clamor.processors.speech.phonemes.chunks import LEFT_WINDOW, Chunks
from clamor.processors.speech.phonemes.classifier import PHONEMES

SIZES, POOLED_FROM = 20, 10
"""Larger chunks count as this size: in g, and in the skew-normal f."""
_TAIL = -35
_erfc = np.vectorize(math.erfc, [float])


class Odds:
    def __init__(self, file: ModelFile) -> None:
        each = 2, len(PHONEMES)
        self._g = file.array("log_g", np.float64, *each, SIZES)
        self._h = file.array("log_h", np.float64, *each, LEFT_WINDOW)
        self._f = file.array("skew_normal", np.float64, *each, POOLED_FROM, 3, within=20)

    def __call__(self, chunks: Chunks) -> NDArray[np.float64]:
        """Their logarithm."""
        p, k = chunks.phoneme, chunks.size
        f = log_skew_normal(chunks.softmax, self._f[:, p, np.minimum(k, POOLED_FROM) - 1])
        wrong, right = (
            f + self._g[:, p, np.minimum(k, SIZES) - 1] + self._h[:, p, chunks.distinct - 1]
        )
        return np.asarray(np.clip(right - wrong, -20, 20))


def log_skew_normal(y: NDArray[Any], parameters: NDArray[Any]) -> NDArray[Any]:
    """Equation 2. The last axis holds the location, the logarithm of the scale, and the shape."""
    location, log_scale, shape = np.moveaxis(parameters, -1, 0)
    z = (y - location) / np.exp(log_scale)
    return np.asarray(0.5 * np.log(2 / np.pi) - log_scale - z**2 / 2 + log_ndtr(shape * z))


def log_ndtr(x: NDArray[Any]) -> NDArray[Any]:
    """ln Φ(x). Importing scipy's would be a fifth of the time that a short clip takes."""
    far = np.minimum(x, _TAIL)
    tail = -(far**2) / 2 - np.log(-far * np.sqrt(2 * np.pi)) + np.log1p(3 / far**4 - 1 / far**2)
    near = np.log(_erfc(-np.maximum(x, _TAIL) / np.sqrt(2)) / 2)
    return np.asarray(np.where(x < _TAIL, tail, near))
