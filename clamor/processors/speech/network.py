"""Multilayer perceptrons as plain arrays. Several of one shape may be averaged."""

from collections.abc import Mapping
from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clamor.processors.modelfile import ModelFile
from clamor.processors.speech.spectra import Floats

Arrays = dict[str, NDArray[Any]]
CLIP = 6
"""Inputs are held within so many deviations, so that odd sound cannot give a wild score."""


class Network:
    def __init__(self, file: ModelFile, name: str, inputs: int, outputs: int = 1) -> None:
        self._mean = file.array(f"{name}_mean", np.float32, inputs)
        self._spread = file.array(f"{name}_spread", np.float32, inputs)
        self._layers: list[tuple[Floats, Floats]] = []
        members = None
        for n in takewhile(lambda n: f"{name}_weight{n}" in file.arrays, count()):
            weight = file.array(f"{name}_weight{n}", np.float16, members, inputs, None)
            members, _, inputs = weight.shape
            bias = file.array(f"{name}_bias{n}", np.float16, members, 1, inputs)
            self._layers.append((weight.astype(np.float32), bias.astype(np.float32)))
        if inputs != outputs or self._spread.min() <= 0:
            raise file.damaged(name)

    def __call__(self, rows: NDArray[Any]) -> Floats:
        """Logits, a row for each row."""
        x = np.clip((rows - self._mean) / self._spread, -CLIP, CLIP).astype(np.float32)
        for weight, bias in self._layers[:-1]:
            x = np.maximum(x @ weight + bias, 0)
        weight, bias = self._layers[-1]
        return np.asarray((x @ weight + bias).mean(axis=0))


def named(name: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    return {f"{name}_{key}": array for key, array in arrays.items()}
