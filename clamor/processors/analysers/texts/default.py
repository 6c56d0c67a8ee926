"""The defaults for topics and intents."""

import logging
import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from clamor.errors import ClamorError
from clamor.processors.analysers.classification import Classifier
from clamor.processors.analysers.learning import sparse
from clamor.processors.analysers.learning.calibration import Scores
from clamor.processors.analysers.learning.ngrams import LONGEST, Grams, Tfidf, extract
from clamor.processors.analysers.learning.vocabulary import Vocabulary
from clamor.processors.analysers.task import Arrays
from clamor.processors.analysers.texts.dialects import standardized, with_skeletons
from clamor.processors.analysers.texts.wording import english_words, is_english, is_foreign
from clamor.processors.extras import require_neural
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile

log = logging.getLogger(__name__)

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_MOST_WEIGHTS = 30_000_000

_ARTICLES = Grams(4, 4, reach=1, lead=3, words=1.5, punctuation=6)
_BAYES_SHARE = 0.15

_REQUESTS = Grams(2, 4, reach=1)
_RECIPE = sparse.Recipe(hidden=128, epochs=16, rate=0.7, dropout=0.6, hidden_dropout=0.15)
_SURELY_KNOWN = 0.7
"""A text with this share of known features is not looked at word by word."""
_VECTOR_LENGTH = 1.5
_PROBE = "Is this the encoder that the model was trained with?"


class Articles(Classifier):
    """A linear SVM on features weighted by how well they tell classes apart, plus naive Bayes."""

    wary = True

    def fit(self, prepared: Sequence[str], targets: Array) -> Arrays:
        from scipy.sparse import diags
        from sklearn.svm import LinearSVC

        from clamor.processors.analysers.texts.statistical import linear

        found = extract(prepared, _ARTICLES)
        tfidf = Tfidf.fit(found, _ARTICLES, _MOST_WEIGHTS // self.classes)
        rows = tfidf.weigh(found)[0].matrix(len(tfidf.vocabulary))
        shares = rows.T @ np.eye(self.classes, dtype=np.float32)[targets] + 0.01
        shares /= shares.sum(axis=0)
        owners = shares / shares.sum(axis=1, keepdims=True)
        telling = np.sqrt(1.02 + (owners * np.log(owners)).sum(axis=1) / np.log(self.classes))
        weighted = rows @ diags(telling.astype(np.float32))
        strength = 3 * len(targets) / float(weighted.data @ weighted.data)
        with warnings.catch_warnings(action="ignore"):  # that it stopped at its limit of rounds
            svm = LinearSVC(C=strength, tol=0.1, random_state=0).fit(weighted, targets)
        weights, bias = linear(svm)
        weights, bayes = weights.T * telling[:, None], np.log(owners)
        bayes -= bayes.mean(axis=1, keepdims=True)
        weights += _BAYES_SHARE * bayes * (rows @ weights).std() / ((rows @ bayes).std() + 1e-6)
        return tfidf.arrays() | sparse.Network.linear(weights, bias).arrays()

    def load(self, file: ModelFile) -> Callable[[Sequence[str]], Scores]:
        tfidf = Tfidf.load(file)
        network = sparse.Network.load(file, len(tfidf.vocabulary), self.classes)

        def score(prepared: Sequence[str]) -> Scores:
            rows, _, known = tfidf.weigh(extract(prepared, tfidf.grams))
            return Scores(network(rows), known[:, None])

        return score


class Request(NamedTuple):
    text: str
    vector: Array


class Requests(Classifier):
    """A network with one hidden layer, on n-grams and, with an encoder, on a sentence vector."""

    wary = True

    def prepare(self, inputs: Sequence[str]) -> list[Request]:
        texts = [with_skeletons(standardized(text[:LONGEST])) for text in inputs]
        return list(map(Request, texts, self._encode(inputs)))

    def fit(self, prepared: Sequence[Request], targets: Array) -> Arrays:
        texts, vectors = [r.text for r in prepared], np.array([r.vector for r in prepared])
        found = extract(texts, _REQUESTS)
        tfidf = Tfidf.fit(found, _REQUESTS, _MOST_WEIGHTS // (self.classes + _RECIPE.hidden))
        space = _whitening(vectors, targets) if vectors.size else {}
        rows = tfidf.weigh(found)[0].beside(_projected(vectors, **space), len(tfidf.vocabulary))
        shape = len(tfidf.vocabulary) + vectors.shape[1], self.classes
        arrays = tfidf.arrays() | space | sparse.fit(rows, targets, shape, _RECIPE).arrays()
        if is_english(texts):
            arrays["english"] = english_words(texts)
        return arrays | ({"probe": self._encode([_PROBE])[0]} if space else {})

    def load(self, file: ModelFile) -> Callable[[Sequence[Request]], Scores]:
        tfidf, [probe] = Tfidf.load(file), self._encode([_PROBE])
        if size := len(probe):
            then = file.array("probe", np.float32, None)
            if len(then) != size or then @ probe < 0.98:
                raise ClamorError(
                    f"The encoder {self.options.encoder} has changed since {file.origin} was"
                    " trained. Train it again."
                )
        shapes = {"centre": (size,), "axes": (size, size)} if size else {}
        space = {key: file.array(key, np.float64, *shape) for key, shape in shapes.items()}
        network = sparse.Network.load(file, len(tfidf.vocabulary) + size, self.classes)
        english = "english" in file.arrays and Vocabulary(file.array("english", np.uint32, None))

        def score(prepared: Sequence[Request]) -> Scores:
            rows, _, known = tfidf.weigh(extract([r.text for r in prepared], tfidf.grams))
            if english:
                for n in np.flatnonzero(known < _SURELY_KNOWN).tolist():
                    known[n] *= not is_foreign(prepared[n].text, english)
            vectors = _projected(np.array([r.vector for r in prepared]), **space)
            return Scores(network(rows.beside(vectors, len(tfidf.vocabulary))), known[:, None])

        return score

    def _encode(self, texts: Sequence[str]) -> Array:
        if self.options.encoder == "none":
            return np.zeros((len(texts), 0))
        require_neural(f"A model with the encoder {self.options.encoder}")
        from clamor.processors.analysers.texts.encoder import Encoder

        return Encoder(self.options.encoder, self.options.layers)(texts)


def suitable_encoder(texts: Sequence[str]) -> str:
    """For English, if the neural extra is there."""
    if not is_english(texts):
        return "none"
    try:
        require_neural("A better model for English")
    except ClamorError as error:
        log.warning("%s", error)
        return "none"
    return ENGLISH_ENCODER


def _whitening(vectors: Array, targets: Array) -> Arrays:
    """Shrinks the directions in which the requests of one intent differ among themselves."""
    vectors = vectors.astype(np.float64)
    means = np.array([vectors[targets == n].mean(axis=0) for n in range(targets.max() + 1)])
    sizes, axes = np.linalg.eigh(np.cov((vectors - means[targets]).T))
    return {"centre": vectors.mean(axis=0), "axes": axes / np.sqrt(sizes + sizes.mean() / 2 + 1e-9)}


def _projected(vectors: Array, centre: Array | None = None, axes: Array | None = None) -> Array:
    if centre is not None and axes is not None:
        vectors = (vectors - centre) @ axes
        vectors *= _VECTOR_LENGTH / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
    return vectors.astype(np.float32)
