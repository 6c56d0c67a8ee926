"""Decodes what libsndfile cannot, through an installed ffmpeg."""

import io
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import soundfile

from clamor.streams.audio.decoder import Decoder, head_of
from clamor.streams.files import Unreadable

_FORMS = {
    "MP4": rb"....ftyp",
    "Matroska or WebM": rb"\x1aE\xdf\xa3",
    "AMR": rb"#!AMR",
    "AAC": rb"\xff[\xf1\xf9]",
    "WMA": rb"0&\xb2u",
    "FLAC in Ogg": rb"OggS.{24}\x7fFLAC",
    "Speex": rb"OggS.{24}Speex",
    "G.722 in WAV": rb"RIFF....WAVE.{0,200}?fmt ....(\x8f\x02|\x65\x00)",
}
"""By their first bytes."""
_DEMUXERS = "mov,matroska,amr,aac,asf,ogg,wav"
"""None of these follows a reference to another file."""
_LARGEST_OGG_PAGE = 65_307
_END_OF_STREAM = 4


def form_of(file: BinaryIO) -> str | None:
    """The name of the file's format, if it is one for ffmpeg."""
    head = head_of(file)
    return next((form for form, mark in _FORMS.items() if re.match(mark, head, re.DOTALL)), None)


@contextmanager
def decoding(
    path: Path, file: BinaryIO, form: str
) -> Iterator[tuple[Decoder, Callable[[], str | None]]]:
    """Gives the sound, and a function that tells of any damage once it has been read.

    AU is a format whose header may leave the length open, so it can come through a pipe.
    """
    if not shutil.which("ffmpeg"):
        raise Unreadable(
            f"it is {form}, which needs ffmpeg. Install it with: sudo apt-get install ffmpeg "
            "(or: brew install ffmpeg)"
        )
    command = ["ffmpeg", "-nostdin", "-v", "error", "-xerror", "-protocol_whitelist", "file"]
    command += ["-format_whitelist", _DEMUXERS, "-i", f"file:{path}", "-vn"]
    command += ["-map_metadata", "-1", "-c:a", "pcm_f32be", "-f", "au", "-"]
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, bufsize=0) as process,
    ):

        def damage() -> str | None:
            status = process.wait()
            errors.seek(0)
            if (said := errors.readline(300).decode(errors="replace").strip()) or status:
                return f"ffmpeg: {said or f'exit status {status}'}"
            return "its last page is missing" if _is_cut_ogg(file) else None

        assert process.stdout
        try:
            source = Decoder(process.stdout.fileno())
        except soundfile.LibsndfileError:
            process.stdout.close()
            raise Unreadable(f"it is corrupt, or holds no sound ({damage()}).") from None
        with source:
            yield source, damage


def _is_cut_ogg(file: BinaryIO) -> bool:
    """ffmpeg says nothing of that."""
    if not head_of(file).startswith(b"OggS"):
        return False
    file.seek(max(0, file.seek(0, io.SEEK_END) - _LARGEST_OGG_PAGE))
    page = b"OggS\0" + file.read().rpartition(b"OggS\0")[2]
    segments = sum(page[26:27])
    size = 27 + segments + sum(page[27 : 27 + segments])
    return len(page) < size or not page[5] & _END_OF_STREAM
