"""Reads an audio file or a packet capture as frames of up to a second."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from xxhash import xxh3_64

from clamor.events import SAMPLE_RATE, AudioFrame
from clamor.storage.positions import Move, Position
from clamor.streams.audio.captures.flows import read_capture
from clamor.streams.audio.captures.pcap import Unsupported
from clamor.streams.audio.signatures import CAPTURE
from clamor.streams.audio.sound import open_sound
from clamor.streams.audio.track import Track
from clamor.streams.batch import Batch, Origin
from clamor.streams.files import Unreadable, source_name
from clamor.streams.files.content import Content, is_compressed
from clamor.streams.files.paths import is_regular

_BATCH_FRAMES = 120
_LARGEST_COPY = 8 << 30
_READ_THROUGH = ":all"


class AudioFile:
    """Iterating raises `Unreadable` before any frame, if there is none to be had."""

    def __init__(self, path: Path, file: BinaryIO, source: str) -> None:
        self.source = source
        self.damage: str | None = None
        """Once the frames have ended: why that was before the end of the file."""
        self.take = _digest(file)
        self._path = path
        self._file = file

    def __iter__(self) -> Iterator[AudioFrame]:
        self._file.seek(0)
        captured = CAPTURE.match(self._file.read(12))
        self._file.seek(0)
        frames = read_capture(self._file, self.source, self.take) if captured else self._recording()
        frame = None
        try:
            for frame in frames:
                yield frame
        except Unsupported as error:
            if frame is None:
                raise Unreadable(f"{error}.") from None
            self.damage = f"A part of the file was not read: {error}."
        except ValueError as error:
            if frame is None:
                raise Unreadable(f"it is cut short or corrupt ({error}).") from None
            self.damage = f"The file is cut short or corrupt ({error}). What precedes was read."
        if frame is None:
            raise Unreadable(f"it holds no {'RTP audio streams' if captured else 'sound'}.")

    def position(self) -> int:
        return self._file.tell()

    def _recording(self) -> Iterator[AudioFrame]:
        with open_sound(self._path, self._file) as (medium, pieces):
            track = Track(
                AudioFrame(source=self.source, take=self.take, start=0, pcm=b"", medium=medium)
            )
            try:
                yield from (frame for frame in track.cut(pieces) if frame.pcm)
            except ValueError:
                yield from [track.end()] if track.samples else []
                raise


@contextmanager
def open_audio(path: Path) -> Iterator[AudioFile]:
    """Decoders need to seek, so what is piped or compressed is first copied to a file."""
    if is_regular(path):
        try:
            file = path.open("rb")
        except OSError as error:
            raise Unreadable(f"cannot open it: {error.strerror}") from None
        with file:
            if not is_compressed(file.peek(5)):
                yield AudioFile(path, file, source_name(path))
                return
    with tempfile.NamedTemporaryFile() as copy:
        content = Content(path)
        for chunk in content:
            copy.write(chunk)
            if copy.tell() > _LARGEST_COPY:
                raise Unreadable(f"it is over {_LARGEST_COPY >> 30} GiB. Save it as a plain file.")
        copy.flush()
        with Path(copy.name).open("rb") as again:
            audio = AudioFile(Path(copy.name), again, source_name(path))
            audio.damage = content.damage
            if not is_regular(path):  # or each pipe would replace the one before
                audio.source = f"-:{audio.take}"
            yield audio


def read_file(
    path: Path, resume: Position | None = None, *, progress: Callable[[int], None] | None = None
) -> Iterator[Batch[AudioFrame]]:
    """The batches that follow `resume`, or all of them if the file is no longer the same."""
    if is_regular(path):
        return _batches(path, resume, progress)
    return (replace(batch, moves=[]) for batch in _batches(path, None, progress))


def _batches(
    path: Path, resume: Position | None, progress: Callable[[int], None] | None
) -> Iterator[Batch[AudioFrame]]:
    with open_audio(path) as audio:
        if resume and resume.mark == audio.take + _READ_THROUGH:
            return
        done = resume.next if resume and resume.mark == audio.take else 0
        frames, old, reported = islice(audio, done, None), resume, 0
        while events := list(islice(frames, _BATCH_FRAMES)):
            done += len(events)
            new = Position(done, audio.take)
            yield Batch(_locator(events), events, moves=[Move(audio.source, old, new)])
            old = new
            if progress and (at := audio.position()) > reported:
                progress(at - reported)
                reported = at
        yield _ending(audio, Move(audio.source, old, Position(done, audio.take + _READ_THROUGH)))


def _ending(audio: AudioFile, move: Move) -> Batch[AudioFrame]:
    reject = Origin(audio.source, "end").reject(audio.damage or "", b"")
    if audio.damage:
        return Batch(rejects=[reject], moves=[move])
    return Batch(resolved=[reject.reject_id], moves=[move])


def _locator(frames: list[AudioFrame]) -> Callable[[int], Origin]:
    return lambda n: Origin(frames[n].source, f"{frames[n].start / SAMPLE_RATE:g} s")


def _digest(file: BinaryIO) -> str:
    digest = xxh3_64()
    while chunk := file.read(1 << 20):
        digest.update(chunk)
    return digest.hexdigest()
