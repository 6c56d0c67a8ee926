"""The network behind the defaults: a linear model on sparse features, beside one hidden layer.

With no hidden layer it is logistic regression, and trained on sequences it is a CRF.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from clamor.processors.analysers.learning.chain import marginals
from clamor.processors.kernel import Array, kernel
from clamor.processors.modelfile import ModelFile
from clamor.processors.probabilities import softmax

_LEAST_STEPS = 200
_STRONGEST_MOVE = 40
"""Transitions are exponentiated, and two are multiplied, in 32 bits."""


class Rows(NamedTuple):
    """Row n has the features `ids[bounds[n]:bounds[n + 1]]`. Negative ones are skipped."""

    bounds: Array
    ids: Array
    values: Array

    @classmethod
    def of(cls, ids: Array, values: Array | None = None) -> "Rows":
        """From matrices with one row for each example. Values are 1 unless given."""
        values = np.ones(ids.size, np.float32) if values is None else values.astype(np.float32)
        return cls(np.arange(len(ids) + 1) * ids.shape[1], ids.ravel(), values.ravel())

    def matrix(self, features: int) -> Any:
        """As scipy has it."""
        from scipy.sparse import csr_matrix

        ids, shape = (
            np.where(self.ids < 0, features, self.ids),
            (len(self.bounds) - 1, features + 1),
        )
        return csr_matrix((self.values, ids, self.bounds), shape)[:, :features]

    def beside(self, dense: Array, first: int) -> "Rows":
        """With the columns of `dense` as further features, numbered from `first`."""
        count, width = dense.shape
        at = np.repeat(self.bounds[1:], width)
        return Rows(
            self.bounds + np.arange(count + 1) * width,
            np.insert(self.ids, at, np.tile(np.arange(first, first + width), count)),
            np.insert(self.values, at, dense.ravel()),
        )


class Recipe(NamedTuple):
    hidden: int = 0
    epochs: int = 10
    rate: float = 0.5
    dropout: float = 0.0
    """The share of its features that an example loses each time it is seen."""
    hidden_dropout: float = 0.0
    batch: int = 16
    """Examples, or sequences, in a step."""
    gain: float = 1.0
    """Scales the output weights at the start, and so the hidden layer's share of the learning."""


class Network:
    """Each feature's row of `table` adds to the logits, and then to the hidden units."""

    def __init__(self, table: Array, bias: Array, output: Array, transitions: Array) -> None:
        self.table, self.bias, self.output, self.transitions = table, bias, output, transitions
        self.classes = len(transitions)

    @classmethod
    def linear(cls, weights: Array, bias: Array) -> Self:
        size = len(bias)
        output, transitions = np.zeros((0, size), np.float32), np.zeros((size, size), np.float32)
        return cls(weights, bias.astype(np.float32), output, transitions)

    @classmethod
    def load(cls, file: ModelFile, features: int, classes: int) -> Self:
        table = file.array("table", np.float16, features, None).astype(np.float32)
        hidden = table.shape[1] - classes
        output = np.zeros((0, classes), np.float32)
        return cls(
            table,
            file.array("bias", np.float32, table.shape[1]),
            file.array("output", np.float32, hidden, classes) if hidden else output,
            file.array("transitions", np.float32, classes, classes, within=_STRONGEST_MOVE),
        )

    def arrays(self) -> dict[str, Array]:
        small = {"bias": self.bias, "output": self.output, "transitions": self.transitions}
        return {"table": self.table.astype(np.float16), **small}

    def __call__(self, rows: Rows) -> Array:
        sums = self.sums(rows, np.arange(len(rows.bounds) - 1), 0, 0)
        return np.asarray(sums[:, : self.classes] + self.hidden(sums) @ self.output)

    def sums(self, rows: Rows, chosen: Array, dropout: float, seed: int) -> Array:
        sums = np.tile(self.bias, (len(chosen), 1))
        _gather(*rows, chosen, self.table, float(dropout), seed, sums)
        return sums

    def hidden(self, sums: Array) -> Array:
        return np.maximum(sums[:, self.classes :], 0)


