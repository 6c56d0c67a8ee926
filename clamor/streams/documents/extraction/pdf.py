"""A PDF's text layer, without running heads and page numbers."""

import io
import logging
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from operator import itemgetter

import pypdf
from pypdf.errors import LimitReachedError

from clamor.streams.documents.extraction import Extracted, Refused, bidi
from clamor.streams.documents.records import MAX_TEXT

MAX_PAGES, MAX_STREAM = 10_000, 8 << 20
SECONDS, SECONDS_A_MIB, MAX_SECONDS = 10, 60, 600
"""Of CPU time. Pages may share their drawings and fonts, so no size bounds the work."""

_STREAMS = ("zlib", "lzw", "run_length", "brotli", "array_based_stream")
_BROKEN_WORD = re.compile(r"(?<=[a-z])-\n(?=[a-z])")
_NUMBER = re.compile(r"\d+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_NO_TITLE = re.compile(r"(?i)untitled|about:blank|.*\.(docx?|dvi|indd|odt|pdf|qx[dp]|tex|html?)")
"""What programs put in for want of a title."""

logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def read(data: bytes) -> Extracted:
    limits = {f"{name}_maximum_output_length": MAX_STREAM for name in _STREAMS}
    try:
        with pypdf.apply_configuration(None, **limits):
            reader = pypdf.PdfReader(io.BytesIO(data))
            if reader.is_encrypted and not reader.decrypt(""):
                raise Refused("The PDF needs a password. Save a copy without one.")
            pages = _pages(reader, _timer(len(data)))
            named = reader.metadata and reader.metadata.title
    except LimitReachedError:
        raise Refused(
            f"A part of the PDF unpacks to more than {MAX_STREAM >> 20} MiB, or is too complex."
            " Save its text."
        ) from None
    if not any(pages):
        raise Refused("The PDF has no text, and may be a scan. Run OCR on it first.")
    text = _typed(_without_margins(pages))
    title = _typed(named).strip() if isinstance(named, str) else ""
    if not title or _NO_TITLE.fullmatch(title):
        return None, text
    opening = re.match(r"\s+".join(map(re.escape, title[:500].split())) + r" *\n", text)
    return title, text[opening.end() :] if opening else text


def _timer(size: int) -> Callable[..., None]:
    seconds = min(SECONDS + SECONDS_A_MIB * size / (1 << 20), MAX_SECONDS)
    deadline = time.thread_time() + seconds

    def check(*_: object) -> None:
        if time.thread_time() > deadline:
            raise Refused(
                f"The PDF takes over {seconds:.0f} s to read. Split it, or save its text."
            )

    return check


def _pages(reader: pypdf.PdfReader, check_time: Callable[..., None]) -> list[list[str]]:
    if len(reader.pages) > MAX_PAGES:
        raise Refused(f"The PDF has more than {MAX_PAGES:,} pages. Split it.")
    pages, length = [], 0
    for page in reader.pages:
        check_time()
        text = _text(page, check_time)
        if (length := length + len(text)) > MAX_TEXT:
            raise Refused(f"The PDF has more than {MAX_TEXT:,} characters. Split it.")
        pages.append(text.strip().splitlines())
    return pages


def _text(page: pypdf.PageObject, check_time: Callable[..., None]) -> str:
    lines: list[list[tuple[float, str]]] = [[]]

    def note(run: str, frame: Sequence[float], place: Sequence[float], *_: object) -> None:
        left = place[4] * frame[0] + place[5] * frame[2] + frame[4]
        first, *others = run.split("\n")
        lines[-1].append((left, first))
        lines.extend([(left, other)] for other in others)

    text = page.extract_text(visitor_operand_before=check_time, visitor_text=note)
    if not bidi.runs_leftward(text):
        return text
    drawn = ([run for _, run in sorted(line, key=itemgetter(0))] for line in lines)
    return bidi.unmirrored("\n".join(map(bidi.reading_order, drawn)))


def _without_margins(pages: list[list[str]]) -> str:
    """A first or last line that recurs on many pages, numbers aside, is a running head or foot."""
    edges = [
        {n: _NUMBER.sub("", lines[n]) for n in (0, len(lines) - 1)} for lines in pages if lines
    ]
    seen = Counter(line for edge in edges for line in set(edge.values()))
    often = max(3, len(edges) / 3)
    return "\n".join(
        line
        for lines, edge in zip(filter(None, pages), edges, strict=True)
        for n, line in enumerate(lines)
        if n not in edge or len(lines) < 3 or seen[edge[n]] < often
    )


def _typed(printed: str) -> str:
    """Without ligatures, Arabic's joined forms, and the hyphens that broke words over lines."""
    return _BROKEN_WORD.sub("", unicodedata.normalize("NFKC", _SURROGATE.sub("", printed)))
