"""CSV as people save it: any common separator, a title above the header, empty rows, any case.

for row in read_table(path, ("account_id", "user_id"), "label"):
    print(row.line, row.get("account_id", "user_id"), row.get("label"))
"""

import csv
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from operator import eq
from pathlib import Path
from typing import NamedTuple

from clamor.errors import ClamorError

Column = str | Collection[str]
"""A column's name, or the names that it may go by."""

HEADER_WITHIN = 50
"""Lines that are searched for the header."""

MAX_COLUMNS = 2000
MAX_ROW = 4_000_000

_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+|\d[.,]\d+E\d+", re.I)
_DRESSED = re.compile(r"""="(\d+)"|'(\d+)|(\d{1,15})[.,]0+|(\d{1,3}(?:[,. \xa0\u202f]\d{3})+)""")


class Header(NamedTuple):
    separator: str
    columns: list[str]
    padded: bool
    """Each separator is followed by a space."""


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    """By `column_name`, as they were written."""
    fault: str | None = None
    """What is wrong with the row. If it could not be split, its one cell, `line`, holds it."""

    def get(self, *names: str) -> str:
        """The trimmed cell of the first of these columns that the table has, or else ''."""
        found = (self.cells[name] for name in map(column_name, names) if name in self.cells)
        return next(found, "").strip()


@lru_cache(maxsize=1024)
def column_name(cell: str) -> str:
    """`Author ID`, `authorId` and `author_id` are one column."""
    return re.sub(r"[\W_]", "", cell[:200]).lower()


def exact_id(cell: str) -> str:
    """The id without a spreadsheet's dressing. ValueError if the spreadsheet rounded it."""
    cell = cell.strip()
    if cell.isdigit() or len(cell) > 100:
        return cell
    if _ROUNDED.fullmatch(cell) or re.fullmatch(r"\d{16,}[.,]0+", cell):
        raise ValueError(_lost_digits(cell))
    dressed = _DRESSED.fullmatch(cell)
    return re.sub(r"\D", "", dressed[dressed.lastindex or 0]) if dressed else cell


def _lost_digits(cell: str) -> str:
    return (
        f"The id {cell[:40]} has lost digits in a spreadsheet."
        " Export the data again, with the id columns formatted as text."
    )


def refusing_rounded(rows: Iterable[Row], *id_column: str) -> Iterator[Row]:
    """Spreadsheets keep 15 digits of a number, and may write zeros for the rest.

    A true id can end in zeros too, so it takes several in a row, and no exact one before them.
    """
    held: list[Row] = []
    rounded = False
    for row in (rows := iter(rows)):
        cell = row.get(*id_column)
        is_long = len(cell) > 16 and cell.isdigit()
        if is_long and cell[15:].strip("0"):
            yield from chain(held, [row], rows)
            return
        if is_long or held:
            held.append(row)
        else:
            yield row
        rounded = rounded or len(held) >= 3
        if rounded:
            yield from (_if_rounded(suspect, id_column) for suspect in held)
            held = []
    yield from (_if_rounded(row, id_column) if len(held) > 1 else row for row in held)


def _if_rounded(row: Row, id_column: Sequence[str]) -> Row:
    cell = row.get(*id_column)
    return row._replace(fault=_lost_digits(cell)) if len(cell) > 16 and cell.isdigit() else row


def read_table(path: Path, *required: Column) -> Iterator[Row]:
    """The rows of a UTF-8 file that has these columns. Any fault is a ClamorError."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as lines:
            for row in read_rows(lines, *required):
                if row.fault:
                    raise ValueError(f"line {row.line}: {row.fault}")
                yield row
    except UnicodeError:
        raise ClamorError(f"{path} is not UTF-8. Save it as CSV in UTF-8.") from None
    except (OSError, ValueError) as error:
        raise ClamorError(f"Cannot read {path}: {error}") from None


def find_header(line: str, required: Sequence[Column]) -> Header | None:
    """The line as a header, if it names the required columns."""
    wanted = [_names((c,) if isinstance(c, str) else tuple(c)) for c in required]
    for separator in (s for s in ",;\t|" if s in line or len(required) < 2):
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error:
            return None
        columns = list(map(column_name, cells[:MAX_COLUMNS]))
        if not any(names.isdisjoint(columns) for names in wanted):
            return Header(
                separator, columns, 0 < line.count(separator) == line.count(separator + " ")
            )
    return None


@lru_cache
def _names(spellings: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(column_name, spellings))


def read_rows(lines: Iterable[str], *required: Column) -> Iterator[Row]:
    """The rows under the header. Lines keep their endings. ValueError if there is no header."""
    numbered = enumerate(lines, 1)
    first = ""
    for _, line in islice(numbered, HEADER_WITHIN):
        if header := find_header(line, required):
            return _rows(_Lines(numbered), header)
        first = first or line.strip()
    names = [c if isinstance(c, str) else next(iter(c)) for c in required]
    missing = [n for n, c in zip(names, required, strict=True) if not find_header(first, [c])]
    hint = f" The first lacks {' and '.join(missing)}." if 0 < len(missing) < len(names) else ""
    raise ValueError(f"no row names the columns {' and '.join(names)}.{hint}")


class _Lines:
    """Remembers the lines of the current row, so that a stray quote costs only its own line."""

    def __init__(self, numbered: Iterator[tuple[int, str]]) -> None:
        self._numbered = numbered
        self._again: deque[tuple[int, str]] = deque()
        self._given_back_until = 0
        self._size = 0
        self.taken: list[tuple[int, str]] = []

    def start_row(self) -> None:
        self.taken, self._size = [], 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        self.taken.append(self._again.popleft() if self._again else next(self._numbered))
        self._size += len(self.taken[-1][1])
        if self._size > MAX_ROW:
            raise csv.Error(f"it is longer than {MAX_ROW:,} characters")
        return self.taken[-1][1]

    def refuse(self, fault: str, header: Header) -> Row:
        """The current row, up to the first of its other lines that looks like a row itself."""
        (number, first), others = self.taken[0], deque(self.taken[1:])
        text = [first]
        # No line is given back twice, or a file of stray quotes would take quadratic time.
        while others and (
            others[0][0] <= self._given_back_until
            or others[0][1].count(header.separator) < len(header.columns) - 1
        ):
            text.append(others.popleft()[1])
        self._again.extendleft(reversed(others))
        self._given_back_until = max(self._given_back_until, self.taken[-1][0])
        return Row(number, {"line": "".join(text).rstrip("\r\n")}, fault)


def _rows(lines: _Lines, header: Header) -> Iterator[Row]:
    reader = csv.reader(
        lines, delimiter=header.separator, skipinitialspace=header.padded, strict=True
    )
    width = len(header.columns)
    places = {name: header.columns.index(name) for name in header.columns}
    while True:
        lines.start_row()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield lines.refuse(f"The row is not valid CSV ({error}). Check its quotes.", header)
            continue
        if not any(map(str.strip, cells)) or _repeats(cells, header):
            continue
        cut_short = len(cells) < width and not lines.taken[-1][1].endswith(("\n", "\r"))
        if cut_short or any(map(str.strip, cells[width:])):
            yield lines.refuse(
                f"The row has {len(cells)} cells, but the header has {width}.", header
            )
        else:
            cells += [""] * (width - len(cells))
            yield Row(lines.taken[0][0], {name: cells[at] for name, at in places.items()})


def _repeats(cells: list[str], header: Header) -> bool:
    """Files that were joined end to end have their header more than once."""
    return len(cells) > 1 and all(map(eq, map(column_name, cells), header.columns))
