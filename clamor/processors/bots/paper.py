"""The paper's method: one of its six classifiers on the diversity of the fingerprint."""

from collections.abc import Callable

import numpy as np

from clamor.processors.bots.columns import Columns
from clamor.processors.bots.diversity import MEASURES, diversity
from clamor.processors.bots.fingerprint import describe
from clamor.processors.bots.method import Judgement, rounded, sigmoid
from clamor.processors.bots.trees import Trees
from clamor.processors.bots.window import HEADER, Windows, new_records
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile

RECORD = np.dtype([*HEADER, ("unused", "<u2")])
MINIMUM = 20  # section 8
NEIGHBOURS, DEGREE = 5, 4

Classifier = Callable[[Array], Array]


class Paper:
    record, minimum, prefer_text = RECORD, MINIMUM, False

    def __init__(self, file: ModelFile) -> None:
        self._mean = file.array("mean", np.float32, None)
        self._scale = file.array("scale", np.float32, len(self._mean))
        self._orders, extra = divmod(len(self._mean), MEASURES)
        if extra or self._orders > 3 or self._scale.min() < 1e-12:
            raise file.damaged("scale")
        self._classify = CLASSIFIERS[file.method](file, len(self._mean))

    def records(self, columns: Columns) -> Array:
        return new_records(columns, RECORD)

    def judge(self, windows: Windows, chosen: Array) -> Judgement:
        rows = diversity(windows.records["symbol"], windows.bounds, self._orders)[chosen]
        scores = rounded(self._classify((rows - self._mean) / self._scale)).tolist()
        verdicts = ["bot" if score >= 0.5 else "human" for score in scores]
        bounds = windows.bounds
        explained = [_explain(windows.records[bounds[i] : bounds[i + 1]]) for i in chosen]
        return Judgement(scores, verdicts, [e[0] for e in explained], [e[1] for e in explained])


def _explain(records: Array) -> tuple[list[str], list[int]]:
    counts = np.bincount(records["symbol"])
    commonest = int(counts.argmax())
    reasons = [
        f"{counts[commonest]} of {len(records)} posts are {describe(commonest)}",
        f"the posts are of {np.count_nonzero(counts)} of the 24 possible kinds",
    ]
    digests = records["digest"][records["symbol"] == commonest][::-1].tolist()
    return reasons, [digest for digest in dict.fromkeys(digests) if digest][:3]


def _forest(file: ModelFile, width: int) -> Classifier:
    trees = Trees(file, width)
    return lambda rows: trees(rows).clip(0, 1)


def _boosting(file: ModelFile, width: int) -> Classifier:
    trees, bias = Trees(file, width), file.array("bias", np.float64, 1)
    return lambda rows: sigmoid(trees(rows) + bias)


def _quadratic(file: ModelFile, width: int) -> Classifier:
    """Gaussian naive Bayes has such log odds. Logistic regression has them without the squares."""
    linear, square = file.array("weights", np.float64, 2, width)
    bias = file.array("bias", np.float64, 1)
    return lambda rows: sigmoid(((linear + square * rows) * rows).sum(axis=1) + bias)


def _svm(file: ModelFile, width: int) -> Classifier:
    """The score is the squashed margin, not a probability."""
    support = file.array("support", np.float64, None, width)
    weights = file.array("weights", np.float64, len(support))
    bias = file.array("bias", np.float64, 1)
    return lambda rows: sigmoid(
        np.array([(weights * (support * row).sum(axis=1) ** DEGREE).sum() for row in rows]) + bias
    )


def _neighbours(file: ModelFile, width: int) -> Classifier:
    points = file.array("points", np.float32, None, width)
    is_bot = file.array("is_bot", np.bool_, len(points))

    def vote(row: Array) -> float:
        distances = np.square(points - row, dtype=np.float64).sum(axis=1)
        return float(is_bot[distances.argsort(kind="stable")[:NEIGHBOURS]].mean())

    return lambda rows: np.array([vote(row) for row in rows])


CLASSIFIERS: dict[str, Callable[[ModelFile, int], Classifier]] = {
    "paper-forest": _forest,
    "paper-boosting": _boosting,
    "paper-logistic": _quadratic,
    "paper-bayes": _quadratic,
    "paper-svm": _svm,
    "paper-knn": _neighbours,
}
