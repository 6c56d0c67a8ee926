"""One captured RTP stream: its loss and jitter as Wireshark reports them, and its sound."""

import math
from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from clamor.events import FRAME_MS, CapturedStream, Medium
from clamor.processors.voip import emodel
from clamor.processors.voip.codecs import Codec, Decoder
from clamor.processors.voip.rtp import Packet, Reception, unwrap
from clamor.streams.audio.captures import formats
from clamor.streams.audio.captures.formats import DTMF
from clamor.streams.audio.captures.sdp import Media
from clamor.streams.audio.sound import resampled

_DIGITS = "0123456789*#ABCD"
_NOT_SPEECH = (DTMF, "cn")
_JUMP_SECONDS = 3
"""A timestamp that strays further than this from the time of arrival has been reset."""
_BACK_SECONDS = 0.5
"""So has one that goes back further than interleaving does."""
_SAME_SEQUENCE = range(-100, 3000)
"""The steps that RFC 3550 takes for reordering or loss (appendix A.1)."""
_CONCEALED_FRAMES = 50
_LONGEST_PAUSE = 600
"""All pauses together may outlast ten times the sound by a second a packet, up to this many."""


class Arrival(NamedTuple):
    time: float
    packet: Packet
    size: int
    """Of the payload as it was sent, with any padding."""
    wire_bytes: int


