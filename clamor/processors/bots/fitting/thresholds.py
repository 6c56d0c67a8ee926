"""Chooses the default model's thresholds from cross-validated scores."""

from collections.abc import Iterator

import numpy as np

from clamor.processors.bots.default import BOT
from clamor.processors.bots.distortions import WHOLE
from clamor.processors.bots.fitting.views import TRANSLATED, Views
from clamor.processors.bots.guard import PROFILES, profiles
from clamor.processors.bots.method import sigmoid
from clamor.processors.kernel import Array

FALSE_ACCUSATIONS = 0.025
"""Less than the 3% promised, since other humans will differ from these."""
MISSES = 0.05
_LARGE = 100
"""In fewer humans, each one moves that share by over a point."""
_STEP = 0.05


def human_threshold(seen: Views, scores: Array, weight: Array) -> float:
    bots = (seen.kind == WHOLE) & seen.is_bot
    lowest = np.quantile(scores[bots], MISSES, weights=weight[bots], method="inverted_cdf")
    return float(np.clip(lowest, 0.1, 0.3))


def doubts(seen: Views, logits: Array, guard: Array) -> Array:
    """For each profile, log odds to ask of the guard that spare enough humans in every group.

    They start out of reach and come down in turns, each for as long as it can.
    """
    accusations = np.where(sigmoid(logits) >= BOT, guard, -np.inf) / _STEP
    profile = profiles(seen.rows)
    groups = [(accusations[group], profile[group], allowed) for group, allowed in _groups(seen)]
    steps = np.full(len(PROFILES), int(accusations.max(initial=0)) + 1)
    for _ in range(steps[0]):
        for lower in np.eye(len(PROFILES), dtype=int):
            tried = steps - lower
            if all((odds >= tried[kinds]).sum() <= allowed for odds, kinds, allowed in groups):
                steps = tried
    return np.asarray(steps * _STEP)


def _groups(seen: Views) -> Iterator[tuple[Array, int]]:
    """The humans under each distortion, in all sets together and in each large one, and how many
    of them may be accused."""
    for kind in np.unique(seen.kind[~seen.is_bot & (seen.kind != TRANSLATED)]):
        humans = (seen.kind == kind) & ~seen.is_bot
        sets = (humans & (seen.source == source) for source in np.unique(seen.source))
        for group in [humans, *(members for members in sets if members.sum() >= _LARGE)]:
            yield group, max(1, int(FALSE_ACCUSATIONS * group.sum()))  # a label can be wrong
