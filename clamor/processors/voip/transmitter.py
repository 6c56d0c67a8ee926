"""The speaker's end of a call: encodes frames, protects them against loss, and encrypts them."""

import secrets
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from clamor.errors import ClamorError
from clamor.events import FRAME_MS, CallSetup
from clamor.processors.voip import emodel
from clamor.processors.voip.ciphers import Cipher, Replayed, Tampered
from clamor.processors.voip.codecs import CallCodec
from clamor.processors.voip.codecs.amrwb import AmrWb
from clamor.processors.voip.codecs.opus import Opus, OpusEncoder
from clamor.processors.voip.protection import plan
from clamor.processors.voip.protection.interleave import Interleaver
from clamor.processors.voip.protection.plan import Estimate, Pattern, Plan
from clamor.processors.voip.rtp import AUDIO_TYPE, Report, read_report, serialize

if TYPE_CHECKING:
    from clamor.processors.voip.protection.parity import ParityEncoder

_SAVINGS = 25
"""Variable-rate frames may spend what earlier ones left over, up to this many frames' worth."""
_FEC_SHARE = 0.35
"""About what Opus takes from speech for its in-band FEC."""


class Agreement(NamedTuple):
    """What both ends know before the first packet, as signalling would tell them."""

    codec: CallCodec
    protection: str
    reach: int
    """How many frames of delay protection may add."""
    ssrc: int
    first_sequence: int
    first_timestamp: int

    @property
    def has_parity(self) -> bool:
        return self.protection in ("auto", "erasure", "redundancy") and self.reach > 0

    def interleaver(self) -> Interleaver:
        return Interleaver(self.reach if self.protection == "interleave" else 0)


def agree(setup: CallSetup) -> Agreement:
    """The SSRC is new each time, so that even a key that is used again never repeats a nonce.

    The sequence starts in its lower half, as SRTP cannot tell a wrap before its first packet.
    """
    numbers = secrets.randbits(32), secrets.randbits(15), secrets.randbits(32)
    return Agreement(codec_of(setup), setup.protection, setup.max_delay // FRAME_MS, *numbers)


def codec_of(setup: CallSetup) -> CallCodec:
    return _codec(setup.codec, setup.packing == "octet-aligned")


@cache
def _codec(name: str, octet_aligned: bool) -> CallCodec:
    return Opus() if name == "opus" else AmrWb(octet_aligned)


class Transmitter:
    def __init__(
        self, agreement: Agreement, setup: CallSetup, cipher: Cipher, estimate: Estimate
    ) -> None:
        self.estimate = estimate
        self._agreement = agreement
        self._codec = codec = agreement.codec
        self._encoder = codec.encoder(setup.dtx)
        self._dtx = setup.dtx
        self._cipher = cipher
        self._budget = round(setup.bitrate * FRAME_MS, 6)
        self._saved = 0.0
        self._sequence = agreement.first_sequence
        self._reported = Report(0, 0, 0)
        self._last_speech = -2
        self._parity: ParityEncoder | None = None
        if agreement.has_parity:
            from clamor.processors.voip.protection import parity  # which loads numba

            self._parity = parity.ParityEncoder(codec, agreement.reach)
        self._replan()

    def encode(self, pcm: bytes) -> bytes:
        """The next frame. The call so far never takes more than its bitrate."""
        if self.plan.parity:
            return self._encoder.encode(pcm, self.plan.bits)
        ceiling = self._saved + self._budget
        frame = self._encoder.encode(pcm, self.plan.bits, ceiling)
        self._saved = min(ceiling - 8 * len(frame), _SAVINGS * self._budget)
        return frame

    def send(self, number: int, frame: bytes) -> tuple[bytes, int] | None:
        """The frame's encrypted packet and its bits of payload, unless none need be sent."""
        codec, agreement, padding = self._codec, self._agreement, b""
        marker = number == 0
        if self._dtx:
            if codec.is_speech(frame):
                marker, self._last_speech = number > self._last_speech + 1, number
            owed = self.plan.parity and number <= self._last_speech + agreement.reach
            if codec.is_empty(frame) and not owed:
                frame = b""
        if self._parity:
            self._parity.add(number, frame)
            if self.plan.parity and frame:
                padding = self._parity.padding(number, self.plan.pattern, self.plan.parity)
        if not frame:
            return None
        timestamp = agreement.first_timestamp + number * codec.ticks
        head = marker << 7 | AUDIO_TYPE, self._sequence, timestamp, agreement.ssrc
        self._sequence += 1
        bits = codec.bits(frame) + (8 * len(padding) + 8 if padding else 0)
        return self._cipher.protect(serialize(*head, codec.pack(frame), padding)), bits

    def hear(self, packet: bytes) -> None:
        """Take a receiver report."""
        try:
            clear = self._cipher.unprotect_report(packet)
        except (Tampered, Replayed):
            return
        report = read_report(clear, self._agreement.first_sequence)
        sent = self._sequence - self._agreement.first_sequence
        if self._reported.expected < report.expected and max(report) <= sent:
            self.estimate.learn(self._reported, report)
            self._reported = report
            self._replan()

    def _replan(self) -> None:
        self.plan = self._choose()
        self.impairment = plan.impairment(self._codec, self.plan)
        if self._agreement.protection == "opus-fec" and isinstance(self._encoder, OpusEncoder):
            self._encoder.expect_loss(percent := round(100 * self.estimate.loss))
            if percent:
                self.impairment = emodel.impairment("opus", self.plan.bits * (1 - _FEC_SHARE))

    def _choose(self) -> Plan:
        codec, protection, reach = self._agreement[:3]
        if protection == "auto":
            return plan.best_for(self.estimate, codec, self._budget, reach)
        if not self._parity:
            return Plan(codec.fit(self._budget))
        pattern = Pattern.REPEAT if protection == "redundancy" else Pattern.SPARSE
        if not (even := plan.even(codec, self._budget, pattern)):
            raise ClamorError(f"The bitrate leaves no room for {protection}.")
        return even
