import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from clamor.cli import transcripts
from clamor.cli.options import with_settings
from clamor.cli.output import PRINTERS, note, write
from clamor.errors import ClamorError
from clamor.settings import Settings
from clamor.storage.export import BINARY, FORMATS, Pages

if TYPE_CHECKING:
    from clamor.api import Results, Selection
    from clamor.storage.views import View

_TABLE_ROWS = 40
_COUNTED = 100_000
_QUIET_SECONDS = 3
_FIRST_PAGE = "start"

Show = Callable[[Pages], None]

format_option = click.option("--format", "form", type=click.Choice(list(PRINTERS)), default="table")


@click.command()
@click.argument("what")
@click.option(
    "--where",
    "-w",
    multiple=True,
    metavar="CONDITION",
    help="A field, one of = != < <= > >= ~ (contains), and a value: 'score>=0.9'.",
)
@click.option("--account", "account_id", metavar="ID", help="Short for --where account_id=ID.")
@click.option("--platform", metavar="NAME", help="Short for --where platform=NAME.")
@click.option(
    "--verdict",
    type=click.Choice(["bot", "human", "unsure"]),
    help="Short for --where verdict=VERDICT.",
)
@click.option("--source", metavar="NAME", help="Short for --where source=NAME, such as a file.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="For transcripts: hide the words that are less sure.",
)
@click.option("--since", metavar="TIME", help="From this time on, or this long ago: 2h.")
@click.option("--until", metavar="TIME", help="Before this time.")
@click.option("--search", metavar="WORDS", help="Only rows with these words.")
@click.option("--sort", multiple=True, metavar="FIELD", help="Sort by FIELD. -FIELD descends.")
@click.option("--fields", metavar="A,B,...", help="Show just these.")
@click.option(
    "--limit",
    type=click.IntRange(0, 2**63 - 1),
    metavar="N",
    help=f"At most N rows.  [default: {_TABLE_ROWS} in a table, else all]",
)
@click.option("--after", metavar="CURSOR", help=f"Give one page. The first is `{_FIRST_PAGE}`.")
@click.option("--count", is_flag=True, help="Print only how many rows there are.")
@click.option("--count-by", metavar="FIELD", help="Count the rows by a field, or by TIME:day.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", *FORMATS, *transcripts.EXPORTS]),
    default="table",
    help="srt, vtt and ctm are for transcripts.",
)
@click.option("--follow", "-f", is_flag=True, help="Print rows as they are stored, until Ctrl-C.")
@with_settings("db")
def query(
    settings: Settings,
    what: str,
    fields: str | None,
    after: str | None,
    count: bool,
    count_by: str | None,
    form: str,
    follow: bool,
    min_confidence: float | None,
    **given: Any,
) -> None:
    """Read results: accounts, posts, campaigns, calls, transcripts, summaries, rejects and more."""
    if sum(map(bool, (after, count, count_by, follow))) > 1:
        raise click.UsageError("Give only one of --after, --count, --count-by and --follow.")
    if form in BINARY and (after or count_by or follow):
        raise click.UsageError(f"{form} is for whole exports. Choose another --format.")
    if follow and (form == "json" or given["limit"] is not None):
        raise ClamorError("--follow has no end: leave out --limit, and use jsonl instead of json.")
    if follow and given["search"] is not None:
        raise ClamorError("--follow cannot search. Try --where 'text~WORD'.")
    by_word = form in transcripts.EXPORTS or min_confidence is not None
    if by_word and (what != "transcripts" or count or count_by or form in BINARY):
        raise click.UsageError(
            "--min-confidence, srt, vtt and ctm are for transcripts, "
            "and not for counts, xlsx or parquet."
        )
    if given["source"] and os.path.isfile(given["source"]):  # noqa: PTH113 (Path raises on a long id)
        from clamor.streams.files import source_name

        given["source"] = source_name(Path(given["source"]))
    with opened(settings, create=follow) as results:
        shown = fields or (results.view(what).brief if form == "table" else ())
        options = {name: value for name, value in given.items() if value is not None}
        rows = results.query(what, fields=shown, **options)
        show = partial(PRINTERS.get(form, PRINTERS["table"]), rows.query.names)
        if by_word or (what == "transcripts" and form == "table"):
            show = partial(transcripts.printer(form, min_confidence), rows.query.names)
            needed = [*rows.query.names, "source", "words"]
            rows = results.select(replace(rows.query, fields=needed))
        if form in ("srt", "vtt"):
            sources = results.select(replace(rows.query, fields=["source"]))
            transcripts.check_one_source((row["source"] for row in sources), may_be_none=follow)
        if count:
            click.echo(rows.count())
        elif count_by:
            PRINTERS[form](["value", "count"], [rows.count_by(count_by)])
        elif follow:
            _follow(results, rows, show)
        elif after or (form == "table" and given["limit"] is None):
            _page(rows, show, after)
        elif form == "table" or by_word:
            from clamor.storage.query import pages

            show(pages(results.store, rows.query))
        else:
            write(rows.chunks(form), form)


@click.command()
@click.argument("statement")
@click.option(
    "--seconds",
    type=click.FloatRange(0.001, 86_400),
    default=30,
    show_default=True,
    help="Stop the query after this long.",
)
@format_option
@with_settings("db")
def sql(settings: Settings, statement: str, seconds: float, form: str) -> None:
    """Run one SELECT, which cannot write. With - it is read from standard input."""
    from clamor.storage.sql import select

    statement = click.get_text_stream("stdin").read() if statement == "-" else statement
    with opened(settings) as results, select(results.store.database, statement, seconds) as found:
        PRINTERS[form](*found)


@contextmanager
def opened(settings: Settings, create: bool = False) -> Iterator["Results"]:
    from clamor.api import Results
    from clamor.storage.store import Store

    announced, quiet_until = set(), time.monotonic() + _QUIET_SECONDS

    def announce(view: "View", done: int, total: int) -> None:
        tenth = (view, 10 * done // total)
        if done < total and time.monotonic() > quiet_until and tenth not in announced:
            announced.add(tenth)
            note(f"Indexing {view.name} for search: {done:,} of {total:,}.")

    with Results(Store.open(settings.db, create)) as results:
        results.progress = announce
        yield results


def _page(rows: "Selection", show: Show, after: str | None) -> None:
    size = _TABLE_ROWS if rows.query.limit is None else rows.query.limit
    page = rows.page(size, None if after == _FIRST_PAGE else after)
    show([page.rows])
    if page.next and not after:
        total = rows.count(_COUNTED + 1)
        many = f"{total:,}" if total <= _COUNTED else f"more than {_COUNTED:,}"
        note(f"The first {len(page.rows)} of {many}. See --limit, --after and --format.")
    elif page.next:
        note(f"Next: --after {page.next}")
    elif not page.rows:
        note(f"No {rows.query.view.name}.")


def _follow(results: "Results", rows: "Selection", show: Show) -> None:
    from clamor.storage.query import follow

    pages = follow(results.store, rows.query)
    note(f"Waiting for new {rows.query.view.name} in {results.store.database.name}.")
    with suppress(KeyboardInterrupt):
        show(pages)
