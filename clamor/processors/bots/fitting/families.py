"""Finds families of near twins, which must share a fold and should count as less than many.

Labelled sets hold many bots from one program, and often one timeline cut into several accounts.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_matrix
from scipy.spatial.distance import squareform
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize

from clamor.events import Post
from clamor.processors.bots.columns import to_columns
from clamor.processors.bots.labelled import Labelled
from clamor.processors.kernel import Array

FOLDS = 5
_TWINS = 0.3
"""Accounts are related if they are this much as like each other as each is like itself."""
_BLOCK = 3000
"""The most accounts that are clustered. Any others join the family of the nearest of these."""


def families(accounts: Sequence[Labelled]) -> Array:
    """A number for each account. A family holds bots or humans, never both."""
    numbers, is_bot = np.arange(len(accounts)), np.array([a.is_bot for a in accounts])
    even, odd = _halves(accounts)
    for side in (False, True):
        members = np.flatnonzero(is_bot == side)
        family = _cluster(even[members], odd[members])
        if len(set(family)) >= FOLDS:  # or else some folds would lack this class
            numbers[members] = (1 + side) * len(accounts) + family - 1
    return np.unique(numbers, return_inverse=True)[1]


def _cluster(even: csr_matrix, odd: csr_matrix) -> Array:
    """Dividing by the likeness of an account's own halves finds the twins of varied writers too."""
    itself = np.sqrt(np.maximum(np.ravel(even.multiply(odd).sum(axis=1)), 1e-3))
    core = slice(None, None, -(-len(itself) // _BLOCK))

    def likeness(rows: slice) -> Array:
        cosines = (even[rows] @ odd[core].T + odd[rows] @ even[core].T).toarray() / 2
        return np.asarray(cosines / itself[core] / itself[rows, None])

    tree = linkage(squareform(1 - likeness(core).clip(0, 1), checks=False), "average")
    family: Array = fcluster(tree, 1 - _TWINS, "distance")
    if len(family) == len(itself):
        return family
    blocks = (slice(at, at + _BLOCK) for at in range(0, len(itself), _BLOCK))
    return np.concatenate([family[likeness(block).argmax(axis=1)] for block in blocks])


def _halves(accounts: Sequence[Labelled]) -> list[csr_matrix]:
    """Tf-idf of the tokens and pairs of tokens in each account's even posts, and in its odd."""
    hasher = HashingVectorizer(
        lowercase=False,
        token_pattern=r"\w+|[^\w\s]",
        ngram_range=(1, 2),
        alternate_sign=False,
        norm=None,
        dtype=np.float32,
        decode_error="ignore",
    )
    halves = [hasher.transform(_document(a.posts[half::2]) for a in accounts) for half in (0, 1)]
    everyone = np.bincount((halves[0] + halves[1]).indices)
    for counts in halves:
        users = everyone[counts.indices]
        telling = (users > 1) & (users <= max(20, len(accounts) // 10))
        counts.data = np.sqrt(counts.data) * np.log(len(accounts) / users) * telling
        counts.eliminate_zeros()
    return [normalize(counts) for counts in halves]


def _document(posts: Sequence[Post]) -> bytes:
    text, starts, ends, *_ = to_columns(posts)
    return b" ".join(text[start:end].tobytes() for start, end in zip(starts, ends, strict=True))


def folds(accounts: Sequence[Labelled], family: Array) -> Array:
    """Deal out the families, largest first, so each fold has its share of each set and class."""
    sizes, first = np.bincount(family), np.unique(family, return_index=True)[1]
    dealt: Counter[tuple[object, ...]] = Counter()
    fold_of = np.zeros(len(sizes), np.int64)
    for number in np.argsort(-sizes, kind="stable"):
        is_bot, _, source = accounts[first[number]]
        *_, fold = min((dealt[source, is_bot, f], dealt[is_bot, f], f) for f in range(FOLDS))
        fold_of[number] = fold
        dealt.update({(source, is_bot, fold): sizes[number], (is_bot, fold): sizes[number]})
    return fold_of[family]


def importance(accounts: Sequence[Labelled], family: Array) -> Array:
    """Weights with a mean of 1. Twin bots share theirs, and a small set is not drowned."""
    weights = np.bincount(family)[family] ** (-0.7 * np.array([a.is_bot for a in accounts]))
    cells = [f"{account.is_bot} {account.source}" for account in accounts]
    _, cell, sizes = np.unique(cells, return_inverse=True, return_counts=True)
    boost = np.minimum((sizes.max() / sizes) ** (2 / 3), 8)
    weights *= (boost * sizes / np.bincount(cell, weights))[cell]
    return np.asarray(weights / weights.mean())
