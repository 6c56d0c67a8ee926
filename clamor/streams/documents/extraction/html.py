"""A page's main text, without navigation, code, comments and footers."""

import logging
import warnings

from clamor.streams.documents.extraction import Extracted, Refused

with warnings.catch_warnings(action="ignore"):  # about proxies, for downloads we never ask for
    import trafilatura

logging.getLogger("trafilatura").setLevel(logging.CRITICAL)

MAX_TAGS = 200_000
_LONG_CELL = 500


def read(data: bytes) -> Extracted:
    if data.count(b"<") > MAX_TAGS:
        raise Refused(f"The page has more than {MAX_TAGS:,} tags. Split it, or save its text.")
    page = trafilatura.load_html(data)
    if page is None:  # a fragment
        page = trafilatura.load_html(b"<html><body>%s</body></html>" % data)
    if page is None:
        return None, ""
    heading = page.xpath("normalize-space((//article//h1 | //main//h1)[1])")
    title = str(heading or page.xpath("normalize-space(//title)"))
    for part in page.xpath("//nav | //footer | //*[@role='navigation'] | //pre[code]"):
        part.drop_tree()  # trafilatura falls back on these when a page is short
    for table in page.xpath("//table[.//td[string-length(normalize-space()) > $n]]", n=_LONG_CELL):
        for part in table.xpath(". | tbody | tr | tr/td | tbody/tr | tbody/tr/td"):
            part.tag = "div"  # older pages and e-mails are laid out with tables
    lines = (trafilatura.extract(page, include_comments=False, fast=True) or "").splitlines()
    if lines[1:] and lines[0] in title:
        title = lines.pop(0)
    return title, "\n\n".join(line for line in lines if not line.startswith("|"))
