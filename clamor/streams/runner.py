"""Feeds the pipeline from files or stored posts, with no broker."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Self

from clamor.settings import Settings
from clamor.storage.positions import PositionMoved
from clamor.storage.store import Store
from clamor.streams.batch import Batch
from clamor.streams.bundle import Bundle
from clamor.streams.commit import STORED_POSTS, Tally
from clamor.streams.files import source_name
from clamor.streams.inputs import Progress, for_each_file
from clamor.streams.kind import Kind
from clamor.streams.pipeline import Pipeline

_OUTAGE_SECONDS = 60
"""A file can be resumed, so give up on the database in the end. A pipe cannot, so wait."""
_SMALL_FILE = 1 << 20


@dataclass
class Report:
    tallies: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    """For each kind of event."""
    unreadable: list[str] = field(default_factory=list)
    """Files, each with the reason."""
    unchanged: int = 0
    """Files that were read before, and hold nothing more."""
    other_setup: bool = False
    """Whether a file was first read with another model or other settings."""

    @property
    def read_any(self) -> bool:
        tallies = self.tallies.values()
        return bool(self.unchanged) or any(t.stored or t.known or t.deleted for t in tallies)


class Runner:
    """Reads files of any kind. Leaving the `with` block finishes the second stages.

    With `again`, files are read from their top, and all that they name is processed anew.
    """

    def __init__(self, store: Store, settings: Settings, again: bool = False) -> None:
        self.report = Report()
        self._store = store
        self._settings = settings
        self._again = again
        self._pipelines: dict[str, Pipeline] = {}
        self._bundles: dict[Kind, Bundle] = defaultdict(Bundle)
        self._background = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *rest: object) -> None:
        self._background.close()
        for pipeline in () if error else self._pipelines.values():
            pipeline.drain()

    def read_files(self, files: Sequence[Path], kind: str | None = None) -> None:
        """Store what the files hold beyond their stored positions."""
        self.report.unreadable += for_each_file(files, kind, self._read)
        self._store_bundles()

    def read_stored_posts(self) -> None:
        pipeline, arrival = self._pipeline("posts"), 0
        while True:
            with self._store.reading() as session:
                posts, reached = session.posts.after(arrival)
            if reached == arrival:
                return
            arrival = reached
            batch = Batch(lambda _: STORED_POSTS, events=posts)
            self.report.tallies["posts"] += pipeline.submit(batch)

    def _read(
        self, kind: Kind, path: Path, progress: Progress | None = None, alone: bool = False
    ) -> None:
        pipeline, source = self._pipeline(kind.name), source_name(path)
        with self._store.reading() as session:
            position = None if self._again else session.positions.get([source]).get(source)
            if position and session.positions.setup(source) != pipeline.setup:
                self.report.other_setup = True
        if not path.is_file():
            self._store_bundles()  # a pipe may be silent for ever
        batches = kind.read_file(path, position, progress=progress)
        if path.is_file() and path.stat().st_size <= _SMALL_FILE and not alone:
            ahead = list(islice(batches, 2))
            if len(ahead) == 1:
                if self._bundles[kind].add(path, ahead[0]):
                    self._store_bundle(kind)
                return
            batches = chain(ahead, batches)
        pipeline.patience.seconds = _OUTAGE_SECONDS if path.is_file() else math.inf
        unchanged = position is not None
        while True:
            try:
                for batch in batches:
                    unchanged = False
                    self._store_bundles()  # so that events keep their order
                    self.report.tallies[kind.name] += pipeline.submit(batch)
                break
            except PositionMoved:  # another `clamor run` is reading the same file
                batches = kind.read_file(path, self._store.position(source), progress=progress)
                unchanged = True
        self.report.unchanged += unchanged

    def _store_bundles(self) -> None:
        for kind in self._bundles:
            self._store_bundle(kind)

    def _store_bundle(self, kind: Kind) -> None:
        if not (paths := list(self._bundles[kind].paths)):
            return
        try:
            self.report.tallies[kind.name] += self._bundles[kind].submit(self._pipeline(kind.name))
        except PositionMoved:
            for path in paths:
                self._read(kind, path, alone=True)

    def _pipeline(self, kind: str) -> Pipeline:
        if kind not in self._pipelines:
            pipeline = Pipeline(self._store, self._settings, kind=kind, again=self._again)
            pipeline.patience.seconds = _OUTAGE_SECONDS
            self._background.enter_context(pipeline.background())
            self._pipelines[kind] = pipeline
        return self._pipelines[kind]
