"""The paper's frame classifier (section 1.1): a perceptron with three hidden layers."""

import numpy as np

from clamor.processors.modelfile import ModelFile
from clamor.processors.probabilities import log_softmax
from clamor.processors.speech.network import Network
from clamor.processors.speech.phonemes import plp
from clamor.processors.speech.spectra import Floats
from clamor.processors.speech.utterances import Samples

PHONEMES = (
    *("SIL", "AA", "AE", "AH", "AO", "AW", "AY", "B", "CH", "D", "DH", "EH", "ER", "EY", "F"),
    *("G", "HH", "IH", "IY", "JH", "K", "L", "M", "N", "NG", "OW", "OY", "P", "R", "S", "SH"),
    *("T", "TH", "UH", "UW", "V", "W", "Y", "Z", "ZH"),
)
SILENCE = 0
REACH = 11
CONTEXT = np.array([-REACH, -7, -4, -2, 0, 2, 4, 7, REACH])
"""The frames around each one that it is shown."""


class FrameClassifier:
    def __init__(self, file: ModelFile) -> None:
        self._network = Network(file, "frame", len(CONTEXT) * plp.WIDTH, len(PHONEMES))

    def __call__(self, samples: Samples) -> Floats:
        """Log probabilities, a row a frame."""
        rows = padded(plp.features(samples))
        shown = rows[np.arange(REACH, len(rows) - REACH)[:, None] + CONTEXT]
        return log_softmax(self._network(shown.reshape(len(shown), -1)))


def padded(rows: Floats) -> Floats:
    return np.pad(rows, ((REACH, REACH), (0, 0)), "edge")
