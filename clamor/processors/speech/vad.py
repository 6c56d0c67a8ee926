"""Silero's voice activity detector (version 6), in numpy so that it needs no extra."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from clamor.processors.probabilities import sigmoid
from clamor.processors.speech.spectra import Floats

STEP, CONTEXT = 512, 64
"""It judges STEP samples at a time, and is shown the CONTEXT before them too."""

_WIDTH = 128
_REFLECTED = np.pad(np.arange(CONTEXT + STEP), (0, 64), "reflect")
_WINDOWS = _REFLECTED[np.arange(0, 512, 128)[:, None] + np.arange(256)]
_HANN = (np.hanning(257)[:256] / 32768).astype(np.float32)


class Vad:
    """One step at a time, so that no figure depends on how the sound was divided into frames."""

    def __init__(self) -> None:
        with np.load(Path(__file__).parent / "models/silero.npz") as file:
            self._weights: dict[str, Floats] = dict(file)
        self._convolutions = []
        for number, (length, stride) in enumerate([(4, 1), (4, 2), (2, 2), (1, 1)]):
            weight, bias = (self._weights[f"conv{number}_{part}"] for part in ("weight", "bias"))
            taps = np.arange(0, length, stride)[:, None] + np.arange(3)
            matrix = np.ascontiguousarray(weight.transpose(2, 1, 0).reshape(-1, len(weight)))
            self._convolutions.append((taps, matrix, bias))

    @staticmethod
    def memory(stored: bytes = b"") -> Floats:
        """The LSTM's output and cell."""
        return np.frombuffer(stored or bytes(8 * _WIDTH), "<f4").reshape(2, _WIDTH).copy()

    def __call__(self, samples: NDArray[np.int16], memory: Floats) -> float:
        """The probability of speech. `memory` is updated in place."""
        weights = self._weights
        x = np.abs(np.fft.rfft(samples[_WINDOWS] * _HANN))
        for taps, matrix, bias in self._convolutions:
            padded = np.zeros((len(x) + 2, x.shape[1]), np.float32)
            padded[1:-1] = x
            x = np.maximum(padded[taps].reshape(len(taps), -1) @ matrix + bias, 0)
        gates = weights["lstm_weight"] @ np.concatenate([x[0], memory[0]]) + weights["lstm_bias"]
        enter, leave, keep = sigmoid(gates[: 3 * _WIDTH]).reshape(3, _WIDTH)
        memory[1] = keep * memory[1] + enter * np.tanh(gates[3 * _WIDTH :])
        memory[0] = leave * np.tanh(memory[1])
        logit = np.maximum(memory[0], 0) @ weights["output_weight"] + weights["output_bias"]
        return float(sigmoid(logit)[0])
