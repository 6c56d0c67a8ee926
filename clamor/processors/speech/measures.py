"""How good a confidence is, given which items were right."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from clamor.processors.probabilities import calibration_error


def auroc(score: NDArray[Any], right: NDArray[np.bool_]) -> float | None:
    return round(float(roc_auc_score(right, score)), 4) if 0 < right.sum() < len(right) else None


def quality(confidence: NDArray[Any], right: NDArray[np.bool_]) -> dict[str, float | None]:
    """AUROC, NIST's normalized cross entropy, and the calibration error over ten equal bins."""
    area = auroc(confidence, right)
    gain = None if area is None else 1 - _entropy(confidence, right) / _entropy(right.mean(), right)
    return {
        "auroc": area,
        "nce": gain and round(gain, 3),
        "calibration_error": calibration_error(confidence, right),
    }


def _entropy(confidence: Any, right: NDArray[np.bool_]) -> float:
    return float(-np.log(np.maximum(np.where(right, confidence, 1 - confidence), 1e-6)).mean())
