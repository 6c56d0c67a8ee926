"""Sums of decision trees, as arrays. Forests and boosted trees are both stored so."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from clamor.processors.kernel import Array, kernel
from clamor.processors.modelfile import ModelFile

_LEAF = np.finfo(np.float32).max
_MAX_DEPTH = 1000


class Tree(NamedTuple):
    """A tree as scikit-learn has it. A row goes left if its feature is at most the threshold."""

    left: Array
    """Not positive at a leaf."""
    right: Array
    feature: Array
    threshold: Array
    value: Array


def pack(trees: Iterable[Tree]) -> dict[str, Array]:
    """Put siblings side by side and let leaves lead to themselves, so a walk needs no branch."""
    nodes: list[tuple[int, int, float, float]] = []
    roots = []
    for tree in trees:
        root, queue = len(nodes), [(0, 0)]
        for node, depth in queue:
            if tree.left[node] <= 0:
                nodes.append((len(nodes), 0, float(_LEAF), tree.value[node]))
            else:
                nodes.append((root + len(queue), tree.feature[node], tree.threshold[node], 0))
                queue += [(tree.left[node], depth + 1), (tree.right[node], depth + 1)]
        roots.append((root, queue[-1][1]))
    left, feature, exact, value = map(np.array, zip(*nodes, strict=True))
    near = exact.astype(np.float32)
    return {
        "tree_roots": np.array(roots, np.uint32),
        "tree_left": left.astype(np.uint32),
        "tree_feature": feature.astype(np.uint8),
        # Rounding down keeps every float32 on the side that it was on.
        "tree_threshold": np.where(near > exact, np.nextafter(near, -_LEAF), near),
        "tree_value": value.astype(np.float32),
    }


class Trees:
    def __init__(self, file: ModelFile, features: int) -> None:
        roots = file.array("tree_roots", np.uint32, None, 2)
        left = file.array("tree_left", np.uint32, None)
        feature = file.array("tree_feature", np.uint8, len(left))
        threshold = file.array("tree_threshold", np.float32, len(left), within=float(_LEAF))
        value = file.array("tree_value", np.float32, len(left))
        furthest = max(roots[:, 0].max(), (left.astype(np.int64) + (threshold < _LEAF)).max())
        if furthest >= len(left) or feature.max() >= features or roots[:, 1].max() > _MAX_DEPTH:
            raise file.damaged("trees")
        self._arrays = roots, left, feature, threshold, value

    def __call__(self, rows: Array) -> Array:
        sums = np.zeros(len(rows))
        rows = np.minimum(rows, _LEAF)  # infinity would step past a leaf
        _walk(*self._arrays, rows, np.empty(64, np.uint32), sums)
        return sums


@kernel
def _walk(
    roots: Array,
    left: Array,
    feature: Array,
    threshold: Array,
    value: Array,
    rows: Array,
    at: Array,
    sums: Array,
) -> None:
    """Several rows go down a tree in step, so that the processor overlaps their memory reads."""
    for first in range(0, len(rows), len(at)):
        block, totals = rows[first : first + len(at)], sums[first : first + len(at)]
        for tree in range(len(roots)):
            for row in range(len(block)):
                at[row] = roots[tree, 0]
            for _ in range(roots[tree, 1]):
                for row in range(len(block)):
                    node = at[row]
                    at[row] = left[node] + (block[row, feature[node]] > threshold[node])
            for row in range(len(block)):
                totals[row] += value[at[row]]
