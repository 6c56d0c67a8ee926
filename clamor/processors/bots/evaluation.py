"""Scores a model on labelled accounts, by giving their posts to the stream's own processor."""

from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from clamor.events import Post
from clamor.processors.bots.columns import to_columns
from clamor.processors.bots.distortions import distortions, unseen_distortions
from clamor.processors.bots.labelled import Labelled
from clamor.processors.bots.processor import Bots
from clamor.processors.kernel import Array

PREVALENCE = 0.05
_BINS, _CHUNK = 10, 200


def evaluate(bots: Bots, accounts: Sequence[Labelled], posts: int | None = None) -> dict[str, Any]:
    """Figures on each account's first `posts`. One that has nothing to be measured on is None."""
    is_bot = np.array([account.is_bot for account in accounts])
    timelines = [account.posts[:posts] for account in accounts]
    scores, verdicts = _judge(bots, timelines)
    scored = ~np.isnan(scores)
    found, accused = (
        _share(verdicts[scored & (is_bot == side)] == "bot") for side in (True, False)
    )
    return {
        "accounts": len(accounts),
        "scored": int(scored.sum()),
        **_at_one_half(scores[scored], is_bot[scored]),
        "bots_called_bot": found,
        "humans_called_human": _share(verdicts[scored & ~is_bot] == "human"),
        "humans_called_bot": accused,
        "precision_at_5_percent_bots": _precision(found, accused),
        "distortions": _distorted(bots, [timelines[i] for i in np.flatnonzero(~is_bot)]),
    }


def _judge(bots: Bots, timelines: Sequence[Sequence[Post]]) -> tuple[Array, Array]:
    rows = [
        row
        for first in range(0, len(timelines), _CHUNK)
        for row in bots.process(
            {("", str(i)): posts for i, posts in enumerate(timelines[first : first + _CHUNK])}, {}
        )
    ]
    return np.array([row.score for row in rows], float), np.array([r.verdict for r in rows], str)


def _at_one_half(scores: Array, is_bot: Array) -> dict[str, float | None]:
    both = is_bot.any() and not is_bot.all()
    return {
        "accuracy": _share((scores >= 0.5) == is_bot),
        "f1": round(float(f1_score(is_bot, scores >= 0.5)), 4) if is_bot.any() else None,
        "auc": round(float(roc_auc_score(is_bot, scores)), 4) if both else None,
        "calibration_error": calibration_error(scores, is_bot) if len(scores) else None,
    }


def calibration_error(scores: Array, is_bot: Array) -> float:
    """The gap between score and share of bots, averaged over ten bins of equal width."""
    bins = np.minimum(scores * _BINS, _BINS - 1).astype(int)
    return round(float(np.abs(np.bincount(bins, scores - is_bot)).sum() / len(scores)), 4)


def _precision(found: float | None, accused: float | None) -> float | None:
    if found is None or accused is None or not found + accused:
        return None
    return round(PREVALENCE * found / (PREVALENCE * found + (1 - PREVALENCE) * accused), 4)


def _distorted(bots: Bots, humans: list[Sequence[Post]]) -> dict[str, dict[str, Any]]:
    random = Random(0)
    kept: dict[str, list[list[Post]]] = {}
    for posts in humans:
        symbols = to_columns(posts).symbols
        cuts = distortions(posts, symbols, random) | unseen_distortions(posts, symbols)
        for name, places in cuts.items():
            kept.setdefault(name, []).append([posts[place] for place in places])
    figures = {}
    for name, timelines in kept.items():
        scores, verdicts = _judge(bots, timelines)
        accused = verdicts[~np.isnan(scores)] == "bot"
        figures[name] = {"humans": len(accused), "called_bot": _share(accused)}
    return figures


def _share(cases: Array) -> float | None:
    return round(float(cases.mean()), 4) if len(cases) else None
