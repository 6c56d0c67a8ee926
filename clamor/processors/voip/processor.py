"""The processor that carries simulated calls, and describes any other sound."""

import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from msgspec import Struct

from clamor.events import FRAME_SAMPLES, AudioFrame, CallSetup, Key
from clamor.processors.contract import Processor
from clamor.processors.voip.progress import Progress
from clamor.processors.voip.recordings import Level, describe
from clamor.processors.voip.results import (
    Call,
    CallAudio,
    CallPacket,
    CallSecond,
    Recording,
    StoredAudio,
)
from clamor.results import Result
from clamor.settings import Settings

if TYPE_CHECKING:
    from clamor.processors.voip.chain import Chain

_MOST_LIVE, _CALLS_AT_ONCE = 4096, 256
_THREADS = min(os.cpu_count() or 1, 3)
"""The codecs run outside Python's lock. The rest of a frame does not, so more would only wait."""
_FRAMES_A_THREAD = 4

_Turn = tuple["Chain", list[AudioFrame]]


class State(Struct, array_like=True, gc=False):
    call: Progress | None = None
    level: Level | None = None


class Calls(Processor[State, AudioFrame]):
    """Carries the frames of simulated calls. Any other sound it measures, and leaves as it is.

    Codecs and keys cannot be stored, so a call's chain stays in memory. It is used only while it
    stands just where the stored progress does, and is otherwise built anew.
    """

    name = "calls"
    kind = "audio"
    results = (Call, CallSecond, CallPacket, CallAudio, StoredAudio, Recording)
    state_type = State
    version = "2"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._live: dict[Key, Chain] = {}
        self._threads = ThreadPoolExecutor(_THREADS, "calls")

    def process(
        self, batch: Mapping[Key, Sequence[AudioFrame]], states: dict[Key, State]
    ) -> list[Result]:
        results: list[Result] = []
        turns: dict[Key, _Turn] = {}
        for key, frames in batch.items():
            state = states.get(key) or states.setdefault(key, State())
            for frame in frames:
                if frame.call and key in turns:
                    turns[key][1].append(frame)
                elif frame.call:
                    state.call = state.call or Progress()
                    if _gap(state.call, frame) is not None:
                        turns[key] = self._chain(key, frame, frame.call, state.call), [frame]
                elif not frame.silence:
                    if not state.level or (state.level.complete and frame.start == 0):
                        state.level = Level()
                    results += describe(state.level, frame)
            if len(turns) == _CALLS_AT_ONCE:
                results += self._carry(turns)
                turns = {}
        return results + self._carry(turns)

    def _carry(self, turns: dict[Key, _Turn]) -> list[Result]:
        results: list[Result] = []
        self._speak_side_by_side(list(turns.values()))
        for key, (chain, _) in turns.items():
            if chain.results:
                results += self._wanted(chain.results)
                chain.results = []
            if not chain.progress.ended:
                self._live[key] = chain
        while len(self._live) > _MOST_LIVE:
            del self._live[next(iter(self._live))]
        return results

    def _speak_side_by_side(self, turns: list[_Turn]) -> None:
        """Each thread takes the next call that waits, so that a slow one holds up no share."""
        wanted = sum(len(frames) for _, frames in turns) // _FRAMES_A_THREAD
        threads, waiting = min(_THREADS, len(turns), wanted), iter(turns)
        others = [self._threads.submit(_speak, waiting) for _ in range(1, threads)]
        _speak(waiting)
        for other in others:
            if not other.cancel():
                other.result()

    def _chain(self, key: Key, frame: AudioFrame, setup: CallSetup, progress: Progress) -> "Chain":
        """It leaves `_live` until its turn has ended well."""
        chain = self._live.pop(key, None)
        if chain and chain.progress == progress:
            chain.progress = progress
            return chain

        from clamor.processors.voip.chain import Chain  # which loads the codecs and SRTP

        progress.restarts += progress.spoken > 0
        settings = self.settings
        extras: list[type[Result]] = []
        if settings.publish_audio or settings.store_audio:
            extras.append(CallAudio)
        # Without SRTP, a packet is as good as the audio.
        if settings.publish_packets and (setup.cipher.startswith("srtp") or settings.publish_audio):
            extras.append(CallPacket)
        secret, time = settings.srtp_key, frame.started_at
        return Chain(frame.source, setup, progress, key=secret, started_at=time, extras=extras)

    def _wanted(self, results: list[Result]) -> Iterator[Result]:
        for result in results:
            if isinstance(result, CallAudio) and self.settings.store_audio:
                yield StoredAudio.of(result)
            if not isinstance(result, CallAudio) or self.settings.publish_audio:
                yield result


def _speak(turns: Iterator[_Turn]) -> None:
    for chain, frames in turns:
        for frame in frames:
            if (gap := _gap(chain.progress, frame)) is not None:
                chain.progress.missing += gap
                chain.speak(frame.pcm, frame.drop, frame.last)


def _gap(progress: Progress, frame: AudioFrame) -> int | None:
    """How many frames are missing before this one, or None if the call is past it."""
    gap = frame.start // FRAME_SAMPLES - progress.spoken - progress.missing
    return None if gap < 0 or progress.ended else gap
