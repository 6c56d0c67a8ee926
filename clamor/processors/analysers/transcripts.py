"""Gives each stored transcript its intent."""

from collections.abc import Sequence

import msgspec

from clamor.processors.analysers.catalogue import turned_on
from clamor.processors.analysers.results import Label, digest_of
from clamor.processors.contract import Changes, Rows, Stage
from clamor.processors.speech.results import Transcript
from clamor.settings import Settings

TASK = "intents"
_Place = tuple[str, float]


class TranscriptIntents(Stage):
    """A note says only which transcripts changed, so a label follows the one that stands now."""

    name = "intents"
    kind = "audio"
    results = (Label,)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._intents = turned_on(settings, TASK).get(TASK)
        self.version = self._intents.name if self._intents else ""

    def note(self, changes: Changes) -> bytes | None:
        rows = (*changes.results, *changes.removed)  # with no model too, whose old labels must go
        places = [(row.source, row.start) for row in rows if isinstance(row, Transcript)]
        return msgspec.msgpack.encode(places) if places else None

    def process(self, notes: Sequence[bytes], rows: Rows) -> Changes:
        places = {p for note in notes for p in msgspec.msgpack.decode(note, type=list[_Place])}
        keys = {(source, "", TASK, _part(start)) for source, start in places}
        stale, heard = (
            rows.find(Label, Label.key, keys),
            rows.find(Transcript, Transcript.key, places),
        )
        if not (self._intents and heard):
            standing = {(t.source, t.start, t.text) for t in heard}
            gone = [s for s in stale if (s.source, s.start, s.text) not in standing]
            return Changes(removed=gone)
        name, _, model = self._intents
        labels = [
            _label(transcript, found.label, round(found.score, 4), name)
            for transcript, [found] in zip(heard, model([t.text for t in heard]), strict=True)
        ]
        kept = {(label.source, label.part) for label in labels}
        return Changes(results=labels, removed=[s for s in stale if (s.source, s.part) not in kept])


def _label(heard: Transcript, label: str, score: float, model: str) -> Label:
    key, said = (heard.source, "", TASK, _part(heard.start)), (heard.start, heard.end, heard.text)
    return Label(*key, label, score, *said, model, digest_of(heard.text))


def _part(start: float) -> int:
    return round(start * 1000)
