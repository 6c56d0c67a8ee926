"""Nine networks for topics, as one module, and their majority vote.

Elnagar, Einea and Al-Debsi, "Automatic Text Tagging of Arabic News Articles Using Ensemble Deep
Learning Models", ICNLSP 2019.
"""

import logging
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from clamor.processors.analysers.classification import Classifier
from clamor.processors.analysers.learning import neural
from clamor.processors.analysers.learning.calibration import Scores
from clamor.processors.analysers.learning.vocabulary import Vocabulary, frequent, hashed
from clamor.processors.analysers.task import Arrays, nested, part_of
from clamor.processors.analysers.texts import NetworkOptions
from clamor.processors.analysers.texts.words import words
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile
from clamor.processors.probabilities import softmax

log = logging.getLogger(__name__)

_PADDING, _RARE = range(2)


class Design(NamedTuple):
    convolutions: int
    cell: type[nn.GRU | nn.LSTM] | None
    pooling: str
    layers: int = 1
    directions: int = 1


DESIGNS = {
    "cnn": Design(3, None, "max"),
    "gru": Design(0, nn.GRU, "last", layers=2),
    "lstm": Design(0, nn.LSTM, "last"),
    "bigru": Design(0, nn.GRU, "last", directions=2),
    "bilstm": Design(0, nn.LSTM, "last", directions=2),
    "hangru": Design(0, nn.GRU, "attention", layers=2),
    "hanlstm": Design(0, nn.LSTM, "attention"),
    "cgru": Design(1, nn.GRU, "max"),
    "clstm": Design(1, nn.LSTM, "max"),
}


class TopicNetwork(nn.Module):
    """Random embeddings, dropout, convolutions, a recurrent layer, pooling, dropout, softmax."""

    def __init__(self, design: Design, words: int, classes: int, options: NetworkOptions) -> None:
        super().__init__()
        size, self.pooling = options.size, design.pooling
        self.embed = nn.Embedding(words, size, padding_idx=_PADDING)
        nn.init.uniform_(self.embed.weight, -0.05, 0.05)
        self.dropout = nn.Dropout(options.dropout)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(size, size, 5, padding=2) for _ in range(design.convolutions)
        )
        self.recurrent: Any = design.cell and design.cell(
            size, size, design.layers, batch_first=True, bidirectional=design.directions == 2
        )
        if design.pooling == "attention":
            self.attend = neural.Attention(size)
        self.output = nn.Linear(size * design.directions, classes)

    def forward(self, ids: Tensor) -> Tensor:
        states = self.dropout(self.embed(ids))
        for convolution in self.convolutions:
            states = convolution(states.mT).relu().mT
        if self.recurrent:
            states, _ = self.recurrent(states)
        if self.pooling == "max":
            pooled = states.amax(dim=1)
        elif self.pooling == "attention":
            pooled = self.attend(states, ids != _PADDING)
        else:  # a backward pass ends at the first word
            size = self.embed.embedding_dim
            pooled = torch.cat([states[:, -1, :size], states[:, 0, size:]], dim=1)
        logits: Tensor = self.output(self.dropout(pooled))
        return logits


class Tagger(Classifier):
    slow = True

    def prepare(self, inputs: Sequence[str]) -> list[Array]:
        most, stop_words = self.options.tokens, self.options.stop_words
        return [hashed(words(text[: most * 30], stop_words)[:most]) for text in inputs]

    def fit(self, prepared: Sequence[Array], targets: Array) -> Arrays:
        options, seen = self.options, np.concatenate(prepared)
        keys = frequent(seen, 1 if len(seen) < 10_000 else 2, options.vocabulary)[0]
        network = neural.seeded(lambda: self._network(len(keys)))
        ids = self._ids(prepared, Vocabulary(keys))
        weights = neural.fit_classifier(network, ids, targets, options.epochs, options.rate, 32)
        return {"keys": keys, **weights}

    def load(self, file: ModelFile) -> Callable[[Sequence[Array]], Scores]:
        vocabulary = Vocabulary(file.array("keys", np.uint32, None))
        network = neural.restored(lambda: self._network(len(vocabulary)), file)

        def score(prepared: Sequence[Array]) -> Scores:
            ids = self._ids(prepared, vocabulary)
            known = (ids > _RARE).sum(dim=1) / (ids != _PADDING).sum(dim=1).clamp(min=1)
            return Scores(neural.classify(network, ids).numpy(), known.numpy()[:, None])

        return score

    def _network(self, words: int) -> TopicNetwork:
        return TopicNetwork(DESIGNS[self.method], words + 2, self.classes, self.options)

    def _ids(self, prepared: Sequence[Array], vocabulary: Vocabulary) -> Tensor:
        """Padded at the front, as Keras does, so that a recurrent layer ends on a word."""
        ids = np.zeros((len(prepared), self.options.tokens), np.int64)
        for row, keys in zip(ids, prepared, strict=True):
            row[len(row) - len(keys) :] = vocabulary(keys) + 2
        return torch.from_numpy(ids)


class Vote(Tagger):
    def members(self) -> dict[str, Tagger]:
        return {n: Tagger(n, self.options, self.classes) for n in self.options.members.split(",")}

    def fit(self, prepared: Sequence[Array], targets: Array) -> Arrays:
        arrays: Arrays = {}
        for name, member in self.members().items():
            log.info("Training %s.", name)
            arrays |= nested(name, member.fit(prepared, targets))
        return arrays

    def load(self, file: ModelFile) -> Callable[[Sequence[Array]], Scores]:
        members = [member.load(part_of(file, name)) for name, member in self.members().items()]

        def score(prepared: Sequence[Array]) -> Scores:
            each = [member(prepared) for member in members]
            return Scores(majority(np.stack([s.logits for s in each])), each[0].familiarity)

        return score


def majority(logits: Array) -> Array:
    """Votes for each class. The members' mean chance, worth less than a vote, breaks ties."""
    votes = np.eye(logits.shape[-1])[logits.argmax(axis=-1)].sum(axis=0)
    return np.asarray(votes + softmax(logits).mean(axis=0))
