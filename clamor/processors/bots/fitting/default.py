"""Fits the default model. Calibration, rhythm and thresholds rest on cross-validated scores."""

from collections.abc import Callable, Sequence

import numpy as np

from clamor.processors.bots.default import METHOD, nudge
from clamor.processors.bots.distortions import (
    BARE,
    KEYWORDS,
    NARROW_KEYWORDS,
    NO_LINKS,
    ORIGINALS,
    WHOLE,
)
from clamor.processors.bots.fitting.families import FOLDS, families, folds, importance
from clamor.processors.bots.fitting.logistic import fit_logistic
from clamor.processors.bots.fitting.network import Recipe, fit_network
from clamor.processors.bots.fitting.thresholds import doubts, human_threshold
from clamor.processors.bots.fitting.trees import fit_boosted, trees_of
from clamor.processors.bots.fitting.views import GENERATED, IMITATED, TRANSLATED, Views, views
from clamor.processors.bots.fitting.wording import fit_wording
from clamor.processors.bots.guard import excuse
from clamor.processors.bots.labelled import Labelled
from clamor.processors.bots.method import sigmoid
from clamor.processors.bots.network import Network
from clamor.processors.bots.rhythm import RHYTHMS
from clamor.processors.bots.trees import pack
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile

_NETWORK = Recipe((True, True, True, False, False), decay=0.7, noise=0.3, dropout=0.15)
_GUARD = Recipe((True, False, True, False), decay=0.3, noise=0.15, dropout=0.05)

# What a view of a human and of a bot weighs, where not 1.
_EITHER_VIEWS: dict[str, tuple[float, float]] = {WHOLE: (3, 3), TRANSLATED: (0.5, 0.5)}
_NETWORK_VIEWS = {
    **_EITHER_VIEWS,
    **dict.fromkeys([GENERATED, IMITATED], (0, 0.7)),
    **dict.fromkeys([*BARE, NO_LINKS, *NARROW_KEYWORDS], (0.15, 0.15)),
}
_GUARD_VIEWS = {
    **_EITHER_VIEWS,
    WHOLE: (3, 12),
    GENERATED: (0, 0.1),
    IMITATED: (0, 0),  # these look just like filtered humans
    # A keyword picks out a person's most repetitive posts.
    **dict.fromkeys([*KEYWORDS, *NARROW_KEYWORDS], (4, 0.15)),
    **dict.fromkeys(ORIGINALS, (3, 1)),
    **dict.fromkeys([*BARE, NO_LINKS], (4, 0.5)),
}


def fit_default(accounts: Sequence[Labelled], report: Callable[[str], None]) -> ModelFile:
    """Every post must have text."""
    report("Finding near twins")
    family = families(accounts)
    fold, weight = folds(accounts, family), importance(accounts, family)
    report("Fitting the wording model")
    tables, scale = fit_wording(accounts, family, fold, weight)
    report("Measuring distorted timelines")
    seen = views(accounts, tables, fold, scale)
    fold, weight = fold[seen.account], weight[seen.account]
    report("Fitting and cross-validating the network")
    network, logits = _fit(seen, fold, _weigh(seen, weight, _NETWORK_VIEWS), _NETWORK)
    network, logits = _calibrate(seen, weight, network, logits)
    report("Fitting and cross-validating the guard")
    varied = weight * _rarity(accounts, family)[seen.account]
    guard, guard_logits = _fit_guard(seen, fold, _weigh(seen, varied, _GUARD_VIEWS), logits)
    rhythm = _fit_rhythm(seen, logits, weight)
    shift = nudge(seen.rhythms, rhythm)
    arrays = {
        "wording": tables[FOLDS],
        "wording_scale": np.array([scale]),
        **network.arrays("network"),
        **guard,
        "rhythm": rhythm,
        "human": np.array([human_threshold(seen, sigmoid(logits + shift), weight)]),
        "doubts": doubts(seen, logits + shift, guard_logits + excuse(shift)),
    }
    return ModelFile(METHOD, arrays)


def _rarity(accounts: Sequence[Labelled], family: Array) -> Array:
    """It is the unusual humans who get accused, so the guard attends to them more."""
    humans = np.array([not account.is_bot for account in accounts])
    rarity = np.bincount(family)[family] ** -0.3
    return np.where(humans, rarity / rarity[humans].mean(), 1)


def _weigh(seen: Views, weight: Array, factors: dict[str, tuple[float, float]]) -> Array:
    weight = np.where(np.isin(seen.kind, [GENERATED, IMITATED]), 1, weight)
    for kind, (human, bot) in factors.items():
        weight *= np.where(seen.kind == kind, np.where(seen.is_bot, bot, human), 1)
    return weight


def _fit(seen: Views, fold: Array, weight: Array, recipe: Recipe) -> tuple[Network, Array]:
    """A network fitted on all views, and each view's log odds from one that never saw its fold."""
    logits = np.zeros(len(fold))
    for held in (fold == number for number in range(FOLDS)):
        network = fit_network(seen.rows[~held], seen.is_bot[~held], weight[~held], recipe)
        logits[held] = network(seen.rows[held])
    return fit_network(seen.rows, seen.is_bot, weight, recipe), logits


def _fit_guard(
    seen: Views, fold: Array, weight: Array, suspicion: Array
) -> tuple[dict[str, Array], Array]:
    """As `_fit`, for the mean of a network and boosted trees.

    The guard is asked only about suspects, so the trees see few of the other views.
    """
    network, logits = _fit(seen, fold, weight, _GUARD)
    shown = (weight > 0) & ((suspicion > -1) | (np.arange(len(fold)) % 10 == 0))
    for held in (fold == number for number in range(FOLDS)):
        boosted = fit_boosted(*(part[shown & ~held] for part in (seen.rows, seen.is_bot, weight)))
        logits[held] += boosted.decision_function(seen.rows[held])
    boosted = fit_boosted(seen.rows[shown], seen.is_bot[shown], weight[shown])
    trees = pack(trees_of(boosted, boosted.learning_rate / 2))
    return network._replace(output=network.output / 2).arrays("guard") | trees, logits / 2


def _calibrate(seen: Views, weight: Array, network: Network, odds: Array) -> tuple[Network, Array]:
    whole = seen.kind == WHOLE
    extra, bias = fit_logistic(odds[whole], odds[whole], seen.is_bot[whole], weight[whole])
    scaled = network._replace(output=network.output * (1 + extra))
    return scaled.plus(np.r_[np.zeros(len(network.mean)), bias]), odds * (1 + extra) + bias


def _fit_rhythm(seen: Views, logits: Array, weight: Array) -> Array:
    """Fitted apart and centred, so that merely having times says nothing about an account."""
    timed = (seen.kind == WHOLE) & ~np.isnan(seen.rhythms).any(axis=1)
    rhythms, is_bot = seen.rhythms[timed], seen.is_bot[timed]
    if min(is_bot.sum(), (~is_bot).sum()) < 10:
        return np.zeros((2, RHYTHMS))
    usual = (rhythms[is_bot].mean(axis=0) + rhythms[~is_bot].mean(axis=0)) / 2
    fitted = fit_logistic(rhythms - usual, logits[timed], is_bot, weight[timed])
    return np.array([usual, fitted[:-1]])
