"""The title and text of a file that is one document. Blank lines separate its paragraphs.

Each format has a module here with a function `read`, which is imported when it is first needed.
"""

from collections.abc import Callable
from pkgutil import resolve_name

MAX_BYTES = {"text": 64 << 20, "markdown": 16 << 20, "html": 8 << 20, "pdf": 256 << 20}
MAX_BYTES["docx"] = MAX_BYTES["pdf"]

Extracted = tuple[str | None, str]


class Refused(ValueError):
    """The file is sound, but gives no text or is past a limit."""


def extract(data: bytes, form: str) -> Extracted:
    """ValueError, with a reason that users can act on, if the file gives no text."""
    if len(data) > MAX_BYTES[form]:
        raise Refused(f"The file is larger than {MAX_BYTES[form] >> 20} MiB. Split it.")
    if form == "text" or not data.strip():
        return None, data.decode("utf-8-sig")
    read: Callable[[bytes], Extracted] = resolve_name(f"{__name__}.{form}:read")
    try:
        return read(data)
    except Exception as error:  # these parsers raise all sorts on a damaged file
        if isinstance(error, Refused) or (form == "markdown" and isinstance(error, UnicodeError)):
            raise
        cause = f"{type(error).__name__}: {error}"[:200]
        raise ValueError(f"The file is damaged, or is not {form.upper()} ({cause}).") from None
