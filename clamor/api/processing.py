"""Processing files, with no broker."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from clamor.errors import ClamorError
from clamor.events import KINDS
from clamor.settings import Settings, load_settings
from clamor.storage.store import Store
from clamor.streams.garbage import collecting_seldom

if TYPE_CHECKING:
    from clamor.streams.runner import Report


def run(
    *paths: str | os.PathLike[str], kind: str | None = None, again: bool = False, **settings: object
) -> "Report":
    """Process files and folders as `clamor run` does. Further keywords are settings."""
    if kind not in (None, *KINDS):
        raise ClamorError(f"`kind` is one of {', '.join(KINDS)}, not {kind!r}.")
    if not paths and not again:
        raise ClamorError("Name the files or folders to read.")
    with collecting_seldom():
        report = process(load_settings(settings), list(map(str, paths)), kind, again)
    if paths and not report.read_any:
        raise ClamorError(" ".join(["Nothing could be read.", *report.unreadable[:3]]))
    return report


def process(settings: Settings, paths: Sequence[str], kind: str | None, again: bool) -> "Report":
    """With no paths, the stored posts are processed."""
    from clamor.streams.files import find_files  # these are slow to import, for a query
    from clamor.streams.runner import Runner

    files = find_files(paths)  # first, so that a mistyped path leaves no new database behind
    with (
        Store.open(settings.db, create=bool(paths)) as store,
        Runner(store, settings, again) as job,
    ):
        if paths:
            job.read_files(files, kind)
        else:
            job.read_stored_posts()
    return job.report
