"""PocketSphinx's dictionary and trigram model of English, which are read where pip put them."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct
from pocketsphinx import NGramModel, get_model_path, set_loglevel

from clamor.errors import ModelUnavailable
from clamor.processors.converted import cached

LETTERS = "abcdefghijklmnopqrstuvwxyz'"
UNKNOWN = -20.0
"""The log probability of a word that the model lacks."""
_NATS = float(np.log(1.0001))
_FORMAT = 1
"""Change it when the lexicon does, so that the one in the cache is made anew."""


class _Lexicon(Struct):
    """The dictionary, and a tree with a node for each prefix of a word. Node 0 is the root."""

    pronunciations: dict[str, list[str]]
    prefixes: list[str]
    parents: list[int]
    hope: list[float]
    unigram: list[float]


class Language:
    def __init__(self) -> None:
        set_loglevel("FATAL")
        self._model = NGramModel.readfile(get_model_path("en-us/en-us.lm.bin"))
        try:
            path = cached("english", (_FORMAT, version("pocketsphinx")), self._write_lexicon)
            lexicon = msgspec.msgpack.decode(path.read_bytes(), type=_Lexicon)
        except (OSError, msgspec.MsgspecError) as error:
            raise ModelUnavailable(
                f"Cannot use the cache: {error}. Set XDG_CACHE_HOME to another folder."
            ) from None
        self.pronunciations, self.prefixes = lexicon.pronunciations, lexicon.prefixes
        self.children = np.zeros((len(self.prefixes), len(LETTERS)), np.int32)
        """For each node and letter. 0 means none."""
        columns = [LETTERS.index(prefix[-1]) for prefix in self.prefixes[1:]]
        self.children[lexicon.parents, columns] = np.arange(1, len(self.prefixes))
        self.hope = np.array(lexicon.hope)
        """The unigram log probability of the likeliest word that starts so."""
        self.unigram = np.array(lexicon.unigram)

    def log_prob(self, *words: str) -> float:
        """Of the last word, after up to two others."""
        return max(UNKNOWN, float(self._model.prob(words[::-1])) * _NATS)

    def log_prob_between(
        self, before: Sequence[str], words: Sequence[str], after: Sequence[str]
    ) -> float:
        """Of `words` and the next two, which is all that depends on `words`."""
        text = [*before[-2:], *words, *after[:2]]
        places = range(len(before[-2:]), len(text))
        return sum(self.log_prob(*text[max(0, n - 2) : n + 1]) for n in places)

    def _write_lexicon(self, path: Path) -> None:
        spoken: dict[str, list[str]] = {}
        for line in Path(get_model_path("en-us/cmudict-en-us.dict")).read_text().splitlines():
            word, _, phonemes = line.partition(" ")
            spoken.setdefault(word.partition("(")[0], []).append(phonemes)
        scored = ((self.log_prob(word), word) for word in filter(set(LETTERS).issuperset, spoken))
        known = {word: score for score, word in sorted(scored, reverse=True) if score > UNKNOWN}
        nodes, hope = {"": 0}, [0.0]
        for word, score in known.items():
            for size in range(len(word), 0, -1):
                if word[:size] in nodes:
                    break
                nodes[word[:size]] = len(hope)
                hope.append(score)
        parents = [nodes[prefix[:-1]] for prefix in nodes if prefix]
        unigram = [known.get(prefix, -np.inf) for prefix in nodes]
        lexicon = _Lexicon(spoken, list(nodes), parents, hope, unigram)
        path.write_bytes(msgspec.msgpack.encode(lexicon))


@cache
def english() -> Language:
    return Language()
