"""Fits the wording model: one for each fold, which never saw that fold, and one on everything."""

from collections.abc import Sequence

import numpy as np

from clamor.processors.bots.columns import abridge, to_columns
from clamor.processors.bots.fitting.families import FOLDS
from clamor.processors.bots.labelled import Labelled
from clamor.processors.bots.wording import BITS, descend, users
from clamor.processors.kernel import Array

_BAG, _BAGS_PER_ACCOUNT, _PASSES, _RATE = 2, 6, 24, 3.0
_FEWEST_USERS = 20
"""What fewer families wrote gets no weight, so the model cannot give away one person's words."""


def fit_wording(
    accounts: Sequence[Labelled], family: Array, fold: Array, importance: Array
) -> tuple[Array, float]:
    """Returns int8 weights, a row for each model, and their scale.

    The loss is on two posts of an account together, since many a single post could be anyone's.
    """
    columns = abridge(to_columns([post for account in accounts for post in account.posts]))
    sizes = np.array([len(account.posts) for account in accounts])
    bounds = np.r_[0, sizes.cumsum()]
    used_by = users(columns, family.repeat(sizes))
    rarity = np.log(1.5 * (family.max() + 1) / (used_by + 1)) / 2
    rates = (rarity * (used_by >= _FEWEST_USERS)).astype(np.float32)
    is_bot = np.array([account.is_bot for account in accounts], np.float32)
    # A small set's bots are few programs on few topics, which must not become signs of a bot.
    importance = np.where(is_bot, np.minimum(importance, 1.5), importance)
    # Short timelines are drawn as often as long ones, and would be learnt by heart.
    steps = (importance * np.minimum(sizes / 60, 1))[:, None] * (fold[:, None] != range(FOLDS + 1))
    weights, random = np.zeros((1 << BITS, FOLDS + 1), np.float32), np.random.default_rng(0)
    for done in range(_PASSES):
        drawn = random.permutation(np.arange(len(accounts)).repeat(_BAGS_PER_ACCOUNT))
        bags = random.integers(bounds[drawn, None], bounds[drawn + 1, None], (len(drawn), _BAG))
        step = steps[drawn] * _RATE * (1 - done / _PASSES)
        descend(columns, bags, is_bot[drawn], step, rates, weights)
    scale = max(float(np.quantile(np.abs(weights), 0.9999)), 1e-3) / 127
    return np.ascontiguousarray((weights.T / scale).round().clip(-127, 127), np.int8), scale
