"""A fitted CRF, and what marks whole texts with it."""

import re
from collections.abc import Sequence

import numpy as np

from clamor.processors.analysers.diacritics import features
from clamor.processors.analysers.diacritics.lexicon import Lexicon
from clamor.processors.analysers.diacritics.marks import Letters, marked
from clamor.processors.analysers.learning import chain, sparse
from clamor.processors.analysers.learning.calibration import Calibration
from clamor.processors.analysers.learning.splits import lots
from clamor.processors.analysers.learning.vocabulary import Vocabulary
from clamor.processors.analysers.results import UNKNOWN
from clamor.processors.analysers.task import Finding
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile
from clamor.processors.probabilities import softmax

_AT_ONCE = 20_000
PIECE = re.compile(r"(?s).{1,2000}\Z|.{1,2000}\n|.{1,2000}\s|.{1,2000}[\u064b-\u0652\u0640]*")
_FOREIGN = re.compile("[\u0679-\u06d3]")
"""The letters that Persian, Urdu and others add."""


class Crf:
    def __init__(self, file: ModelFile) -> None:
        self._lexicon = Lexicon.load(file) if file.method == "default" else None
        self.tags = file.array("tags", np.uint8, None)
        self._vocabulary = Vocabulary(file.array("keys", np.uint32, None))
        self._trigrams = Vocabulary(file.array("trigrams", np.uint32, None))
        self._network = sparse.Network.load(file, len(self._vocabulary), len(self.tags))

    def __call__(self, texts: Sequence[Letters], keep: bool) -> tuple[Array, Array, Array]:
        """For each Arabic letter: the tags' chances, the best path, and if its trigram is known."""
        sheet, transitions = features.Sheet(texts), self._network.transitions
        logits = self._network(sparse.Rows.of(self._vocabulary(self._keys(sheet))))
        if keep:
            given = marks_of(texts)[:, None]
            logits += np.float32(30) * ((given > 0) & (given == self.tags))
        chances = chain.marginals(logits, transitions, sheet.bounds)[0]
        path = chain.best_path(logits, transitions, sheet.bounds)
        return chances, path, self._trigrams(sheet.trigrams()) >= 0

    def _keys(self, sheet: features.Sheet) -> Array:
        if self._lexicon is None:
            return features.paper(sheet)
        morphology = features.Morphology(sheet)
        return morphology.features(self._lexicon(morphology.entries()))


class Diacritizer:
    def __init__(self, file: ModelFile) -> None:
        self._crf, self._calibration = Crf(file), Calibration.load(file)

    def __call__(self, texts: Sequence[str]) -> list[list[Finding]]:
        pieces = [PIECE.findall(text) for text in texts]
        flat = [piece for own in pieces for piece in own]
        done = (p for lot in lots(list(map(len, flat)), _AT_ONCE) for p in self._mark(flat[lot]))
        return [[self._join([next(done) for _ in own])] for own in pieces]

    def _mark(self, pieces: list[str]) -> list[tuple[str, Array]]:
        """Each with sums over its letters: all, chances, known trigrams and foreign letters."""
        texts = list(map(Letters.of, pieces))
        arabic = [text.arabic() for text in texts]
        ends = np.cumsum([0, *(mask.sum() for mask in arabic)])
        if not ends[-1]:
            return [(piece, np.zeros(4)) for piece in pieces]
        chances, path, known = self._crf(texts, keep=True)
        sure = softmax(logits_of(chances) * self._calibration.scale)[range(len(path)), path]
        added, done = self._crf.tags[path] * (marks_of(texts) == 0), []
        for piece, text, mask, a, b in zip(pieces, texts, arabic, ends, ends[1:], strict=False):
            sums = b - a, sure[a:b].sum(), known[a:b].sum(), len(_FOREIGN.findall(piece))
            done.append((marked(piece, text.places[mask], added[a:b]), np.array(sums)))
        return done

    def _join(self, pieces: list[tuple[str, Array]]) -> Finding:
        letters, sure, known, foreign = sum((sums for _, sums in pieces), np.zeros(4))
        if not self._calibration.familiar(np.array([[known / max(letters + 3 * foreign, 1)]]))[0]:
            return Finding(UNKNOWN, 0)
        return Finding("".join(text for text, _ in pieces), float(sure / letters))


def marks_of(texts: Sequence[Letters]) -> Array:
    return np.concatenate([text.marks[text.arabic()] for text in texts])


def logits_of(chances: Array) -> Array:
    return np.asarray(np.log(chances + np.float32(1e-9)))
