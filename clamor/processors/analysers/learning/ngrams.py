"""Texts as TF-IDF over their words, pairs of words, runs of characters and punctuation."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from clamor.processors.analysers.learning.sparse import Rows
from clamor.processors.analysers.learning.splits import lots
from clamor.processors.analysers.learning.vocabulary import MOST, Vocabulary, frequent
from clamor.processors.kernel import Array, kernel
from clamor.processors.modelfile import ModelFile
from clamor.processors.summaries.analysis.characters import IDEOGRAPH, MARK, SPACE, classify

LONGEST = 20_000
"""The characters of a text that are read."""
_RUN, _WORD, _PUNCTUATION = range(3)
_SPACE = ord(" ")
_AT_ONCE = 500_000


class Grams(NamedTuple):
    shortest: int = 2
    longest: int = 5
    """Runs of characters, within a word and the spaces around it."""
    reach: int = 1
    """A word is paired with each of so many before it."""
    lead: float = 0.0
    """What the first words of a text count for, beyond the others."""
    words: float = 1.0
    punctuation: float = 0.0
    """The weights of these, where that of a run of characters is 1."""


class Keys(NamedTuple):
    """Each text's distinct features. A key's last two bits tell what sort it is."""

    bounds: Array
    keys: Array
    counts: Array


def extract(texts: Sequence[str], grams: Grams) -> Keys:
    cut = [text[:LONGEST] for text in texts]
    sizes = np.fromiter(map(len, cut), np.int64, len(cut)) + 1
    parts = [_extract(cut[lot], sizes[lot], grams) for lot in lots(sizes, _AT_ONCE)]
    lengths, keys, counts = map(np.concatenate, zip(*parts, strict=True))
    return Keys(np.append(0, lengths.cumsum()), keys, counts)


def _extract(texts: list[str], sizes: Array, grams: Grams) -> tuple[Array, Array, Array]:
    codes, kinds = classify("\f".join(texts))
    each = 2 * (grams.longest - grams.shortest + 1) + grams.reach + 3
    keys, counts = np.empty(len(codes) * each, np.uint32), np.empty(len(codes) * each, np.float32)
    slots = np.full(2 << int(sizes.max(initial=1) * each).bit_length(), -1, np.int32)
    word, recent = np.empty(42, np.uint32), np.empty(grams.reach + 1, np.int64)
    ends = np.zeros(len(texts) + 1, np.int64)
    shape = grams.shortest, grams.longest, float(grams.lead), grams.punctuation > 0
    _scan(codes, kinds, sizes, *shape, word, recent, slots, keys, counts, ends)
    return np.diff(ends), keys[: ends[-1]].copy(), counts[: ends[-1]].copy()


class Tfidf:
    def __init__(self, grams: Grams, keys: Array, idf: Array, pivot: float) -> None:
        self.grams, self.vocabulary = grams, Vocabulary(keys)
        self._idf, self._pivot = idf, pivot

    @classmethod
    def fit(cls, found: Keys, grams: Grams, most: int = MOST) -> Self:
        texts = len(found.bounds) - 1
        keys, counts = frequent(found.keys, 1 if len(found.keys) < 100_000 else 2, min(most, MOST))
        idf = (1 + np.log((1 + texts) / (1 + np.append(counts, 1)))).astype(np.float32)
        norms = cls(grams, keys, idf, 0).weigh(found)[1]
        return cls(grams, keys, idf, float(np.quantile(norms, 0.02)))

    @classmethod
    def load(cls, file: ModelFile) -> Self:
        keys = file.array("keys", np.uint32, None)
        *sizes, lead, words, punctuation, pivot = file.array("grams", np.float64, 7)
        shortest, longest, reach = map(int, sizes)
        if not (0 < shortest <= longest < 10 and 0 <= reach < 10 and lead >= 0):
            raise file.damaged("grams")
        grams = Grams(shortest, longest, reach, lead, words, punctuation)
        return cls(grams, keys, file.array("idf", np.float32, len(keys) + 1), pivot)

    def arrays(self) -> dict[str, Array]:
        grams = np.array([*self.grams, self._pivot], np.float64)
        return {"keys": self.vocabulary.keys, "idf": self._idf, "grams": grams}

    def weigh(self, found: Keys) -> tuple[Rows, Array, Array]:
        """The rows, their lengths before scaling, and the share of each that the model knows.

        Unknown features count towards a row's length, and a text shorter than nearly all that
        were trained on is not scaled up. So little evidence makes little confidence.
        """
        ids, texts = self.vocabulary(found.keys), len(found.bounds) - 1
        values, norms, known = np.empty(len(ids), np.float32), np.empty(texts), np.empty(texts)
        sorts = np.array([1, self.grams.words, self.grams.punctuation, 0], np.float64)
        _weigh(*found, ids, self._idf, sorts, float(self._pivot), values, norms, known)
        return Rows(found.bounds, ids, values), norms, known


@kernel
def _add(
    key: int,
    sort: int,
    weight: float,
    first: int,
    end: int,
    mask: int,
    slots: Array,
    keys: Array,
    counts: Array,
) -> int:
    """Count a key for the text whose keys begin at `first`. Earlier texts' slots are free."""
    key = key >> 32 & 0xFFFFFFFC | sort
    at = (key * 0x2545F491 >> 24) & mask
    while slots[at] >= first:
        if keys[slots[at]] == key:
            counts[slots[at]] += weight
            return end
        at = (at + 1) & mask
    slots[at], keys[end], counts[end] = end, key, weight
    return end + 1


