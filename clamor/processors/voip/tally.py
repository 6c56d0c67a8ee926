"""What is counted over a stretch of a call, and the figures that follow from it."""

from operator import add
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from clamor.events import FRAME_MS
from clamor.processors.voip import emodel

_CODEC_DELAY = FRAME_MS + 6
"""A frame is spoken to its end, and the encoder looks a little further, before it is sent."""


class Tally(Struct, array_like=True, gc=False):
    """All are sums: those of impairments and delays are over frames."""

    frames: int = 0
    recovered: int = 0
    partial: int = 0
    damaged: int = 0
    """Played with wrong bits, which a cipher without authentication lets through."""
    concealed: int = 0
    packets: int = 0
    lost: int = 0
    late: int = 0
    replayed: int = 0
    tampered: int = 0
    payload_bits: int = 0
    wire_bytes: int = 0
    impairment: float = 0
    added_delay: float = 0
    delay: float = 0
    jitter: float = 0
    stoi: float = 0
    stoi_segments: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(add, astuple(self), astuple(other)))

    def figures(self, codec: str) -> dict[str, Any]:
        """The fields that a call and one of its seconds have in common."""
        frames = self.frames
        delay = _CODEC_DELAY + self.delay / frames
        flawed = emodel.PARTIAL_LOSS * self.partial + emodel.DAMAGED_LOSS[codec] * self.damaged
        harm = min(1, (self.concealed + flawed) / frames)
        return {
            "frames": frames,
            "payload_kbps": round(self.payload_bits / frames / FRAME_MS, 3),
            "wire_kbps": round(8 * self.wire_bytes / frames / FRAME_MS, 3),
            "added_delay_ms": round(self.added_delay / frames, 1),
            "mouth_to_ear_ms": round(delay, 1),
            "network_loss": round(self.lost / max(1, self.packets), 5),
            "residual_loss": round((self.concealed + self.partial + self.damaged) / frames, 5),
            "jitter_ms": round(self.jitter / frames, 3),
            "mos": round(emodel.mos(codec, self.impairment / frames, harm, delay), 3),
            "stoi": round(self.stoi / self.stoi_segments, 3) if self.stoi_segments else None,
        }
