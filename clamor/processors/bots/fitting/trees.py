"""Turns scikit-learn's trees into ours, and fits the guard's."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier

from clamor.processors.bots.trees import Tree
from clamor.processors.kernel import Array


def fit_boosted(rows: Array, is_bot: Array, weights: Array) -> GradientBoostingClassifier:
    """Its log odds are the sum of its trees, with no constant."""
    boosted = GradientBoostingClassifier(
        init="zero",
        n_estimators=150,
        max_depth=5,
        max_features=0.2,
        subsample=0.3,
        min_samples_leaf=min(30, 1 + len(rows) // 100),
        random_state=0,
    )
    return boosted.fit(rows, is_bot, weights)


def trees_of(ensemble: Any, weight: float) -> Iterator[Tree]:
    """Those of a forest or of a boosted model, with their values times `weight`."""
    for tree in (member.tree_ for member in np.ravel(ensemble.estimators_)):
        value = tree.value[:, 0, -1] * weight
        yield Tree(tree.children_left, tree.children_right, tree.feature, tree.threshold, value)
