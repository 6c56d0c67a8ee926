"""Tells English from other languages, which may share most runs of characters with it."""

from collections.abc import Sequence

import numpy as np

from clamor.processors.analysers.learning.ngrams import LONGEST
from clamor.processors.analysers.learning.vocabulary import Vocabulary, hashed
from clamor.processors.analysers.texts.words import function_words, words
from clamor.processors.kernel import Array

_FEWEST_WORDS, _LEAST_SEEN = 4, 0.25


def is_english(texts: Sequence[str]) -> bool:
    found = [word for text in texts[:: -(-len(texts) // 1000) or 1] for word in words(text[:1000])]
    return sum(word in function_words("en") for word in found) > 0.2 * len(found)


def english_words(texts: Sequence[str]) -> Array:
    """The keys of the texts' words and of the function words."""
    found = function_words("en").union(*(words(text[:LONGEST]) for text in texts))
    return np.unique(hashed(found))


def is_foreign(text: str, seen: Vocabulary) -> bool:
    """Whether few of its letters are in words that were seen. Numbers and short texts pass."""
    found = [word for word in words(text) if word.isalpha()]
    if len(found) < _FEWEST_WORDS:
        return False
    sizes = np.array(list(map(len, found)))
    return bool(sizes[seen(hashed(found)) >= 0].sum() < _LEAST_SEEN * sizes.sum())
