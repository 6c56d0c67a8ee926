"""The sentence splitter, and every kernel and extractive method behind it.

Kernels check no bounds, so run it with NUMBA_BOUNDSCHECK=1 and an empty NUMBA_CACHE_DIR.
The first two bytes pick the method and the length. Each later one stands for a piece of text.
"""

from functools import cache
from typing import Any

from clamor.processors.summaries.processor import Summaries
from clamor.settings import Settings
from clamor.streams.documents.records import document, has_word

_METHODS = ("auto", "auto", "auto", "auto", "lead", "fuzzy", "sumsat", "relevance")
_LENGTHS = [("sentences", 1), ("sentences", 14), ("words", 1), ("words", 30), ("ratio", 0.5)]
_PIECES = (
    *" \n\r\f\t\u2029\u200b\u0301\u064e\xa0.,!?…。؟،\"”')-*#•1٣aIiİßوالهيـ東あ🙂\uffff",
    *("the ", "of the ", "The ", "Mr. ", "U.S. ", "no. ", "eels ", "running", "ed", ". ", "\n\n"),
    *(
        "في ",
        "من ",
        "المدرسة ",
        "، و",
        "a" * 700,
        "." * 700,
        "\u064e" * 700,
        "東" * 70,
        "is a " * 40,
    ),
)


def seeds() -> list[bytes]:
    return [bytes([n, n, *range(n, 200, n + 1)]) for n in range(len(_METHODS))]


def check(data: bytes) -> None:
    text = "".join(_PIECES[byte % len(_PIECES)] for byte in data[2:])
    if not has_word(text):
        return
    unit, amount = _LENGTHS[data[1] % len(_LENGTHS)]
    summarize = _processor(_METHODS[data[0] % len(_METHODS)], unit, amount).summarize
    summary = summarize(document("", "", text[:20] * (data[0] > 127), text))
    assert summary.summary
    end = 0
    for sentence in summary.sentences:
        assert end <= sentence.start < sentence.end <= len(text)
        assert sentence.text.split() == text[sentence.start : (end := sentence.end)].split()
    assert unit != "sentences" or len(summary.sentences) <= amount
    assert unit != "words" or len(summary.summary.split()) <= amount


@cache
def _processor(method: Any, unit: str, amount: Any) -> Summaries:
    return Summaries(Settings(summarizer=method, **{unit: amount}))
