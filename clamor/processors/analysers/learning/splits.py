"""Deals examples into folds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise, starmap
from typing import TypeVar

import numpy as np
from xxhash import xxh3_64_intdigest

from clamor.errors import ClamorError
from clamor.processors.kernel import Array

T = TypeVar("T")
_ENOUGH = 1500


def deal(strata: Sequence[object], groups: Sequence[str], folds: int) -> Array:
    """Each example's fold. A group stays together, and goes where its strata are scarcest.

    The order of the examples makes no difference.
    """
    members: dict[int, list[int]] = {}
    for number, group in enumerate(groups):
        members.setdefault(xxh3_64_intdigest(group.encode("utf-8", "replace")), []).append(number)
    dealt: list[Counter[object]] = [Counter() for _ in range(folds)]
    sizes, fold_of = [0] * folds, np.empty(len(groups), np.int64)
    for _, numbers in sorted(members.items(), key=lambda item: (-len(item[1]), item[0])):
        own = [strata[number] for number in numbers]
        fold = min(range(folds), key=lambda f: (sum(dealt[f][s] for s in own), sizes[f]))
        dealt[fold].update(own)
        sizes[fold] += len(own)
        fold_of[numbers] = fold
    return fold_of


def held_out(strata: Sequence[object], groups: Sequence[str], slow: bool) -> Iterator[Array]:
    """Masks of examples to calibrate on: a tenth if fitting is slow, else fifths until enough."""
    folds, count, every = deal(strata, groups, 10 if slow else 5), 0, len(set(strata))
    for held in (folds == fold for fold in np.unique(folds)):
        if len(set(picked(strata, ~held))) == every:
            yield held
            count += held.sum()
            if slow or count >= _ENOUGH:
                return
    if not count:
        raise ClamorError(
            "Nothing can be held out to calibrate on, since a label's examples are all the same"
            " text, or all by one speaker. Add others."
        )


def picked(items: Sequence[T], mask: Array) -> list[T]:
    return list(compress(items, mask))


def lots(sizes: Sequence[int] | Array, most: int) -> Iterator[slice]:
    """Runs of items that together have about `most`, so that working memory stays bounded."""
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // most)) + 1
    return starmap(slice, pairwise([0, *cuts.tolist(), len(sizes)]))
