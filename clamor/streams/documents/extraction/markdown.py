"""Markdown's prose, without code, tables, images and markup."""

import re
from itertools import pairwise

from markdown_it import MarkdownIt

from clamor.streams.documents.extraction import Extracted, Refused

MAX_SIGNS = 300_000
"""Each line break or sign of markup costs the parser as much as a hundred letters."""

_SIGNS = b"\n\r*_[]`<>!&|\\#+-~"
_FRONT_MATTER = re.compile(r"\A--- *\n([\w-]+:.{0,5000}?)\n--- *\n", re.S)


def read(data: bytes) -> Extracted:
    if len(data) - len(data.translate(None, _SIGNS)) > MAX_SIGNS:
        raise Refused(
            f"The file has more than {MAX_SIGNS:,} line breaks and signs of markup."
            " Split it, or name it .txt."
        )
    text = re.sub(r"\r\n?", "\n", data.decode("utf-8-sig"))
    front = _FRONT_MATTER.match(text)
    named = front and re.search(r"^title: *[\"']?(.*?)[\"']?\s*$", front[1], re.M)
    title, paragraphs = named[1] if named else None, list[str]()
    tokens = MarkdownIt().enable("table").parse(text[front.end() if front else 0 :])
    for opening, token in pairwise(tokens):
        if token.type == "inline" and opening.tag not in ("td", "th"):
            words = "".join(
                " " if part.type.endswith("break") else part.content
                for part in token.children or ()
                if part.type not in ("image", "html_inline")
            )
            if opening.tag == "h1" and not (title or paragraphs):
                title = words
            else:
                paragraphs.append(words)
    return title, "\n\n".join(paragraphs) or title or ""
