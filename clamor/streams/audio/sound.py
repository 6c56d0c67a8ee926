"""Decodes audio files, a piece at a time, to mono at `SAMPLE_RATE`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from clamor.events import SAMPLE_RATE, Medium
from clamor.processors.voip.codecs.amrwb import MAGIC, AmrWbDecoder, read_awb
from clamor.streams.audio import ffmpeg
from clamor.streams.audio.decoder import Decoder
from clamor.streams.audio.signatures import HEADERLESS
from clamor.streams.files import Unreadable

_RATES = range(1000, 768_001)


class Sound(NamedTuple):
    medium: Medium
    pieces: Iterator[bytes]
    """Raises ValueError at a place where the file is damaged."""


@contextmanager
def open_sound(path: Path, file: BinaryIO) -> Iterator[Sound]:
    head = file.read(len(MAGIC))
    if not head:
        raise Unreadable("it is empty.")
    if options := HEADERLESS.get(path.suffix.lower()):
        raise Unreadable(
            "it has no header to say what it holds. "
            f"Convert it with: ffmpeg {options} -i FILE new.wav"
        )
    if head == MAGIC:
        medium = Medium(format="amr-wb", sample_rate=SAMPLE_RATE, channels=1)
        yield Sound(medium, map(AmrWbDecoder().decode, read_awb(file)))
    elif form := ffmpeg.form_of(file):
        with ffmpeg.decoding(path, file, form) as (source, damage):
            medium, pieces = _sound(source, _container(path))
            yield Sound(medium, _checked(pieces, damage))
    else:
        with _sound_file(file) as source:
            yield _sound(source, source.format.lower())


def resampled(blocks: Iterable[NDArray[np.float32]], rate: int) -> Iterator[bytes]:
    """Mono blocks in the range of -1 to 1. Sound that is at our rate passes bit for bit."""
    if rate == SAMPLE_RATE:
        yield from map(_pcm, blocks)
        return
    stream = soxr.ResampleStream(rate, SAMPLE_RATE, 1, dtype="float32")
    damage = None
    try:
        yield from (_pcm(stream.resample_chunk(block)) for block in blocks)
    except ValueError as error:
        damage = error
    yield _pcm(stream.resample_chunk(np.zeros(0, np.float32), last=True))
    if damage:
        raise damage


def _pcm(block: NDArray[np.float32]) -> bytes:
    return np.rint(np.clip(block, -1, 32767 / 32768) * 32768).astype("<i2").tobytes()


def _sound_file(file: BinaryIO) -> Decoder:
    try:
        return Decoder(file)
    except soundfile.LibsndfileError as error:
        reason = error.error_string.rstrip(".")
        raise Unreadable(
            f"it is corrupt, or in a format that Clamor does not read ({reason}). "
            "If it plays elsewhere, convert it with: ffmpeg -i FILE new.wav"
        ) from None


def _sound(source: Decoder, name: str) -> Sound:
    if source.samplerate not in _RATES:
        raise Unreadable(f"its header gives a sample rate of {source.samplerate:,} Hz.")
    medium = Medium(format=name, sample_rate=source.samplerate, channels=source.channels)
    return Sound(medium, resampled(source.mono_blocks(), source.samplerate))


def _checked(pieces: Iterator[bytes], damage: Callable[[], str | None]) -> Iterator[bytes]:
    yield from pieces
    if cause := damage():
        raise ValueError(cause)


def _container(path: Path) -> str:
    suffix = path.suffix[1:].lower()
    return suffix if suffix.isascii() and suffix.isalnum() and len(suffix) < 9 else "other"
