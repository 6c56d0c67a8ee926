"""The text of a piece of HTML that is all content, as a feed's entry or a record's field is."""

import re

_BLOCKS = "p div li dt dd br pre blockquote section article tr h1 h2 h3 h4 h5 h6"
_BREAKS = dict.fromkeys(_BLOCKS.split(), "\u2029") | {"td": " ", "th": " "}

is_markup = re.compile(
    r"\s*(<!--|<(p|div|h[1-6]|ul|ol|figure|article|section|body|html|!doctype)[\s>])", re.I
).match


def plain(markup: str) -> str:
    from lxml import etree

    page = etree.HTML(f"<div>{markup}</div>", etree.HTMLParser(huge_tree=True))
    unseen = ("script", "style", "figure", etree.Comment, etree.ProcessingInstruction)
    etree.strip_elements(page, *unseen, with_tail=False)
    text = "".join(
        _BREAKS.get(part.tag, "") + ((part.text if event == "start" else part.tail) or "")
        for event, part in etree.iterwalk(page, events=("start", "end"))
    )
    paragraphs = (" ".join(part.split()) for part in text.split("\u2029"))
    return "\n\n".join(filter(None, paragraphs))
