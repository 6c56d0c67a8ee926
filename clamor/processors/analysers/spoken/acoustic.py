"""The paper's four classifiers. scikit-learn fits them, and they are stored and run as arrays."""

import warnings
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np

from clamor.errors import ClamorError
from clamor.processors.analysers.spoken.listening import Listening
from clamor.processors.analysers.task import Arrays, nested, part_of
from clamor.processors.bots.trees import Tree, Trees, pack
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile

_WIDTHS = {1: 34, 2: 193}
_NEIGHBOURS = 5
_FLOOR = 0.02
"""Added to a share of votes before its logarithm is taken."""

Logits = Callable[[Array], Array]


class Acoustic(Listening):
    def __init__(self, method: str, options: Any, classes: int) -> None:
        if not find_spec("librosa"):
            raise ClamorError("The paper's features need librosa: pip install '.[plots]'")
        super().__init__(method, options, classes)

    def features(self, sound: Array) -> Array:
        from clamor.processors.analysers.spoken import schemes

        return schemes.first(sound) if self.options.scheme == 1 else schemes.second(sound)

    def fit_segments(self, features: Sequence[Array], targets: Array) -> Arrays:
        mean, spread = np.mean(features, axis=0), np.std(features, axis=0) + 1e-12
        fitted = CLASSIFIERS[self.method][0]((np.array(features) - mean) / spread, targets)
        return {"mean": mean, "spread": spread, **fitted}

    def load_segments(self, file: ModelFile) -> Logits:
        width = _WIDTHS[self.options.scheme]
        mean, spread = (file.array(key, np.float64, width) for key in ("mean", "spread"))
        logits = CLASSIFIERS[self.method][1](file, width, self.classes)
        return lambda features: logits(np.clip((features - mean) / spread, -1e6, 1e6))


def _fit_svm(rows: Array, targets: Array) -> Arrays:
    """One machine with a radial kernel for each class against the rest."""
    from sklearn.svm import SVC

    machines = [SVC(gamma="auto").fit(rows, targets == n) for n in np.unique(targets)]
    weights = np.zeros((len(rows), len(machines)))
    for number, machine in enumerate(machines):
        weights[machine.support_, number] = machine.dual_coef_[0]
    used, bias = weights.any(axis=1), np.concatenate([m.intercept_ for m in machines])
    return {"rows": rows[used], "weights": weights[used], "bias": bias}


def _svm(file: ModelFile, width: int, classes: int) -> Logits:
    rows, bias = (
        file.array("rows", np.float64, None, width),
        file.array("bias", np.float64, classes),
    )
    weights = file.array("weights", np.float64, len(rows), classes)
    return lambda row: np.exp(-((rows - row) ** 2).mean(axis=1)) @ weights + bias


def _fit_knn(rows: Array, targets: Array) -> Arrays:
    return {"rows": rows, "votes": np.eye(targets.max() + 1)[targets]}


def _knn(file: ModelFile, width: int, classes: int) -> Logits:
    rows = file.array("rows", np.float64, None, width)
    votes = file.array("votes", np.float64, len(rows), classes).clip(0)
    return lambda row: np.log(
        votes[((rows - row) ** 2).sum(axis=1).argsort()[:_NEIGHBOURS]].mean(axis=0) + _FLOOR
    )


def _fit_mlp(rows: Array, targets: Array) -> Arrays:
    from sklearn.neural_network import MLPClassifier

    with warnings.catch_warnings(action="ignore"):  # that it stopped at its limit of epochs
        model = MLPClassifier(random_state=0).fit(rows, targets)
    first, second = map(np.vstack, zip(model.coefs_, model.intercepts_, strict=True))
    two = second.shape[1] == 1
    return {"first": first, "second": np.hstack([0 * second, second]) if two else second}


def _mlp(file: ModelFile, width: int, classes: int) -> Logits:
    first = file.array("first", np.float64, width + 1, None)
    second = file.array("second", np.float64, first.shape[1] + 1, classes)
    return lambda row: np.append((np.append(row, 1) @ first).clip(0), 1) @ second


def _fit_trees(rows: Array, targets: Array) -> Arrays:
    from sklearn.ensemble import ExtraTreesClassifier

    forest = [e.tree_ for e in ExtraTreesClassifier(random_state=0).fit(rows, targets).estimators_]
    shapes = [(t.children_left, t.children_right, t.feature, t.threshold) for t in forest]
    arrays: Arrays = {}
    for n in np.unique(targets):
        shares = (tree.value[:, 0, n] / len(forest) for tree in forest)
        arrays |= nested(str(n), pack(Tree(*s, v) for s, v in zip(shapes, shares, strict=True)))
    return arrays


def _trees(file: ModelFile, width: int, classes: int) -> Logits:
    sums = [Trees(part_of(file, str(n)), width) for n in range(classes)]
    return lambda row: np.log(np.abs([s(row[None].astype(np.float32))[0] for s in sums]) + _FLOOR)


CLASSIFIERS = {
    "svm": (_fit_svm, _svm),
    "knn": (_fit_knn, _knn),
    "mlp": (_fit_mlp, _mlp),
    "extra-trees": (_fit_trees, _trees),
}
