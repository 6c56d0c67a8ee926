"""Carries the same speech under many setups and seeds, and sums up with confidence intervals."""

import math
from collections.abc import Callable, Iterable, Sequence
from operator import sub
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.special import stdtrit

from clamor.errors import ClamorError
from clamor.events import SAMPLE_RATE, CallSetup
from clamor.processors.voip.simulation import Samples, simulate

FIGURES = ("mos", "stoi", "network_loss", "residual_loss", "payload_kbps", "added_delay_ms")

Measure = Callable[[Samples, Samples], float]
"""Rates what was heard against what was spoken."""

_PESQ_SAMPLES = 60 * SAMPLE_RATE
"""Its code has room for 50 utterances, so longer sound is rated in equal parts."""


class Interval(NamedTuple):
    mean: float
    margin: float | None
    """Half the width of the 95% confidence interval, by Student's t. None for a single value."""

    @classmethod
    def of(cls, values: Sequence[float]) -> "Interval":
        if (count := len(values)) < 2:
            return cls(values[0], None)
        margin = float(stdtrit(count - 1, 0.975)) * stdev(values) / math.sqrt(count)
        return cls(fmean(values), margin)


def trial(speech: Samples, setup: CallSetup, measures: dict[str, Measure]) -> dict[str, float]:
    heard, call, _ = simulate(speech, setup)
    figures = {name: value for name in FIGURES if (value := getattr(call, name)) is not None}
    return figures | {name: measure(speech, heard) for name, measure in measures.items()}


def trials(
    speech: Sequence[Samples], setup: CallSetup, seeds: int, measures: dict[str, Measure]
) -> list[dict[str, float]]:
    """Seeds count up from the setup's, and take the recordings in turn.

    So every setup meets the same speech and the same losses.
    """
    setups = (replace(setup, seed=setup.seed + n) for n in range(max(seeds, len(speech))))
    return [trial(speech[n % len(speech)], s, measures) for n, s in enumerate(setups)]


def repeat(
    speech: Sequence[Samples], setup: CallSetup, seeds: int, measures: dict[str, Measure]
) -> dict[str, Interval]:
    return summed_up(trials(speech, setup, seeds, measures))


def leaders(scores: Sequence[Sequence[float]]) -> list[int]:
    """Of setups' scores in the same trials: the best setup, then those not clearly behind it.

    Trials differ far more than setups do, so this compares them trial by trial.
    """
    best, *others = sorted(range(len(scores)), key=lambda n: -fmean(scores[n]))
    gaps = {n: Interval.of(list(map(sub, scores[best], scores[n]))) for n in others}
    return [best, *(n for n, gap in gaps.items() if gap.margin is None or gap.mean <= gap.margin)]


def summed_up(trials: Iterable[dict[str, float]]) -> dict[str, Interval]:
    values: dict[str, list[float]] = {}
    for figures in trials:
        for name, value in figures.items():
            values.setdefault(name, []).append(value)
    return {name: Interval.of(some) for name, some in values.items()}


def pesq(spoken: Samples, heard: Samples) -> float:
    """PESQ-WB (ITU-T P.862.2). Its licence keeps it out of the default install."""
    try:
        import pesq as reference
    except ImportError:
        raise ClamorError(
            "PESQ is an extra with its own licence. Install it with: pip install '.[pesq]'"
        ) from None
    if not spoken.any():
        raise ClamorError("PESQ cannot rate silence.")
    parts = math.ceil(len(spoken) / _PESQ_SAMPLES)
    pairs = zip(np.array_split(spoken, parts), np.array_split(heard, parts), strict=True)
    try:
        return fmean(reference.pesq(SAMPLE_RATE, a, b, "wb") if b.any() else 1 for a, b in pairs)
    except reference.PesqError as error:
        raise ClamorError(f"PESQ cannot rate this sound: {type(error).__name__}.") from None
