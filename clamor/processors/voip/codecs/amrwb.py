"""AMR-WB (ITU-T G.722.2), through vo-amrwbenc and opencore-amrwb.

A frame is as in a .awb file (RFC 4867, section 5.3): a byte with its type, then its bits, the
most sensitive first.
"""

import ctypes
import sys
import weakref
from bisect import bisect_right
from collections.abc import Iterator
from ctypes.util import find_library
from functools import cache
from hashlib import shake_128
from typing import BinaryIO

from clamor.errors import ModelUnavailable
from clamor.events import FRAME_SAMPLES
from clamor.processors.voip.codecs import CallCodec, rfc4867
from clamor.processors.voip.codecs.rfc4867 import BITS, MODES, NO_DATA, SID, frame_type, is_good

MAGIC = b"#!AMR-WB\n"

_REPEATS = 4
_TYPE_AND_QUALITY = 0x7C
"""The other bits of a frame's first byte are padding, which a reader must ignore."""
_NO_DATA_FRAME = rfc4867.header(NO_DATA)
_INSTALL = (
    "brew install vo-amrwbenc opencore-amr"
    if sys.platform == "darwin"
    else "sudo apt-get install libvo-amrwbenc0 libopencore-amrwb0"
)


class AmrWb(CallCodec):
    name = "amr-wb"
    clock = 16_000
    ticks = 320
    lookahead = 95
    rtpmap = "AMR-WB/16000/1"
    steps = MODES

    def __init__(self, octet_aligned: bool = True) -> None:
        self._aligned = octet_aligned
        self.fmtp = f"octet-align={octet_aligned:d}"

    def encoder(self, dtx: bool = False) -> "AmrWbEncoder":
        return AmrWbEncoder(dtx)

    def decoder(self) -> "AmrWbDecoder":
        return AmrWbDecoder()

    def pack(self, frame: bytes) -> bytes:
        return b"\xf0" + frame if self._aligned else rfc4867.pack([frame], aligned=False)

    def unpack(self, payload: bytes) -> list[bytes]:
        return rfc4867.unpack(payload, self._aligned)

    def bits(self, frame: bytes) -> int:
        return BITS[frame[0] >> 3 & 15]

    def is_speech(self, frame: bytes) -> bool:
        return frame[0] >> 3 & 15 < SID

    def is_empty(self, frame: bytes) -> bool:
        return frame == _NO_DATA_FRAME

    def fit(self, bits: float) -> int:
        return (0, *MODES)[bisect_right(MODES, bits)]

    def record(self, frame: bytes) -> bytes:
        return frame

    def record_length(self, first: int) -> int:
        return rfc4867.SIZES.get(first >> 3 & 15, 1) if first else 1

    def restore(self, record: bytes) -> bytes:
        # The last bits place the excitation's pulses. Zeros would stack them up, and buzz.
        size = self.record_length(record[0])
        return record[:size] + shake_128(record).digest(max(0, size - len(record)))


class AmrWbEncoder:
    def __init__(self, dtx: bool) -> None:
        library = _library("vo-amrwbenc", "E_IF_init")
        self._state = ctypes.c_void_p(library.E_IF_init())
        weakref.finalize(self, library.E_IF_exit, self._state)
        self._encode = library.E_IF_encode
        self._out = ctypes.create_string_buffer(64)
        self._dtx = dtx

    def encode(self, pcm: bytes, bits: float, ceiling: float | None = None) -> bytes:
        if len(pcm) != 2 * FRAME_SAMPLES or bits < MODES[0]:
            raise ValueError(f"AMR-WB cannot put {len(pcm)} bytes of sound in {bits} bits")
        mode = bisect_right(MODES, bits) - 1
        size = self._encode(self._state, mode, pcm, self._out, self._dtx)
        return self._out.raw[:size]


class AmrWbDecoder:
    def __init__(self) -> None:
        library = _library("opencore-amrwb", "D_IF_init")
        self._state = ctypes.c_void_p(library.D_IF_init())
        weakref.finalize(self, library.D_IF_exit, self._state)
        self._decode = library.D_IF_decode
        self._out = ctypes.create_string_buffer(2 * FRAME_SAMPLES)
        self._last = _NO_DATA_FRAME
        self._repeats = 0

    def decode(self, frame: bytes) -> bytes:
        if not is_good(frame):  # the library checks neither the length nor the quality bit
            return self.conceal()
        self._last = frame
        self._repeats = _REPEATS if frame[0] >> 3 & 15 < SID else 0
        self._decode(self._state, frame, self._out, 0)
        return self._out.raw

    def conceal(self) -> bytes:
        """The library's own concealment all but mutes, so first repeat the last speech frame."""
        self._repeats -= 1
        self._decode(
            self._state, self._last if self._repeats >= 0 else _NO_DATA_FRAME, self._out, 0
        )
        return self._out.raw


def read_awb(file: BinaryIO) -> Iterator[bytes]:
    """The frames that follow `MAGIC`. Raises ValueError where the file is damaged."""
    while first := file.read(1):
        first = bytes([first[0] & _TYPE_AND_QUALITY])
        size = rfc4867.SIZES.get(frame_type(first))
        if size is None or len(frame := first + file.read(size - 1)) < size:
            raise ValueError(f"no whole AMR-WB frame before byte {file.tell():,}")
        yield frame


@cache
def _library(name: str, constructor: str) -> ctypes.CDLL:
    for file in _files(name):
        try:
            library = ctypes.CDLL(file)
        except OSError:
            continue
        getattr(library, constructor).restype = ctypes.c_void_p
        return library
    raise ModelUnavailable(f"AMR-WB needs the library {name}. Install it with: {_INSTALL}")


def _files(name: str) -> Iterator[str]:
    yield f"lib{name}.so.0"
    yield f"/opt/homebrew/lib/lib{name}.dylib"
    yield from filter(None, [find_library(name)])
