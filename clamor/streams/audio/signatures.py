"""Tells audio files and packet captures from other files."""

import re
from pathlib import Path

from clamor.streams.files.paths import suffix_of

CAPTURE = re.compile(
    rb"[\xd4\x4d][\xc3\x3c]\xb2\xa1|\xa1\xb2[\xc3\x3c][\xd4\x4d]|\n\r\r\n....(\x4d\x3c|\x1a\x2b)",
    re.DOTALL,
)
_SOUND = re.compile(
    rb"(RIF[FX]|RF64)....WAVE|FORM....AIF|fLaC[\0\x80]|OggS\0|ID3[\2-\4]|#!AMR|caff\0|\.snd\0"
    rb"|....ftypM4[AB]|0&\xb2u|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    re.DOTALL,
)
HEADERLESS = {
    ".ulaw": "-f mulaw -ar 8000",
    ".alaw": "-f alaw -ar 8000",
    ".sln": "-f s16le -ar 8000",
    ".g722": "-f g722",
    ".gsm": "-f gsm",
}
"""What telephone systems save bare, and how to tell ffmpeg of it."""
_SUFFIXES = {
    *HEADERLESS,
    *(".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".m4a", ".aac", ".aif", ".aiff", ".caf"),
    *(".au", ".awb", ".amr", ".mka", ".webm", ".wma", ".spx", ".w64", ".wv", ".ac3"),
    *(".pcap", ".pcapng"),
}


def claims(path: Path) -> bool:
    """By its name too, so that an empty or corrupt one is refused as audio and not as posts."""
    if suffix_of(path) in _SUFFIXES:
        return True
    try:
        with path.open("rb") as file:
            head = file.read(12)
    except OSError:
        return False
    return bool(_SOUND.match(head) or CAPTURE.match(head))
