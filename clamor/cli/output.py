"""Prints rows. Users' text stays text, in a terminal and in a spreadsheet."""

import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from clamor.errors import ClamorError
from clamor.storage.export import BINARY, FORMATS, Pages
from clamor.streams.logs import printable

if TYPE_CHECKING:
    from clamor.streams.commit import Tally

_LONGEST_CELL = 1000


def note(text: str) -> None:
    """Say something beside the results, on standard error."""
    click.echo(printable(text), err=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def summary(tallies: "Mapping[str, Tally]") -> str:
    """A line for each kind of which anything came."""
    lines = [_summary(kind, tally) for kind, tally in tallies.items() if any(astuple(tally))]
    return "\n".join(lines) or "Stored nothing, 0 rejected."


def amount(kind: str, tally: "Tally") -> str:
    """How much was stored. Sound goes by its length, since a frame has no fixed one."""
    if kind == "audio":
        return f"{tally.seconds:,.1f} s of audio"
    return counted(tally.stored, kind.removesuffix("s"))


def _summary(kind: str, tally: "Tally") -> str:
    parts = [f"Stored {amount(kind, tally)}"]
    if tally.known:
        parts.append(f"{tally.known:,} already known")
    if tally.deleted:
        parts.append(counted(tally.deleted, "delete"))
    hint = " `clamor query rejects` says why." if tally.rejected else ""
    return f"{', '.join(parts)}, {tally.rejected:,} rejected.{hint}"


def write(chunks: Iterable[bytes], form: str) -> None:
    """Send an export to standard output. A terminal gets its control characters spelt out."""
    if not sys.stdout.isatty():
        shown = chunks
    elif form in BINARY:
        raise ClamorError(f"{form} is not for a terminal. Add > FILE.{form}.")
    else:
        shown = (printable(chunk.decode().replace("\r\n", "\n")).encode() for chunk in chunks)
    for chunk in shown:
        sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()


def _print(form: str, names: Sequence[str], pages: Pages) -> None:
    write(FORMATS[form].write(dict.fromkeys(names, object), pages), form)


def print_table(names: Sequence[str], pages: Pages) -> None:
    """Each page is laid out by itself, so that rows appear as they come."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(width=shutil.get_terminal_size((160, 24)).columns)
    for page, rows in enumerate(filter(None, pages)):
        shown = [name for name in names if any(row[name] is not None for row in rows)] or names
        table = Table(box=None, pad_edge=False, show_header=not page)
        for name in shown:
            numbers = any(isinstance(row[name], int | float) for row in rows)
            heading = Text(printable(name))
            table.add_column(heading, justify="right" if numbers else "left", overflow="fold")
        for row in rows:
            cells = (row[name] for name in shown)
            table.add_row(*(c if isinstance(c, Text) else Text(_table_cell(c)) for c in cells))
        console.print(table)


PRINTERS: dict[str, Callable[[Sequence[str], Pages], None]] = {
    "table": print_table,
    **{form: partial(_print, form) for form in ("json", "jsonl", "csv")},
}


def _table_cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:.2f}"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}"
    if isinstance(value, list):
        text = "; ".join(map(_table_cell, value))
    else:
        text = "" if value is None else " ".join(str(value).split())
    return printable(text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…")
