"""Inference in a linear-chain conditional random field (Lafferty et al., 2001).

Sequences lie end to end, and `bounds` holds where each starts and where the last ends.
"""

import numpy as np

from clamor.processors.kernel import Array, kernel
from clamor.processors.probabilities import softmax


def marginals(logits: Array, transitions: Array, bounds: Array) -> tuple[Array, Array]:
    """The chance of each tag at each place, and the expected count of each transition."""
    emitted, moves = softmax(logits) + np.float32(1e-20), np.exp(transitions)
    before, after = np.zeros_like(emitted), np.zeros_like(emitted)
    _sweep(emitted, moves, bounds, 1, before)
    _sweep(emitted, np.ascontiguousarray(moves.T), bounds, -1, after)
    joint = before * emitted * after
    total = joint.sum(axis=1, keepdims=True)
    came = before * emitted
    came /= came.sum(axis=1, keepdims=True)
    goes = emitted * after / total
    goes[bounds[:-1]] = 0
    return joint / total, moves * (came[:-1].T @ goes[1:])


def best_path(logits: Array, transitions: Array, bounds: Array) -> Array:
    path = np.empty(len(logits), np.int64)
    _viterbi(logits.copy(), transitions, bounds, path)
    return path


@kernel
def _sweep(emitted: Array, moves: Array, bounds: Array, step: int, incoming: Array) -> None:
    """What reaches each place from its neighbour, whose belief is scaled to a sum of 1."""
    tags = len(moves)
    for sequence in range(len(bounds) - 1):
        size = bounds[sequence + 1] - bounds[sequence]
        at = bounds[sequence] if step > 0 else bounds[sequence + 1] - 1
        for tag in range(tags):
            incoming[at, tag] = 1
        for _ in range(size - 1):
            total = np.float32(0)
            for tag in range(tags):
                total += incoming[at, tag] * emitted[at, tag]
            for tag in range(tags):
                share = incoming[at, tag] * emitted[at, tag] / total + np.float32(1e-12)
                for other in range(tags):
                    incoming[at + step, other] += share * moves[tag, other]
            at += step


@kernel
def _predecessor(scores: Array, transitions: Array, tag: int) -> int:
    best = 0
    for other in range(1, len(scores)):
        if scores[other] + transitions[other, tag] > scores[best] + transitions[best, tag]:
            best = other
    return best


@kernel
def _viterbi(scores: Array, transitions: Array, bounds: Array, path: Array) -> None:
    tags = len(transitions)
    for sequence in range(len(bounds) - 1):
        first, last = bounds[sequence], bounds[sequence + 1] - 1
        for at in range(first, last):
            for tag in range(tags):
                best = scores[at, 0] + transitions[0, tag]
                for other in range(1, tags):
                    best = max(best, scores[at, other] + transitions[other, tag])
                scores[at + 1, tag] += best
        path[last] = 0
        for tag in range(tags):
            if scores[last, tag] > scores[last, path[last]]:
                path[last] = tag
        for at in range(last - 1, first - 1, -1):
            path[at] = _predecessor(scores[at], transitions, path[at + 1])
