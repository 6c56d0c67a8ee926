"""The processor that labels audio with its language."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct, field

from clamor.events import SAMPLE_RATE, AudioFrame, Key
from clamor.processors.analysers.catalogue import turned_on
from clamor.processors.analysers.results import UNKNOWN, Label, withdrawal
from clamor.processors.contract import Processor
from clamor.processors.speech.order import Order
from clamor.results import Result, Withdrawal
from clamor.settings import Settings

TASK = "spoken-language"


class State(Struct, array_like=True, gc=False):
    order: Order = field(default_factory=Order)
    pending: bytes = b""
    """The segment under way."""
    taken: int = 0
    """The samples before it."""
    logits: list[list[float]] = []
    familiarity: list[list[float]] = []
    """Of each segment so far that held sound."""
    done: bool = False


class Languages(Processor[State, AudioFrame]):
    """A source's label is stored after its first segment, and revised after each further one."""

    name = "languages"
    kind = "audio"
    results = (Label, Withdrawal)
    state_type = State

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._models = turned_on(settings, TASK)
        self.version = ",".join(loaded.name for loaded in self._models.values())

    def process(
        self, batch: Mapping[Key, Sequence[AudioFrame]], states: dict[Key, State]
    ) -> Iterator[Result]:
        for key, frames in batch.items():
            for frame in frames:
                if not (frame.start or frame.silence):  # whether or not the model is on
                    yield withdrawal(frame.source, "", TASK, unless_digest=frame.take)
                if not self._models:
                    continue
                state = states.get(key)
                # A file is always sent whole, and may have been recorded over in between.
                if not state or (state.done and frame.medium and not frame.start):
                    state = states[key] = State()
                if not state.done and frame.silence != "stalled" and self._hear(state, frame):
                    yield self._label(frame, state)

    def _hear(self, state: State, frame: AudioFrame) -> bool:
        """Whether there is a new answer."""
        from clamor.processors.analysers.spoken.segments import MOST, has_sound, segment_bytes

        _, options, model = self._models[TASK]
        order, size, before = state.order, segment_bytes(options.seconds), len(state.logits)
        due = order.flush() if frame.silence else order.add(frame.start, frame.pcm, frame.last)
        state.pending += b"".join(pcm for _, pcm in due)
        ended = order.complete or bool(frame.silence)
        while len(state.pending) >= (1 if ended else size) and len(state.logits) < MOST:
            segment, state.pending = state.pending[:size], state.pending[size:]
            state.taken += len(segment) // 2
            if has_sound(segment):
                logits, familiarity = model.scores([segment])
                state.logits += logits.tolist()
                state.familiarity += familiarity.tolist()
        if ended or len(state.logits) == MOST:
            state.done, state.pending, state.order = True, b"", Order()
        return state.done or len(state.logits) > before

    def _label(self, frame: AudioFrame, state: State) -> Label:
        import numpy as np

        from clamor.processors.analysers.learning.calibration import Scores

        (name, _, model), label, score = self._models[TASK], UNKNOWN, 0.0
        if state.logits:
            means = (np.mean(own, axis=0)[None] for own in (state.logits, state.familiarity))
            [(label, score, _)] = model.calibration.findings(Scores(*means), model.classes)
        score, end = round(score, 4), state.taken / SAMPLE_RATE
        return Label(frame.source, "", TASK, 0, label, score, 0, end, None, name, frame.take)
