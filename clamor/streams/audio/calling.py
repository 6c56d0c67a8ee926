"""Places a call: speaks its frames, on time if asked, into a chain and onto the audio topic."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from clamor.events import FRAME_MS, FRAME_SAMPLES, AudioFrame, CallSetup
from clamor.processors.voip.chain import Chain
from clamor.processors.voip.results import Call, CallAudio, CallPacket, CallSecond
from clamor.streams.audio.outlets import PacketOutlet, UdpOutlet
from clamor.streams.audio.track import Track

_FRAMES_A_SECOND = 1000 // FRAME_MS


@dataclass(kw_only=True)
class Caller:
    call_id: str
    setup: CallSetup
    key: str | None = None
    trace: bytes = b"\0"
    """For each 20 ms, 1 if its packet is lost. It repeats."""
    realtime: bool = False
    outlets: Sequence[PacketOutlet] = ()
    hear: Callable[[bytes], None] | None = None
    """Is given the listener's sound."""
    overhear: Callable[[bytes], None] | None = None
    """Is given it too, without waiting for a whole second."""
    forward: Callable[[list[AudioFrame]], object] | None = None
    """Is given the speaker's frames."""
    watch: Callable[[CallSecond, Call], None] = lambda second, call: None
    hung_up: bool = False
    """Set it to make the next frame the last."""

    def check(self) -> None:
        """Fail now if a library or the key is amiss, before anything is sent or stored."""
        Chain(self.call_id, self.setup, key=self.key)

    def place(self, speech: Iterable[bytes]) -> Call:
        started_at = datetime.now(UTC)
        extras = [CallAudio] * bool(self.hear) + [CallPacket] * bool(self.outlets)
        chain = Chain(self.call_id, self.setup, key=self.key, started_at=started_at, extras=extras)
        chain.overhear = self.overhear
        unsent, start = [], None
        for frame in self._frames(speech, started_at):
            now = frame.start // FRAME_SAMPLES * FRAME_MS
            start = start or self._start_clock()
            self._wait(start, now)
            frame.last |= self.hung_up
            unsent.append(frame)
            if self.realtime or frame.last or len(unsent) == 5 * _FRAMES_A_SECOND:
                if self.forward:
                    self.forward(unsent)
                unsent = []
            chain.speak(frame.pcm, frame.drop, frame.last)
            self._pass_on(chain)
            if frame.last:
                break
        for outlet in self.outlets:
            outlet.deliver(math.inf)
        return self._call

    def _frames(self, speech: Iterable[bytes], started_at: datetime) -> Iterator[AudioFrame]:
        model = AudioFrame(
            source=self.call_id,
            take=f"{started_at:%Y%m%d%H%M%S%f}",
            start=0,
            pcm=b"",
            started_at=started_at,
            call=self.setup,
        )
        for turn, frame in enumerate(Track(model, FRAME_SAMPLES).cut(speech)):
            frame.drop = bool(self.trace[turn % len(self.trace)])
            yield frame

    def _start_clock(self) -> float:
        start = time.monotonic()
        for outlet in self.outlets:
            if isinstance(outlet, UdpOutlet):
                outlet.start = start
        return start

    def _wait(self, start: float, now: int) -> None:
        """Each deadline is counted from the start, so that lateness never adds up."""
        for outlet in self.outlets:
            outlet.deliver(now)
        if self.realtime:
            time.sleep(max(0, start + now / 1000 - time.monotonic()))

    def _pass_on(self, chain: Chain) -> None:
        for result in chain.results:
            if isinstance(result, CallPacket):
                for outlet in self.outlets:
                    outlet.add(result)
            elif isinstance(result, CallAudio) and self.hear:
                self.hear(result.pcm)
            elif isinstance(result, CallSecond):
                second = result
            elif isinstance(result, Call):
                self._call = result
                self.watch(second, result)
        chain.results.clear()
