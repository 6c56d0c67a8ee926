"""Phoneme confidence, after Punnoose A K, "A Probabilistic Approach for Confidence Scoring in
Speech Recognition".
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clamor.processors.modelfile import ModelFile
from clamor.processors.probabilities import sigmoid
from clamor.processors.speech.network import Network
from clamor.processors.speech.phonemes import evidence
from clamor.processors.speech.phonemes.chunks import Chunks, chunks_of
from clamor.processors.speech.phonemes.classifier import FrameClassifier
from clamor.processors.speech.phonemes.odds import Odds
from clamor.processors.speech.spectra import Floats
from clamor.processors.speech.utterances import Samples


class Phonetics(NamedTuple):
    log_probs: Floats
    """A row a frame."""
    chunks: Chunks
    log_odds: NDArray[np.float64]
    confidence: NDArray[np.float64]


class Phonetician:
    def __init__(self, file: ModelFile) -> None:
        self.name = file.name
        self._classifier = FrameClassifier(file)
        self._odds = Odds(file)
        self._calibrator = Network(file, "chunk", evidence.WIDTH)

    def __call__(self, samples: Samples) -> Phonetics:
        log_probs = self._classifier(samples)
        chunks = chunks_of(log_probs)
        log_odds = self._odds(chunks)
        logits = self._calibrator(evidence.of(log_probs, chunks, log_odds))
        return Phonetics(log_probs, chunks, log_odds, sigmoid(logits[:, 0].astype(np.float64)))