def fit(
    rows: Rows,
    targets: Array,
    shape: tuple[int, int],
    recipe: Recipe,
    sequences: Array | None = None,
) -> Network:
    """AdaGrad on the log-likelihood. `shape` is the number of features and of classes.

    `sequences` holds the bounds of runs of rows whose targets depend on each other.
    """
    descent = _Descent(*shape, recipe, sequences is not None)
    bounds = np.arange(len(targets) + 1) if sequences is None else sequences
    starts, sizes = bounds[:-1], np.diff(bounds)
    steps = -(-len(starts) // recipe.batch)
    epochs = max(recipe.epochs, -(-_LEAST_STEPS // steps))
    for epoch in range(epochs):
        for step, batch in enumerate(
            np.array_split(descent.random.permutation(len(starts)), steps)
        ):
            within = np.append(0, sizes[batch].cumsum())
            chosen = np.arange(within[-1]) + np.repeat(starts[batch] - within[:-1], sizes[batch])
            pace = min(1, 2 - 2 * (epoch + step / steps) / epochs)
            descent.step(rows, chosen, targets[chosen], within, pace)
    return descent.network


class _Descent:
    def __init__(self, features: int, classes: int, recipe: Recipe, chained: bool) -> None:
        self.random = np.random.default_rng(0)
        self._recipe, self._chained = recipe, chained
        width = classes + recipe.hidden
        self.network = network = Network(
            np.zeros((features, width), np.float32),
            np.float32(0.01) * (np.arange(width) >= classes),
            self.random.standard_normal((recipe.hidden, classes), np.float32)
            * (recipe.gain / width**0.5),
            np.zeros((classes, classes), np.float32),
        )
        self._dense = network.bias, network.output, network.transitions
        self._dense_squares = [np.full_like(weights, 0.1) for weights in self._dense]
        self._squares = np.full(features, 1e-3, np.float32)

    def step(self, rows: Rows, chosen: Array, targets: Array, bounds: Array, pace: float) -> None:
        network, recipe, seed = self.network, self._recipe, int(self.random.integers(1 << 30))
        sums = network.sums(rows, chosen, recipe.dropout, seed)
        hidden = network.hidden(sums)
        kept = (hidden > 0) & (
            self.random.random(hidden.shape, np.float32) >= recipe.hidden_dropout
        )
        gate = kept * np.float32(1 / (1 - recipe.hidden_dropout))
        hidden *= gate
        logits = sums[:, : network.classes] + hidden @ network.output
        if self._chained:
            error, moves = marginals(logits, network.transitions, bounds)
            follows = np.delete(np.arange(len(chosen)), bounds[:-1])
            np.subtract.at(moves, (targets[follows - 1], targets[follows]), 1)
        else:
            error, moves = softmax(logits), None
        error[np.arange(len(chosen)), targets] -= 1
        back = np.hstack([error, (error @ network.output.T) * gate])
        gradients = back.sum(axis=0), hidden.T @ error, moves
        for weights, squares, gradient in zip(
            self._dense, self._dense_squares, gradients, strict=True
        ):
            if gradient is not None:
                squares += gradient * gradient
                weights -= 0.05 * pace * gradient / np.sqrt(squares)
        sizes = np.einsum("ij,ij->i", back, back)
        dropout, rate = float(recipe.dropout), float(recipe.rate * pace)
        _scatter(*rows, chosen, network.table, dropout, seed, back, sizes, self._squares, rate)


@kernel
def _dropped(at: int, dropout: float, seed: int) -> bool:
    """The same on the way forward and on the way back."""
    mixed = (at + seed) * 0x2545F4914F6CDD1D
    return ((mixed ^ mixed >> 29) * 0x5851F42D4C957F2D >> 40 & 0xFFFF) < dropout * 0x10000


@kernel
def _gather(
    bounds: Array,
    ids: Array,
    values: Array,
    chosen: Array,
    table: Array,
    dropout: float,
    seed: int,
    sums: Array,
) -> None:
    for n in range(len(chosen)):
        total = sums[n]
        for at in range(bounds[chosen[n]], bounds[chosen[n] + 1]):
            if ids[at] >= 0 and not (dropout and _dropped(at, dropout, seed)):
                value, weights = np.float32(values[at] / (1 - dropout)), table[ids[at]]
                for unit in range(len(total)):
                    total[unit] += value * weights[unit]


@kernel
def _scatter(
    bounds: Array,
    ids: Array,
    values: Array,
    chosen: Array,
    table: Array,
    dropout: float,
    seed: int,
    gradients: Array,
    sizes: Array,
    squares: Array,
    rate: float,
) -> None:
    """A feature has one step size. An example that is already right is passed over."""
    for n in range(len(chosen)):
        gradient = gradients[n]
        for at in range(bounds[chosen[n]], bounds[chosen[n] + 1]) if sizes[n] > 1e-6 else range(0):
            if ids[at] >= 0 and not (dropout and _dropped(at, dropout, seed)):
                value, weights = values[at] / (1 - dropout), table[ids[at]]
                squares[ids[at]] += value * value * sizes[n]
                step = np.float32(rate * value / np.sqrt(squares[ids[at]]))
                for unit in range(len(gradient)):
                    weights[unit] -= step * gradient[unit]
