"""Audio as a kind of event: recordings, packet captures and calls."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from pathlib import Path

from clamor.events import SAMPLE_RATE, AudioFrame
from clamor.processors.voip.results import ONE_DAY
from clamor.storage.positions import Position
from clamor.streams.audio.signatures import claims
from clamor.streams.audio.silences import Silences
from clamor.streams.audio.wire import decode, encode
from clamor.streams.batch import Batch
from clamor.streams.kind import Kind


def _read_file(
    path: Path, resume: Position | None = None, *, progress: Callable[[int], None] | None = None
) -> Iterator[Batch[AudioFrame]]:
    from clamor.streams.audio.reading import read_file  # which loads numpy and libsndfile

    return read_file(path, resume, progress=progress)


KIND = Kind(
    name="audio",
    noun="audio frame",
    key=attrgetter("take", "source"),
    decode=decode,
    encode=encode,
    read_file=_read_file,
    claims=claims,
    seconds=lambda frames: sum(len(frame.pcm) for frame in frames) / 2 / SAMPLE_RATE,
    topic_config=ONE_DAY,
    linger=0.002,
    watch=Silences,
)
