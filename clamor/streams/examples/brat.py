"""Annotations in brat's standoff format: NAME.ann beside NAME.txt."""

import re
import unicodedata
from pathlib import Path

from clamor.errors import ClamorError
from clamor.processors.analysers.examples import Component, Essay

_SPAN = re.compile(r"T\d+\t(\S+) (\d{1,9})(?: \d+;\d+)* (\d{1,9})\t(.*)")


def read_brat(path: Path) -> Essay:
    """Only text spans are read, not relations or attributes. A broken span is taken whole."""
    text, components = _text(path.with_suffix(".txt")), []
    for number, line in enumerate(re.split(r"\r\n?|\n", _text(path)), 1):
        if not line.startswith("T"):
            continue
        if not (span := _SPAN.fullmatch(line)):
            raise ClamorError(f"{path}, line {number}: it is not `T1<tab>Type start end<tab>text`.")
        components.append((number, Component(int(span[2]), int(span[3]), role(span[1])), span[4]))
    # A copy made on Windows has line breaks that the offsets did not count.
    for version in (text, text.replace("\r\n", "\n")):
        if not (
            wrong := [n for n, place, quoted in components if not _fits(version, place, quoted)]
        ):
            return Essay(version, sorted(component for _, component, _ in components))
    raise ClamorError(
        f"{path}, line {wrong[0]}: {path.stem}.txt has other words at those offsets."
        " Was it changed after it was annotated?"
    )


def role(name: str) -> str:
    """`MajorClaim` and `major_claim` are `major claim`."""
    name = unicodedata.normalize("NFKC", name)
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower().split())


def _fits(text: str, place: Component, quoted: str) -> bool:
    words, own = quoted.split(), text[place.start : place.end].split()
    return bool(own) and own[:1] == words[:1] and own[-1:] == words[-1:]


def _text(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeError:
        raise ClamorError(f"{path} is not UTF-8. Save it as UTF-8.") from None
    except OSError as error:
        raise ClamorError(f"Cannot read {path}: {error.strerror}.") from None
