"""Fits the network. Noise on the inputs, which scikit-learn's lacks, keeps it from leaning on any
one feature, and that is what carries over to new kinds of bot."""

from typing import NamedTuple

import numpy as np

from clamor.processors.bots.features import WORDING_FEATURES
from clamor.processors.bots.method import sigmoid
from clamor.processors.bots.network import Network
from clamor.processors.kernel import Array

_UNITS, _BATCH, _STEPS, _RATE = 32, 256, 2000, 0.01


class Recipe(NamedTuple):
    sees_wording: tuple[bool, ...]
    """The members of the ensemble. Some are blind to wording, which dates faster than style."""
    decay: float
    noise: float
    dropout: float


def fit_network(rows: Array, is_bot: Array, weights: Array, recipe: Recipe) -> Network:
    """The mean of several networks, which is itself one wide network."""
    spread = rows.std(axis=0, dtype=np.float64).astype(np.float32)
    mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
    blank = Network(mean, np.where(spread > 1e-4, spread, np.float32(1)), np.empty(0), np.empty(0))
    inputs = np.c_[blank.standardise(rows), np.ones(len(rows), np.float32)]
    hidden, output = [], []
    for seed, sees_wording in enumerate(recipe.sees_wording):
        skipped = 0 if sees_wording else WORDING_FEATURES
        first, second = _member(inputs[:, skipped:], is_bot, weights, recipe, seed)
        hidden.append(np.pad(first, ((skipped, 0), (0, 0))))
        output.append(second / len(recipe.sees_wording))
    return blank._replace(hidden=np.hstack(hidden), output=np.hstack(output))


def _member(
    inputs: Array, is_bot: Array, weights: Array, recipe: Recipe, seed: int
) -> tuple[Array, Array]:
    """AdamW on batches drawn by weight."""
    random = np.random.default_rng(seed)
    width, steps = inputs.shape[1], min(_STEPS, 200 + len(inputs) // 10)
    hidden = random.normal(0, width**-0.5, (width, _UNITS)).astype(np.float32)
    output = random.normal(0, 0.1, _UNITS).astype(np.float32)
    moments = [(np.zeros_like(part), np.zeros_like(part)) for part in (hidden, output)]
    noise = random.normal(0, recipe.noise, (64 * _BATCH, width)).astype(np.float32)
    kept = (random.random(noise.shape) > recipe.dropout) / np.float32(1 - recipe.dropout)
    noise[:, -1], kept[:, -1] = 0, 1  # the bias
    batches = random.choice(len(inputs), (steps, _BATCH), p=weights / weights.sum())
    for step, batch in enumerate(batches):
        at = random.integers(len(noise) - _BATCH)
        noisy = (inputs[batch] + noise[at : at + _BATCH]) * kept[at : at + _BATCH]
        active = np.maximum(noisy @ hidden, 0)
        error = (sigmoid(active @ output) - is_bot[batch]) / _BATCH
        gradients = noisy.T @ (np.outer(error, output) * (active > 0)), error @ active
        rate = _RATE * (1 - step / steps)
        for part, gradient, (mean, square) in zip(
            (hidden, output), gradients, moments, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            part -= rate * (mean / (np.sqrt(square) + 1e-7) + recipe.decay * part)
    return hidden, output
