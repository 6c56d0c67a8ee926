"""Adjusts a fitted default model to a few more labels, without the data that it was fitted on.

Both networks get one linear correction. It is held near zero, so it is small where they are
already right, and the thresholds never become less careful.
"""

from collections.abc import Sequence

import numpy as np

from clamor.processors.bots.default import METHOD, Default, nudge
from clamor.processors.bots.distortions import WHOLE
from clamor.processors.bots.fitting.families import FOLDS, folds
from clamor.processors.bots.fitting.logistic import fit_logistic
from clamor.processors.bots.fitting.thresholds import doubts
from clamor.processors.bots.fitting.views import views
from clamor.processors.bots.guard import excuse
from clamor.processors.bots.labelled import Labelled
from clamor.processors.modelfile import ModelFile

_EACH, _ALL = 0.2, 4.0
"""The most that one account, and all together, weigh against the ridge. A stronger correction
accuses humans who are unlike the labelled ones."""


def fit_adjusted(accounts: Sequence[Labelled], file: ModelFile) -> ModelFile:
    """Every post must have text."""
    base = Default(file)
    table = np.zeros(len(accounts), int)
    seen = views(accounts, base.wording[None], table, base.wording_scale, synthetic=False)
    shift = nudge(seen.rhythms, base.rhythm)
    logits, inputs = base.network(seen.rows) + shift, base.network.standardise(seen.rows)
    # Analysts label what they look at, mostly suspects. That must not move everyone's odds.
    weight = np.where(seen.kind == WHOLE, 3, 1) / np.bincount(seen.account)[seen.account]
    totals = np.bincount(seen.is_bot, weight)
    weight *= min(_EACH, _ALL / len(accounts))
    weight *= np.where(seen.is_bot, min(1, totals[0] / totals[1]), 1)

    fold, correction = folds(accounts, np.arange(len(accounts)))[seen.account], np.zeros(len(shift))
    for held in (fold == number for number in range(FOLDS)):
        fitted = fit_logistic(inputs[~held], logits[~held], seen.is_bot[~held], weight[~held])
        correction[held] = inputs[held] @ fitted[:-1] + fitted[-1]
    needed = doubts(seen, logits + correction, base.guard(seen.rows) + excuse(shift) + correction)
    fitted = fit_logistic(inputs, logits, seen.is_bot, weight)
    arrays = {
        **base.network.plus(fitted).arrays("network"),
        **base.guard.network.plus(fitted).arrays("guard"),
        "doubts": np.maximum(base.guard.doubts, needed),
    }
    return ModelFile(METHOD, {**file.arrays, **arrays})