@kernel
def _mix(key: int, code: int) -> int:
    return ((key ^ key >> 23) + code) * 0x5851F42D4C957F2D


@kernel
def _scan(
    codes: Array,
    kinds: Array,
    sizes: Array,
    shortest: int,
    longest: int,
    lead: float,
    punctuation: bool,
    word: Array,
    recent: Array,
    slots: Array,
    keys: Array,
    counts: Array,
    ends: Array,
) -> None:
    at = end = 0
    word[0] = _SPACE
    for text in range(len(sizes)):
        first, size, words, mask = end, 1, 0, 1
        while mask < sizes[text] * (len(keys) // len(codes)):
            mask = 2 * mask + 1
        for _ in range(sizes[text]):
            kind, code = kinds[at], codes[at]
            at += 1
            if kind <= IDEOGRAPH and kind != MARK and size < len(word) - 1:
                word[size] = code
                size += 1
            if punctuation and IDEOGRAPH < kind < SPACE:  # with how it is spaced
                mark = _mix(_mix(code, kinds[at - 2]), kinds[at])
                end = _add(mark, _PUNCTUATION, 1.0, first, end, mask, slots, keys, counts)
            if size == 1 or kind <= MARK:
                continue
            word[size], whole, weight = _SPACE, 1, 1 + lead * 30 / (30 + words)
            for start in range(size + 1):
                whole, run = _mix(whole, word[start]), 2
                for length in range(1, min(longest, size + 1 - start) + 1):
                    run = _mix(run, word[start + length - 1])
                    if length >= shortest:
                        end = _add(run, _RUN, weight, first, end, mask, slots, keys, counts)
            end = _add(whole, _WORD, weight, first, end, mask, slots, keys, counts)
            for back in range(1, min(words + 1, len(recent))):
                pair = _mix(_mix(recent[(words - back) % len(recent)], back == 1), whole)
                end = _add(pair, _WORD, weight, first, end, mask, slots, keys, counts)
            recent[words % len(recent)] = whole
            size, words = 1, words + 1
        ends[text + 1] = end


@kernel
def _weigh(
    bounds: Array,
    keys: Array,
    counts: Array,
    ids: Array,
    idf: Array,
    sorts: Array,
    pivot: float,
    values: Array,
    norms: Array,
    known: Array,
) -> None:
    """An unknown feature, -1, takes the last of `idf`."""
    for text in range(len(norms)):
        total = wording = familiar = 0.0
        for at in range(bounds[text], bounds[text + 1]):
            value = np.sqrt(counts[at]) * idf[ids[at]] * sorts[keys[at] & 3]
            values[at] = value
            total += value * value
            if keys[at] & 3 != _PUNCTUATION:
                wording += value * value
                familiar += value * value * (ids[at] >= 0)
        norms[text], known[text] = np.sqrt(total), familiar / max(wording, 1e-9)
        for at in range(bounds[text], bounds[text + 1]):
            values[at] /= max(norms[text], pivot)
