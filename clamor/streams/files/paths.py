"""Which files the user means, and what they are called in the database."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from clamor.errors import ClamorError

STDIN = Path("-")
_HIDDEN = (".", "~$", "__MACOSX")
"""What Git, Office and macOS keep in a folder for themselves."""

log = logging.getLogger(__name__)


def find_files(paths: Sequence[str]) -> list[Path]:
    """Each file once, and those in folders in sorted order. `-` is standard input."""
    seen: set[str] = set()
    found = []
    for name in dict.fromkeys(paths):
        if name == "-":
            found.append(STDIN)
        elif os.path.lexists(name):
            found += _walk(Path(name).absolute() if Path(name) == STDIN else Path(name), seen)
        else:
            raise ClamorError(f"There is no file or folder {name}.")
    return found


class Alias(type(Path())):  # type: ignore[misc]
    """A file that goes by another name than its path, as the temporary copy of an upload does."""

    source: str


def source_name(path: Path) -> str:
    if isinstance(path, Alias):
        return path.source
    if path == STDIN:
        return "-"
    return os.fsencode(os.path.realpath(path)).decode(errors="backslashreplace")


def is_regular(path: Path) -> bool:
    try:
        return path != STDIN and path.is_file()
    except OSError:
        return False


def suffix_of(path: Path) -> str:
    """In lower case, and before that of any compression."""
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", path.name.lower())).suffix


def _walk(path: Path, seen: set[str]) -> Iterator[Path]:
    if (name := source_name(path.absolute())) in seen:
        return
    seen.add(name)
    try:
        children = sorted(path.iterdir())
    except OSError:  # a file, or a folder that `read_file` will say it cannot open
        yield path.absolute() if path == STDIN else path
        return
    for child in children:
        if child.name.startswith(_HIDDEN):
            continue
        if _is_endless(child):
            log.warning("Skipped %r, a pipe or device. Name it by itself to read it.", str(child))
        else:
            yield from _walk(child, seen)


def _is_endless(path: Path) -> bool:
    try:
        return path.is_fifo() or path.is_char_device()
    except OSError:
        return False
