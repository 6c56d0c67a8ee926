"""One simulated call, from the speaker's frames to the listener's sound and its figures."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection
from copy import copy
from datetime import datetime

import msgspec

from clamor.events import FRAME_MS, FRAME_SAMPLES, CallSetup
from clamor.processors.voip.ciphers import new_cipher
from clamor.processors.voip.network import Network
from clamor.processors.voip.progress import Progress
from clamor.processors.voip.receiver import Fate, Receiver
from clamor.processors.voip.results import Call, CallAudio, CallPacket, CallSecond
from clamor.processors.voip.rtp import IP_UDP_BYTES
from clamor.processors.voip.stoi import Stoi
from clamor.processors.voip.tally import Tally
from clamor.processors.voip.transmitter import Transmitter, agree
from clamor.results import Result

_SECOND = 1000 // FRAME_MS
_SILENCE = bytes(2 * FRAME_SAMPLES)


class Chain:
    """Appends to `results` as the call goes on, and gives the `extras` too: packets or audio.

    Given the `progress` of a call that was cut off, it starts again from the last whole second,
    with new keys and codecs, and silence in the place of the frames that were under way.
    """

    def __init__(
        self,
        call_id: str,
        setup: CallSetup,
        progress: Progress | None = None,
        *,
        key: str | None = None,
        started_at: datetime | None = None,
        extras: Collection[type[Result]] = (),
    ) -> None:
        self.progress = progress = progress or Progress()
        self.results: list[Result] = []
        self.overhear: Callable[[bytes], None] | None = None
        """Is given each frame as it is played."""
        self._call_id, self._setup, self._started_at = call_id, setup, started_at
        agreement, cipher = agree(setup), new_cipher(setup.cipher, key)
        self.transmitter = Transmitter(agreement, setup, cipher, copy(progress.estimate))
        self._receiver = Receiver(agreement, cipher)
        self._interleaver = agreement.interleaver()
        self._network = Network(setup, "media", skip=progress.total.packets)
        self._way_back = Network(setup, "reports")
        self._first = progress.total.frames
        self._turn = 0
        self._unsent: dict[int, bytes] = {}
        self._unspoken: set[int] = set()
        self._as_sent: dict[int, bytes] = {}
        """Frames under way on a network that damages some. The receiver cannot always tell."""
        self._tallies: dict[int, Tally] = defaultdict(Tally)
        self._stoi = Stoi()
        self._lookahead = agreement.codec.lookahead
        self._original = bytearray(2 * self._lookahead)
        self._heard = bytearray()
        self._samples = math.inf
        self._described = msgspec.structs.asdict(setup)
        self._with_audio, self._with_packets = CallAudio in extras, False
        under_way, progress.spoken = progress.spoken - self._first, self._first
        for _ in range(under_way):
            self.speak(_SILENCE)
        self._with_packets = CallPacket in extras

    def speak(self, pcm: bytes, drop: bool = False, last: bool = False) -> None:
        """Take the next 20 ms, or less if they are the `last`."""
        progress, number = self.progress, self._turn
        if last:
            self._samples = progress.spoken * FRAME_SAMPLES + len(pcm) // 2
            pcm = pcm.ljust(len(_SILENCE), b"\0")
        if drop:
            progress.dropped.append(progress.spoken)
        progress.spoken += 1
        self._original += pcm
        self._unsent[number] = self.transmitter.encode(pcm)
        self._tallies[number // _SECOND].impairment += self.transmitter.impairment
        self._step()
        if last:
            self._hang_up()

    def _hang_up(self) -> None:
        while self._unsent:
            self._step()
        self._listen(math.inf)
        self.progress.ended = True
        self._close_second()

    def _step(self) -> None:
        turn, now = self._turn, self._turn * FRAME_MS
        self._turn += 1
        number = self._interleaver.frame_at(turn) if self._interleaver.wait else turn
        if (frame := self._unsent.pop(number, None)) is not None:
            self._send(number, frame, now)
        self._listen(now)
        if self._way_back.in_flight:
            for _, _, report in self._way_back.receive(now):
                self.transmitter.hear(report)

    def _send(self, number: int, frame: bytes, now: int) -> None:
        if not (sent := self.transmitter.send(number, frame)):
            self._unspoken.add(number)
            return
        packet, bits = sent
        if self._setup.tamper:
            self._as_sent[number] = frame
        drop = self._first + now // FRAME_MS in self.progress.dropped
        arrivals = self._network.send(packet, now, drop)
        tally = self._tallies[number // _SECOND]
        tally.packets += 1
        tally.payload_bits += bits
        tally.wire_bytes += len(packet) + IP_UDP_BYTES
        if not arrivals:
            tally.lost += 1
        if self._with_packets:
            start = self._first * FRAME_MS
            arrivals = [start + arrival for arrival in arrivals]
            self.results.append(CallPacket(self._call_id, start + now, packet, arrivals))

    def _listen(self, now: float) -> None:
        receiver = self._receiver
        for arrival, _, packet in self._network.receive(now):
            self._play(arrival)
            receiver.take(packet, arrival)
            if report := receiver.report():
                self._way_back.send(report, arrival)
        self._play(now)

    def _play(self, until: float) -> None:
        receiver, buffer = self._receiver, self._receiver.buffer
        while buffer.due < until and (number := buffer.next) < self.progress.spoken - self._first:
            if len(self._heard) == _SECOND * len(_SILENCE):
                self._close_second()
            tally = self._tallies[number // _SECOND]
            tally.frames += 1
            tally.delay += buffer.due - number * FRAME_MS
            tally.added_delay += buffer.hold
            tally.jitter += receiver.reception.jitter
            pcm, fate = receiver.play()
            self._heard += pcm
            if self.overhear:
                self.overhear(pcm)
            sent = self._as_sent.pop(number, None)
            if number in self._unspoken:
                self._unspoken.remove(number)
            elif fate is Fate.CONCEALED:
                tally.concealed += 1
            elif fate is Fate.PARTIAL:
                tally.partial += 1
            elif sent and sent != buffer.frames[number]:
                tally.damaged += 1
            elif fate is Fate.RECOVERED:
                tally.recovered += 1

    def _close_second(self) -> None:
        progress, receiver = self.progress, self._receiver
        first = progress.total.frames
        tally = self._tallies.pop((first - self._first) // _SECOND)
        tally.late, receiver.buffer.late = receiver.buffer.late, 0
        tally.replayed, receiver.replayed = receiver.replayed, 0
        tally.tampered, receiver.tampered = receiver.tampered, 0
        heard, self._heard = self._heard, bytearray()
        tally.stoi, tally.stoi_segments = self._stoi.add(self._original[: len(heard)], heard)
        del self._original[: len(heard)]
        progress.total += tally
        progress.max_jitter = max(progress.max_jitter, receiver.reception.max_jitter)
        progress.estimate = copy(self.transmitter.estimate)
        progress.dropped = [frame for frame in progress.dropped if frame >= progress.total.frames]
        figures = tally.figures(self._setup.codec)
        self.results.append(CallSecond(call_id=self._call_id, second=first // _SECOND, **figures))
        self.results.append(self._summary())
        if self._with_audio:
            self.results.append(self._aligned(first * FRAME_SAMPLES, heard))

    def _aligned(self, first: int, heard: bytearray) -> CallAudio:
        """The codec's own delay is taken out, so that a sample lies where it was spoken."""
        start = max(0, first - self._lookahead)
        pcm = bytes(heard[2 * (start - first + self._lookahead) :])
        if self.progress.ended:
            size = 2 * (int(self._samples) - start)
            pcm = pcm[:size].ljust(size, b"\0")
        return CallAudio(self._call_id, start, pcm)

    def _summary(self) -> Call:
        progress, total, setup = self.progress, self.progress.total, self._setup
        return Call(
            call_id=self._call_id,
            started_at=self._started_at,
            ended=progress.ended,
            seconds=total.frames * FRAME_MS / 1000,
            codec=setup.codec,
            protection=setup.protection,
            cipher=setup.cipher,
            max_jitter_ms=round(progress.max_jitter, 3),
            frames_recovered=total.recovered,
            frames_partial=total.partial + total.damaged,
            frames_concealed=total.concealed,
            frames_missing=progress.missing,
            packets=total.packets,
            packets_lost=total.lost,
            packets_late=total.late,
            packets_replayed=total.replayed,
            packets_tampered=total.tampered,
            restarts=progress.restarts,
            setup=self._described,
            **total.figures(setup.codec),
        )
