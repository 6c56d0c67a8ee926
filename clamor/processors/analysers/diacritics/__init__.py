"""Diacritics: the short vowels, shadda and sukun of Arabic text, by a CRF over each word's letters.

Hamed and Zesch, "Automatic Diacritization as Prerequisite Towards the Automatic Generation of
Arabic Lexical Recognition Tests", ICNLSP 2019. The default adds features and a hidden layer.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta

from clamor.errors import ClamorError
from clamor.processors.analysers.diacritics import errors, features
from clamor.processors.analysers.diacritics.lexicon import TAGS, Lexicon
from clamor.processors.analysers.diacritics.marks import DAMMA, KASRA, Letters, unmarked
from clamor.processors.analysers.diacritics.marks import marked as marked
from clamor.processors.analysers.diacritics.model import (
    PIECE,
    Crf,
    Diacritizer,
    logits_of,
    marks_of,
)
from clamor.processors.analysers.learning import chain as chain
from clamor.processors.analysers.learning import metrics, sparse
from clamor.processors.analysers.learning.calibration import Calibration, Scores
from clamor.processors.analysers.learning.splits import held_out, picked
from clamor.processors.analysers.learning.splits import lots as lots
from clamor.processors.analysers.learning.vocabulary import Vocabulary, frequent
from clamor.processors.analysers.results import UNKNOWN as UNKNOWN
from clamor.processors.analysers.task import Arrays, Options, Report, Task
from clamor.processors.analysers.task import Finding as Finding
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile
from clamor.processors.probabilities import calibration_error

_RECIPES = {
    "default": sparse.Recipe(
        hidden=79, rate=0.05, dropout=0.3, hidden_dropout=0.15, gain=4, batch=64
    ),
    "paper": sparse.Recipe(rate=0.2, batch=64),
}
_LEAST_WORDS = 100


class CrfOptions(Options, frozen=True):
    epochs: Annotated[int, Meta(ge=1)] = 8
    features: Annotated[int, Meta(ge=1, le=3_000_000)] = 450_000


class Seen(NamedTuple):
    errors: Counter[str]
    score: float
    right: float


class Diacritics(Task):
    """An example is a text with its marks."""

    name = "diacritics"
    methods = dict.fromkeys(_RECIPES, CrfOptions)

    def fit(self, examples: Sequence[str], method: str, options: Any) -> Arrays:
        pieces = [piece for text in examples for piece in PIECE.findall(text)]
        texts = list(map(Letters.of, pieces))
        # A text that is mostly bare would teach the model to leave letters bare.
        vowelled = np.array([2 * np.count_nonzero(t.marks) > t.arabic().sum() > 0 for t in texts])
        texts, pieces = picked(texts, vowelled), picked(pieces, vowelled)
        if (words := sum(len(text.words()) - 1 for text in texts)) < _LEAST_WORDS or not texts[1:]:
            raise ClamorError(
                f"Too few examples: {words} Arabic words in {len(texts)} texts have their"
                f" diacritics. Training needs at least {_LEAST_WORDS}, in two texts or more."
            )
        held = next(held_out([""] * len(texts), pieces, slow=True))
        held &= held.cumsum() <= 50
        arrays = _fit(picked(texts, ~held), method, options)
        crf, shown = Crf(ModelFile(method, arrays)), picked(texts, held)
        chances, _, known = crf(shown, keep=False)
        sizes = np.array([text.arabic().sum() for text in shown])
        shares = (np.add.reduceat(known, sizes.cumsum() - sizes, dtype=int) / sizes).repeat(sizes)
        scores = Scores(logits_of(chances), shares[:, None])
        return arrays | Calibration.fit(scores, _tagged(shown, crf.tags)).arrays()

    def load(self, file: ModelFile) -> Diacritizer:
        self.options_of(file)
        return Diacritizer(file)

    def observe(self, model: Diacritizer, examples: Sequence[str]) -> list[Seen]:
        """A text that comes out `unknown` counts as left bare."""
        bare, seen = list(map(unmarked, examples)), []
        for true, text, [found] in zip(examples, bare, model(bare), strict=True):
            counts = errors.count(true, found.label if found.score else text)
            right = 1 - counts["strict_der"] / max(counts["strict_der of"], 1)
            seen.append(Seen(counts, found.score, right))
        return seen

    def measure(self, observed: list[Seen]) -> Report:
        total, given = Counter[str](), [seen for seen in observed if seen.score]
        for seen in observed:
            total.update(seen.errors)
        return {
            "examples": len(observed),
            **errors.rates(total),
            "unknown": metrics.share(len(observed) - len(given), len(observed)),
            "calibration_error": calibration_error(
                [seen.score for seen in given], [seen.right for seen in given]
            ),
        }


def _fit(texts: Sequence[Letters], method: str, options: CrfOptions) -> Arrays:
    sheet, marks = features.Sheet(texts), marks_of(texts)
    tags = frequent(marks, 1, TAGS - 1)[0]
    arrays, truth = {"tags": tags, "trigrams": np.unique(sheet.trigrams())}, _tagged(texts, tags)
    if method == "paper":
        keys = features.paper(sheet)
    else:
        morphology = features.Morphology(sheet)
        lexicon, guesses = Lexicon.fit(
            morphology.entries(), features.ENTERED, truth, sheet.text[sheet.word]
        )
        keys = morphology.features(guesses)
        # The vowel of heh follows the one before. With tags of its own, transitions learn that.
        tags = np.append(tags, np.array([DAMMA, KASRA], np.uint8))
        arrays |= lexicon.arrays() | {"tags": tags}
    vocabulary = Vocabulary(frequent(keys.ravel(), 2, options.features)[0])
    rows, shape = sparse.Rows.of(vocabulary(keys)), (len(vocabulary), len(tags))
    recipe = _RECIPES[method]._replace(epochs=options.epochs)
    network = sparse.fit(rows, _tagged(texts, tags), shape, recipe, sheet.bounds)
    return arrays | {"keys": vocabulary.keys} | network.arrays()


def _tagged(texts: Sequence[Letters], tags: Array) -> Array:
    """Heh takes the last tag that fits. A slip of the pen, which fits none, takes the first."""
    fits = marks_of(texts)[:, None] == tags
    is_heh = np.concatenate([text.codes[text.arabic()] == ord("ه") for text in texts])
    last = (fits * np.arange(len(tags))).argmax(axis=1)
    return np.asarray(np.where(is_heh, last, fits.argmax(axis=1)))