class Stream:
    def __init__(self, arrivals: list[Arrival], media: Media | None) -> None:
        self.arrivals = arrivals
        by_type = defaultdict(list)
        for arrival in arrivals:
            by_type[arrival.packet.payload_type].append(arrival.packet)
        described = media.formats if media else {}
        self._formats = {n: described.get(n) or formats.guess(n, p) for n, p in by_type.items()}
        main = max(
            by_type, key=lambda n: (self._formats[n].name not in _NOT_SPEECH, len(by_type[n]))
        )
        self._format = form = self._formats[main]
        self._cipher = media.cipher if media else "none"
        if self._cipher == "none" and formats.looks_encrypted(form, by_type[main]):
            self._cipher = "srtp"
        readable = self._cipher == "none" and any(packet.payload for packet in by_type[main])
        self._codec = formats.codec_for(form) if readable else None
        self._samples = self._missing = self._speech = self._speech_bits = self._bits = 0

    @property
    def medium(self) -> Medium | None:
        codec = self._codec
        return Medium(format=codec.name, sample_rate=codec.rate, channels=1) if codec else None

    def sound(self) -> Iterator[bytes]:
        """As a listener with an endless jitter buffer would hear it. Call it before `figures`."""
        if self._codec:
            blocks = (
                np.frombuffer(pcm, "<i2") / np.float32(32768) for pcm in self._play(self._codec)
            )
            yield from resampled(blocks, self._codec.rate)

    def figures(self) -> CapturedStream:
        reception, jitter, max_jitter = self._reception()
        codec, arrivals = self._codec, self.arrivals
        seconds = max(0.0, arrivals[-1].time - arrivals[0].time) * len(arrivals)
        figures = CapturedStream(
            codec=self._format.name,
            cipher=self._cipher,
            packets=len(arrivals),
            lost=reception.lost,
            seconds=round(
                self._samples / codec.rate if codec else seconds / max(1, len(arrivals) - 1), 3
            ),
            payload_bits=self._bits or 8 * sum(arrival.size for arrival in arrivals),
            wire_bytes=sum(arrival.wire_bytes for arrival in arrivals),
            jitter_ms=jitter,
            max_jitter_ms=max_jitter,
            dtmf=self._digits() if self._cipher == "none" else "",
        )
        if codec and self._speech:
            frame = codec.rate * FRAME_MS // 1000
            figures.frames = math.ceil(self._samples / frame)
            figures.concealed = math.ceil(self._missing / frame)
            impairment = emodel.impairment(codec.name, self._speech_bits * frame / self._speech)
            loss = figures.concealed / figures.frames
            figures.mos = round(emodel.mos(codec.name, impairment, loss, delay_ms=0), 3)
        return figures

    def _reception(self) -> tuple[Reception, float | None, float | None]:
        """With the mean and the peak of the jitter, to which a talkspurt's start adds nothing."""
        first = self.arrivals[0]
        reception, timestamp = Reception(first.packet.sequence), first.packet.timestamp
        mean, peak = 0.0, None
        for number, (time, packet, *_) in enumerate(self.arrivals):
            reception.first = min(reception.first, reception.count(packet.sequence))
            form = self._formats[packet.payload_type]
            if form.clock and form.name != DTMF:
                timestamp = unwrap(packet.timestamp, timestamp, 32)
                elapsed = (timestamp - first.packet.timestamp) / form.clock
                reception.time(1000 * (time - first.time - elapsed))
                if number and not packet.marker and form.name != "cn":
                    mean += (reception.jitter - mean) / number
                    peak = max(peak or 0, round(reception.jitter, 3))
        return reception, None if peak is None else round(mean, 3), peak

    def _digits(self) -> str:
        """Every packet of an event has the timestamp of its start (RFC 4733)."""
        events = {
            packet.timestamp: packet.payload[0]
            for _, packet, *_ in self.arrivals
            if self._formats[packet.payload_type].name == DTMF and packet.payload
        }
        return "".join(_DIGITS[event] for event in events.values() if event < len(_DIGITS))

    def _in_order(self) -> list[tuple[int, Arrival]]:
        """Each packet once, after its number. Numbers go on where the sender starts them anew."""
        numbered: dict[tuple[int, int, int], Arrival] = {}
        number, sequence = 0, self.arrivals[0].packet.sequence
        for arrival in self.arrivals:
            packet = arrival.packet
            step, sequence = unwrap(packet.sequence - sequence, 0, 16), packet.sequence
            number += step if step in _SAME_SEQUENCE else 1
            numbered.setdefault((number, packet.timestamp, packet.payload_type), arrival)
        return [(key[0], arrival) for key, arrival in sorted(numbered.items())]

    def _timeline(self, rate: int) -> tuple[list[tuple[int, Arrival]], int]:
        """The packets of speech, each after its first sample. Then how many are missing."""
        ordered, placed, seconds, before = self._in_order(), [], 0.0, None
        for _, arrival in ordered:
            if self._formats[arrival.packet.payload_type].name in _NOT_SPEECH:
                continue
            if before:
                ticks = unwrap(arrival.packet.timestamp - before.packet.timestamp, 0, 32)
                step, waited = ticks / self._format.clock, arrival.time - before.time
                is_reset = abs(step - waited) >= _JUMP_SECONDS or step < -_BACK_SECONDS
                seconds += max(0, waited) if is_reset else step
            placed.append((round(seconds * rate), before := arrival))
        missing = ordered[-1][0] - ordered[0][0] + 1 - len(ordered)
        return sorted(placed, key=itemgetter(0)), max(0, missing)

    def _play(self, main: Codec) -> Iterator[bytes]:
        codecs = {n: formats.codec_for(form) for n, form in self._formats.items()}
        decoders = {n: c.decoder() for n, c in codecs.items() if c and c.rate == main.rate}
        timeline, lost = self._timeline(main.rate)
        reached, paused, talking, last = timeline[0][0], 0, False, None
        spare = min(_LONGEST_PAUSE, len(timeline)) * main.rate
        for start, (_, packet, size, _) in timeline:
            codec, decoder = codecs[packet.payload_type], decoders.get(packet.payload_type)
            try:
                frames = (
                    codec.unpack(packet.payload) if codec and decoder and packet.payload else []
                )
            except ValueError:
                frames = []
            if not (codec and decoder and frames):
                lost += 1
                continue
            allowed = spare + 10 * (self._samples - paused) - paused
            if last and (gap := min(start - reached, allowed)) > 0:
                yield from _filled(last, gap, main.rate)
                paused += gap
                self._samples += gap
                self._missing += gap if talking and not packet.marker else 0
            reached, last = start, decoder
            self._bits += 8 * (size - len(packet.payload))
            for frame in frames:
                yield (pcm := decoder.decode(frame))
                reached += len(pcm) // 2
                self._samples += len(pcm) // 2
                self._bits += codec.bits(frame)
                if talking := codec.is_speech(frame):
                    self._speech += len(pcm) // 2
                    self._speech_bits += codec.bits(frame)
        # A pause in which no packet is missing is the sender's own.
        self._missing = min(self._missing, lost * (self._samples - paused) // len(timeline))


def _filled(decoder: Decoder, samples: int, rate: int) -> Iterator[bytes]:
    """Concealment or comfort noise for a while, then silence."""
    for _ in range(_CONCEALED_FRAMES):
        if samples > 0:
            yield (pcm := decoder.conceal()[: 2 * samples])
            samples -= len(pcm) // 2
    for start in range(0, samples, rate):
        yield bytes(2 * min(rate, samples - start))
