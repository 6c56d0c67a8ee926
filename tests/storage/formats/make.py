"""Makes the database that every later version must open: `python -m tests.storage.formats.make`.

Run it once for each format that is released, and never change the files that are here.
"""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from clamor.api import Results
from clamor.events import CallSetup, Delete
from clamor.processors.voip.synthetic import voice
from clamor.results import Gap
from clamor.settings import Settings
from clamor.storage.schema import VERSION_TABLE
from clamor.storage.store import Store
from clamor.streams.audio.calling import Caller
from clamor.streams.batch import Batch, Origin
from clamor.streams.files.paths import Alias
from clamor.streams.kind import of_file
from clamor.streams.pipeline import Pipeline
from tests import analysers


def samples():
    """The demo's, under names that say nothing of where they were."""
    for path in sorted(Path(files("clamor") / "samples").glob("synthetic-*")):
        alias = Alias(path)
        alias.source = path.name
        yield of_file(path), alias


def fill(store, folder):
    model = analysers.saved(folder, "topics")
    settings = Settings(recognizer="wav2vec2", model=model, store_audio=True)
    pipelines = {}
    for kind, path in samples():
        pipelines[kind.name] = Pipeline(store, settings, kind=kind.name)
        for batch in kind.read_file(path):
            pipelines[kind.name].submit(batch)

    def forward(frames):
        pipelines["audio"].submit(Batch(events=frames))

    caller = Caller(call_id="call", setup=CallSetup(loss=0.1), forward=forward)
    caller.place([voice(seconds=1).tobytes()])
    odd = Batch(
        events=[Delete(platform="synthetic", post_id="2")],
        rejects=[Origin("feed", "7").reject("It is cut short.", b'{"text": "\xff')],
        gaps=[Gap("feed", "8", "9", "The feed was down.", datetime(2026, 5, 4, tzinfo=UTC))],
    )
    pipelines["posts"].submit(odd)
    pipelines["posts"].drain()
    Results(store).label("devon_bakes", "human", note="A baker.")
    Results(store).search("ferries")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        with Store.open(f"{name}/full.db") as store:
            fill(store, Path(name))
        with closing(sqlite3.connect(f"{name}/full.db")) as connection:
            [(version,)] = connection.execute(f"SELECT version_num FROM {VERSION_TABLE}")
            connection.execute("VACUUM")
        with (Path(__file__).parent / f"{version}.sqlite").open("xb") as fixture:
            fixture.write(Path(name, "full.db").read_bytes())
