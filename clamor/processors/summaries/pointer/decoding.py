"""Writes a summary by beam search."""

import numpy as np
import torch
from torch import Tensor

from clamor.processors.modelfile import ModelFile
from clamor.processors.summaries.analysis import Analysis, Text
from clamor.processors.summaries.budget import Budget
from clamor.processors.summaries.method import Unsuited
from clamor.processors.summaries.pointer.network import Memory, Network, Prediction
from clamor.processors.summaries.pointer.shape import Shape
from clamor.processors.summaries.pointer.vocabulary import END, START, Source, Vocabulary, tokens

_BEAM = 3


class Pointer:
    def __init__(self, file: ModelFile) -> None:
        self._shape = shape = Shape(*file.array("shape", np.int64, len(Shape._fields)).tolist())
        words = file.array("words", np.uint8, None).tobytes().decode(errors="replace").split("\n")
        if len(words) != shape.vocabulary or min(shape[:-1]) < 1 or shape.size % 2:
            raise file.damaged("shape")
        if shape.layers > len(file.arrays) or shape.size > 1 << 20:  # too much even to lay out
            raise file.damaged("shape")
        self._vocabulary = Vocabulary(words)
        with torch.device("meta"):  # so that a wrong shape is noticed before it takes memory
            self._network = Network(shape).eval()
        weights = {
            name: torch.from_numpy(file.array(name, np.float32, *blank.shape))
            for name, blank in self._network.state_dict().items()
        }
        self._network.load_state_dict(weights, assign=True)

    def __call__(self, text: Analysis, budget: Budget) -> str:
        source = self._vocabulary.source(tokens(text.text, self._shape.source_tokens))
        with torch.inference_mode():
            ids = self._search(source, min(self._shape.summary_tokens, budget.words))
        written = Text(self._vocabulary.text(ids, source.extra))
        if not len(written.tokens):
            raise Unsuited("The model wrote no words.")
        return written.passage(0, written.spans[: budget.sentences][-1][1])

    def _search(self, source: Source, longest: int) -> list[int]:
        """The hypothesis with the best mean log probability."""
        memory, state = self._network.encode(torch.tensor([source.ids]))
        paths, scores = torch.tensor([[START]]), torch.zeros(1)
        finished: list[tuple[float, list[int]]] = []
        for step in range(longest):
            prediction, state = self._network.decode(paths[:, -1:], step, memory, state)
            may_end = step >= self._shape.fewest_tokens
            totals = scores[:, None] + _distribution(prediction, memory, source, may_end).log()
            scores, best = totals.flatten().topk(_BEAM - len(finished))
            rows, words = best // totals.shape[1], best % totals.shape[1]
            paths = torch.cat([paths[rows], words[:, None]], 1)
            done = (words == END) | (step == longest - 1)
            finished += zip((scores[done] / (step + 1)).tolist(), paths[done].tolist(), strict=True)
            if done.all():
                break
            paths, scores, state = paths[~done], scores[~done], state.of(rows[~done])
        return [word for word in max(finished)[1] if word > END]


def _distribution(prediction: Prediction, memory: Memory, source: Source, may_end: bool) -> Tensor:
    """Over the vocabulary and the source's other words."""
    words = torch.nn.functional.pad(prediction.generated[:, 0], (0, len(source.extra)))
    words.scatter_add_(1, memory.ids.expand(len(words), -1), prediction.copied[:, 0])
    words[:, : END if may_end else END + 1] = 0
    return words
