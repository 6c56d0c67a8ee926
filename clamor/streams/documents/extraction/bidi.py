"""Puts a line of Arabic or Hebrew from a PDF, which holds it as drawn, into reading order."""

import re
from collections.abc import Sequence

_RIGHT = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufeff"
"""Scripts that run from right to left, without their digits, which do not."""
_LEFT = "A-Za-z\u00c0-\u052f"
_RIGHT_LETTER, _LEFT_LETTER = re.compile(f"[{_RIGHT}]"), re.compile(f"[{_LEFT}]")
_REVERSED = re.compile(f"[{_RIGHT}\u0660-\u06f9]")
_FORWARD = re.compile(rf"(\d*[{_LEFT}](?:[^{_RIGHT}]*[{_LEFT}\d])?|\d+(?:[.,:/٫٬]\d+)*)")
_MIRRORED = str.maketrans("()[]«»", ")(][»«")
_OPENS, _CLOSES = re.compile(r"\s[(\[«]\w"), re.compile(r"\s[)\]»]\w")


def runs_leftward(text: str) -> bool:
    right = len(_RIGHT_LETTER.findall(text))
    return right > 0 and right > len(_LEFT_LETTER.findall(text)) / 4


def reading_order(runs: Sequence[str]) -> str:
    """Takes a line's runs from left to right. pypdf has reversed each that holds such a script."""
    drawn = "".join(run[::-1] if _REVERSED.search(run) else run for run in runs)
    if not runs_leftward(drawn):
        return "".join(runs)
    parts = _FORWARD.split(drawn)
    parts[::2] = [part[::-1] for part in parts[::2]]
    return "".join(reversed(parts))


def unmirrored(text: str) -> str:
    """Some programs name a bracket by its shape, and others by its meaning."""
    mirrored = len(_CLOSES.findall(text)) > len(_OPENS.findall(text))
    return text.translate(_MIRRORED) if mirrored else text
