"""Turns text into terms. This is done here, so that both databases find the same rows.

A term is a short hash of a word's stem. An index keeps deleted entries in its files until it next
merges them, so it must never be given the words of a post that may be deleted.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import product
from threading import Lock

import Stemmer
from xxhash import xxh3_64_intdigest

from clamor.errors import BadRequest

VERSION = 4
"""Change it with anything here that changes a term. Indexes are then built anew."""
MAX_WORDS, MAX_CHARACTERS = 32, 1000

# Scripts that are written without spaces, and pictographs, make a word of each character.
_SINGLE = "\u0e01-\u0e30\u2600-\u27bf\u3041-\u30ff\u3400-\u9fff\U0001f300-\U0001faff"
_WORD = re.compile(rf"[{_SINGLE}]|[^\W_{_SINGLE}]+")
_ENDING = re.compile(r"(?<=\w)['’]s\b")
_PREFIXES = re.compile(r"^(?:(?:[وف]?(?:[بك]?ال|لل))+(?=\w\w))?(?:و+(?=\w{3}))?")
_QUOTED = re.compile(r'["“”«»]([^"“”«»]*)["“”«»]|([^\s"“”«»]+)')
_SPELLINGS = str.maketrans("ٱىةیک", "ايهيك", "ـ")
_PAIRS = list(map("".join, product("abcdefghijklmnopqrstuvwxyzbdfhjl", repeat=2)))
_CACHED = 40

_stemmer, _stemming = Stemmer.Stemmer("english", 0), Lock()


def terms(text: str) -> str:
    """The term of each word in order, with spaces between."""
    return " ".join(filter(None, terms_of_each(text.split())))


def terms_of_each(runs: Sequence[str]) -> Iterator[str]:
    """The `terms` of each run of characters between spaces."""
    short = max(map(len, runs), default=0) < _CACHED
    return map(_cached if short else _cached_if_short, runs)


def phrases(words: str) -> list[str]:
    """What a row must hold. Words in double quotes stand together, and no other sign is special."""
    if len(words) <= MAX_CHARACTERS:
        found = [terms(quoted or run) for quoted, run in _QUOTED.findall(words)]
        if len(" ".join(found).split()) <= MAX_WORDS:
            return list(dict.fromkeys(filter(None, found)))
    raise BadRequest(f"A search takes at most {MAX_WORDS} words and {MAX_CHARACTERS:,} characters.")


def _terms(run: str) -> str:
    """Without case, diacritics, the English ending, and in Arabic the prefixes and letter forms."""
    plain = run if run.isascii() else "".join(map(_plain, unicodedata.normalize("NFKD", run)))
    words = _WORD.findall(_ENDING.sub("", plain.casefold()))
    with _stemming:
        stems = _stemmer.stemWords(words)
    if not plain.isascii():
        stems = [_PREFIXES.sub("", stem) for stem in stems]
    return " ".join(map(_hash, stems))


_cached = lru_cache(1 << 17)(_terms)


def _cached_if_short(run: str) -> str:
    return _cached(run) if len(run) < _CACHED else _terms(run)


@cache
def _plain(character: str) -> str:
    if unicodedata.category(character) in ("Mn", "Cf"):
        return ""
    return str(unicodedata.decimal(character, character.translate(_SPELLINGS)))


def _hash(stem: str) -> str:
    """Ten letters, some 46 bits, which every tokenizer leaves as they are."""
    bits = xxh3_64_intdigest(stem.encode())
    return "".join([_PAIRS[bits >> shift & 1023] for shift in (54, 44, 34, 24, 14)])
