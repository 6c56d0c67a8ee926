"""The default: standardized rates of common words and runs of characters, judged against impostors.

An author's profile is the ridge regression that tells their documents from the other authors'.
"""

from collections.abc import Sequence

import numpy as np

from clamor.processors.analysers.authorship.verifier import LONGEST, Verifier, familiarity
from clamor.processors.analysers.learning.calibration import Scores
from clamor.processors.analysers.learning.vocabulary import Vocabulary, frequent, hashed, joined
from clamor.processors.analysers.task import Arrays
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile

_FEATURES = 20_000
_LONGEST_RUN = 4
_RIDGE = 0.3
_MOST_DOCUMENTS = 2000
_DIRECTIONS = 300
"""So many of the ways in which the known documents vary are kept, to profile further authors."""


class Delta(Verifier):
    signal_count = 3

    def prepare(self, inputs: Sequence[str]) -> list[Array]:
        return [_keys(text[:LONGEST].split()) for text in inputs]

    def fit(self, prepared: Sequence[Array], targets: Array) -> Arrays:
        each = max(5, _MOST_DOCUMENTS // self.classes)
        used = np.concatenate([np.flatnonzero(targets == n)[:each] for n in range(self.classes)])
        prepared, targets = [prepared[n] for n in used], targets[used]
        keys = frequent(np.concatenate([np.unique(keys) for keys in prepared]), 2, _FEATURES)[0]
        vocabulary = Vocabulary(keys)
        rates = np.array([_rates(vocabulary(text), len(keys)) for text in prepared])
        mean, spread = rates.mean(axis=0), rates.std(axis=0) + np.float32(1e-4)
        vectors = _unit((rates - mean) / spread)
        sizes, directions = np.linalg.eigh(vectors @ vectors.T)
        whitening = directions.T / np.sqrt(sizes + np.float32(_RIDGE))[:, None]
        wanted = np.eye(self.classes, dtype=np.float32)[targets]
        return {
            "keys": keys,
            "mean": mean,
            "spread": spread,
            "profiles": (whitening @ wanted).T @ whitening @ vectors,
            "basis": (whitening[-_DIRECTIONS:] @ vectors).astype(np.float16),
        }

    def load(self, file: ModelFile) -> "_Profiles":
        return _Profiles(file, self.classes)

    def signals(self, likeness: Array) -> Array:
        """Likeness, how it stands among the authors, and how it compares with the best other."""
        second, first = np.sort(likeness, axis=1)[:, -2:, None].swapaxes(0, 1)
        rival = np.where(likeness == first, second, first)
        above = likeness - likeness.mean(axis=1, keepdims=True)
        standing = above / (likeness.std(axis=1, keepdims=True) + 1e-6)
        return np.stack([likeness, standing, likeness - rival], axis=-1)

    def accepts(self, likeness: Array, chances: Array) -> Array:
        return chances > 0.5


class _Profiles:
    def __init__(self, file: ModelFile, authors: int) -> None:
        self._vocabulary = Vocabulary(file.array("keys", np.uint32, None))
        size = len(self._vocabulary)
        self._mean = file.array("mean", np.float32, size)
        self._spread = np.maximum(file.array("spread", np.float32, size), 1e-6)
        self._profiles = file.array("profiles", np.float32, authors, size)
        self._basis = file.array("basis", np.float16, None, size).astype(np.float32)

    def __call__(self, texts: Sequence[Array]) -> Scores:
        ids = list(map(self._vocabulary, texts))
        likeness = np.array([self._profiles @ self._vector(text) for text in ids], np.float64)
        return Scores(10 * likeness, np.array(list(map(familiarity, ids))))

    def compare(self, known: Sequence[Array], text: Array) -> float:
        """The same regression, with `known` added to the documents that it was fitted on."""
        vectors = np.array([self._vector(self._vocabulary(keys)) for keys in known])
        own = vectors - vectors @ self._basis.T @ self._basis
        weights = np.linalg.solve(own @ vectors.T + _RIDGE * np.eye(len(own)), np.ones(len(own)))
        return 10 * float(weights @ (own @ self._vector(self._vocabulary(text))))

    def _vector(self, ids: Array) -> Array:
        return _unit((_rates(ids, len(self._mean)) - self._mean) / self._spread)


def _keys(words: list[str]) -> Array:
    """Case and punctuation are kept, since they are part of a style."""
    codes = np.frombuffer(" ".join(words).encode("utf-32-le", "surrogatepass"), np.uint32)
    keys = [hashed(words), codes]
    for size in range(1, _LONGEST_RUN):
        keys.append(joined(keys[-1][:-1], codes[size:]))
    return np.concatenate(keys)


def _rates(ids: Array, size: int) -> Array:
    """The square root evens out the noise in the counts of common and of rare features."""
    counts = np.bincount(ids + 1, minlength=size + 1)[1:].astype(np.float32)
    return np.asarray(np.sqrt(counts / max(len(ids), 1)))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))
