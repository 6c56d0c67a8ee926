"""The wideband E-model (ITU-T G.107.1), with its defaults for noise and loudness, and no echo.

AMR-WB and G.711 have the constants of ITU-T G.113. Opus has none there, so ours are fitted to
PESQ, by `python -m benchmarks voip --parts fit`.
"""

import math
from bisect import bisect_right

_BEST = 129
_G711 = ((0, 35.8),)
_IMPAIRMENTS: dict[str, tuple[tuple[float, float], ...]] = {
    "amr-wb": ((132, 56), (177, 41), (253, 20), (461, 8), (477, 10)),
    "opus": ((120, 81), (144, 60), (168, 44), (200, 16), (216, 10), (240, 6), (320, 2), (640, 0)),
    "pcma": _G711,
    "pcmu": _G711,
}
"""Ie,wb by the bits in a frame."""
_ROBUSTNESS = {"amr-wb": 4.6, "opus": 6.4, "pcma": 25.1, "pcmu": 25.1}
"""Bpl: the percentage of loss that does half of all the harm."""
PARTIAL_LOSS = 0.3
"""What a frame that came in part counts for against a lost one. Chosen to match PESQ."""
DAMAGED_LOSS = {"amr-wb": 0.1, "opus": 1.4}
"""The same for one with a wrong bit, which derails Opus's range decoder for the rest of it."""


def impairment(codec: str, bits: float) -> float:
    """Ie,wb, interpolated between the sizes of frame that have a value."""
    points = _IMPAIRMENTS[codec]
    above = bisect_right(points, (bits, math.inf))
    if above in (0, len(points)):
        return points[-1 if above else 0][1]
    (low, worse), (high, better) = points[above - 1 : above + 1]
    return worse + (better - worse) * (bits - low) / (high - low)


def with_loss(codec: str, impairment: float, loss: float) -> float:
    """Ie,eff,wb."""
    return impairment + (95 - impairment) * 100 * loss / (100 * loss + _ROBUSTNESS[codec])


def delay_impairment(ms: float) -> float:
    """Idle,wb and Idd,wb, for a delay from mouth to ear."""
    gap = _BEST - 10.5 * 117 * (2 * ms + 1) ** -0.25
    x = math.log2(max(ms, 100) / 100)
    absolute = 25 * ((1 + x**6) ** (1 / 6) - 3 * (1 + (x / 3) ** 6) ** (1 / 6) + 2)
    return float(gap / 2 + math.sqrt(gap**2 / 4 + 169) + 1.29 * absolute)


def mos(codec: str, impairment: float, loss: float, delay_ms: float) -> float:
    """From 1 to 4.5.

    >>> round(mos("amr-wb", impairment("amr-wb", 461), loss=0, delay_ms=50), 2)
    4.42
    """
    return score(_BEST - delay_impairment(delay_ms) - with_loss(codec, impairment, loss))


def score(rating: float) -> float:
    r = min(max(rating / 1.29, 0), 100)
    return max(1, 1 + 0.035 * r + r * (r - 60) * (100 - r) * 7e-6)
