"""Describes sound that is no simulated call: a recording, or a stream from a capture."""

import math
from collections.abc import Iterator

from msgspec import Struct

from clamor.events import SAMPLE_RATE, AudioFrame, CapturedStream
from clamor.processors.voip.results import Call, Recording
from clamor.results import Result


class Level(Struct, array_like=True, gc=False):
    """Of a recording so far."""

    next: int = 0
    samples: int = 0
    energy: int = 0
    peak: int = 0
    complete: bool = False


def describe(level: Level, frame: AudioFrame) -> Iterator[Result]:
    """Add the frame to `level`, unless it has come before."""
    import numpy as np

    if frame.start < level.next or level.complete:
        return
    samples = np.frombuffer(frame.pcm, "<i2").astype(np.int64)
    level.next = frame.start + len(samples)
    level.samples += len(samples)
    level.energy = min(level.energy + int(samples @ samples), 2**63 - 1)
    level.peak = max(level.peak, int(np.abs(samples).max(initial=0)))
    level.complete = frame.last
    if level.samples:
        medium = frame.medium
        yield Recording(
            source=frame.source,
            format=medium.format if medium else None,
            sample_rate=medium.sample_rate if medium else None,
            channels=medium.channels if medium else None,
            seconds=level.samples / SAMPLE_RATE,
            level_dbfs=_dbfs(math.sqrt(level.energy / level.samples)),
            peak_dbfs=_dbfs(level.peak),
            complete=frame.last and level.samples == level.next,
        )
    if frame.captured:
        yield _captured(frame, frame.captured)


def _dbfs(amplitude: float) -> float | None:
    return round(20 * math.log10(amplitude / 32768), 2) if amplitude else None


def _captured(frame: AudioFrame, stream: CapturedStream) -> Call:
    milliseconds = 1000 * stream.seconds or math.inf
    return Call(
        call_id=frame.source,
        started_at=frame.started_at,
        ended=True,
        seconds=stream.seconds,
        codec=stream.codec,
        cipher=stream.cipher,
        payload_kbps=round(stream.payload_bits / max(milliseconds, 1), 3),
        wire_kbps=round(8 * stream.wire_bytes / max(milliseconds, 1), 3),
        network_loss=round(max(0, stream.lost) / max(1, stream.packets + stream.lost), 5),
        residual_loss=round(stream.concealed / stream.frames, 5) if stream.frames else None,
        jitter_ms=stream.jitter_ms,
        max_jitter_ms=stream.max_jitter_ms,
        mos=stream.mos,
        frames=stream.frames,
        frames_concealed=stream.concealed,
        packets=stream.packets,
        packets_lost=stream.lost,
        dtmf=stream.dtmf or None,
    )
