"""Templates, and the few functions that they call. Every value is escaped."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import quote, urlencode

import jinja2
import msgspec
from fastapi import Request
from fastapi.responses import HTMLResponse

from clamor.streams.logs import printable

TITLES = {"summaries": "Documents", "documents": "Document texts"}
MAIN = ("accounts", "campaigns", "posts", "calls", "transcripts", "summaries", "alerts", "rejects")


def render(
    request: Request, template: str | Sequence[str], status: int = 200, **context: Any
) -> HTMLResponse:
    """Of several templates, the first that exists."""
    site = request.app.state.site

    def here(path: str = "", /, **changes: object) -> str:
        """This page's URL with some parameters changed, and from its first rows unless told."""
        changes = {"after": None, **changes}
        kept = [(n, v) for n, v in request.query_params.multi_items() if v and n not in changes]
        return _url(path or request.scope["path"], [*kept, *changes.items()])

    def link(what: str, row: Mapping[str, Any]) -> str:
        """The page of one row."""
        return _url(f"/{what}/row", [(name, row[name]) for name in site.views[what].key])

    shared = {"views": site.views, "given": request.query_params, "here": here, "link": link}
    page = _environment.get_or_select_template(
        template if isinstance(template, str) else [*template]
    )
    return HTMLResponse(page.render(shared | context, path=request.scope["path"]), status)


def url(path: str, /, **parameters: object) -> str:
    return _url(path, list(parameters.items()))


def title(name: str) -> str:
    return TITLES.get(name) or name.replace("_", " ").capitalize()


def shown(value: object, most: int | None = None) -> str:
    """Any field as text. Characters that would hide or reorder their neighbours are spelt out."""
    if value is None:
        text = ""
    elif isinstance(value, bool):
        text = "yes" if value else "no"
    elif isinstance(value, float):
        text = f"{value:,.2f}" if abs(value) >= 0.1 or not value else f"{value:.2g}"
    elif isinstance(value, int):
        text = f"{value:,}"
    elif isinstance(value, datetime):
        text = value.isoformat(" ", "seconds")[:19]
    elif isinstance(value, list):
        text = "; ".join(map(shown, value[:most]))
    else:
        text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    cut = text if most is None or len(text) <= most else text[:most] + "…"
    return printable(cut.replace("\r\n", "\n"))


def ending(value: object, most: int) -> str:
    """A name as text. Its end is kept, which is the telling part of a path."""
    text = shown(value)
    return text if len(text) <= most else "…" + text[-most:]


def text_fragment(words: str) -> str:
    """The end of a URL that makes a browser scroll to these words."""
    return "#:~:text=" + quote(words, safe="").replace("-", "%2D")


def _url(path: str, parameters: Sequence[tuple[str, object]]) -> str:
    pairs = [
        (name, each)
        for name, value in parameters
        for each in (value if isinstance(value, list) else [value])
        if each is not None
    ]
    return quote(path) + (f"?{urlencode(pairs)}" if pairs else "")


_environment = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals |= {"url": url, "MAIN": MAIN}
_environment.filters |= {f.__name__: f for f in (title, shown, ending, text_fragment)}
