"""The processor that labels documents."""

from collections.abc import Iterator, Mapping, Sequence

from clamor.events import Document, Key
from clamor.processors.analysers.catalogue import turned_on
from clamor.processors.analysers.examples import titled
from clamor.processors.analysers.results import Label, digest_of, withdrawal
from clamor.processors.contract import Processor
from clamor.results import Result, Withdrawal
from clamor.settings import Settings

_TITLED = ("topics", "intents")
_TASKS = (*_TITLED, "authorship", "arguments", "diacritics")
_EXCERPT = 200


class Labels(Processor[str, Document]):
    """A document's state is a hash of it, so one that comes again unchanged costs nothing."""

    name = "labels"
    kind = "documents"
    results = (Label, Withdrawal)
    state_type = str

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._models = turned_on(settings, *_TASKS)
        self.version = ",".join(loaded.name for loaded in self._models.values())

    def process(
        self, batch: Mapping[Key, Sequence[Document]], states: dict[Key, str]
    ) -> Iterator[Result]:
        changed = []
        for key, (*_, latest) in batch.items():
            digest = digest_of(f"{latest.title}\0{latest.text}")
            if states.get(key) == digest:
                continue
            for task in _TASKS:  # a model that is off keeps its labels only while the text stays
                kept = "" if task in self._models else digest
                yield withdrawal(latest.document_id, latest.source, task, kept)
            if self._models:
                states[key] = digest
                changed.append((latest, digest))
        for task in self._models if changed else ():
            yield from self._labels(task, changed)

    def _labels(self, task: str, documents: Sequence[tuple[Document, str]]) -> Iterator[Label]:
        name, _, model = self._models[task]
        texts = [titled(d.title, d.text) if task in _TITLED else d.text for d, _ in documents]
        for (document, digest), findings in zip(documents, model(texts), strict=True):
            about = document.document_id, document.source, task
            for part, finding in enumerate(findings):
                score, (start, end) = round(finding.score, 4), finding.span or (None, None)
                text = document.text[start : end or _EXCERPT]
                kept = text if self.settings.store_documents else None
                yield Label(*about, part, finding.label, score, start, end, kept, name, digest)
