"""Rows as an Excel workbook. Unlike CSV it has types, so no id is rounded and no text is run."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
SHEET_ROWS = 1_048_575
"""Below the header. Further rows go on to a further sheet."""
LONGEST_CELL = 32_767
_CUT = "… (cut: too long for a cell)"
_OPTIONS = {
    "constant_memory": True,
    "default_date_format": "yyyy-mm-dd hh:mm:ss",
    "nan_inf_to_errors": True,
    "use_zip64": True,
}


def as_xlsx(names: Iterable[str], pages: Iterable[Sequence[dict[str, Any]]]) -> Iterator[bytes]:
    from xlsxwriter import Workbook

    with TemporaryDirectory() as folder:
        path = Path(folder, "rows.xlsx")
        with Workbook(path, _OPTIONS | {"tmpdir": folder}) as book:
            sheet = _new_sheet(book, names)
            for number, row in enumerate(chain.from_iterable(pages)):
                if number and not number % SHEET_ROWS:
                    sheet = _new_sheet(book, names)
                for column, value in enumerate(row.values()):
                    _write(sheet, number % SHEET_ROWS + 1, column, value)
        with path.open("rb") as file:
            yield from iter(partial(file.read, 1 << 20), b"")


def _new_sheet(book: Any, names: Iterable[str]) -> Any:
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for column, name in enumerate(names):
        sheet.set_column(column, column, 20)
        sheet.write_string(0, column, name, bold)
    return sheet


def _write(sheet: Any, row: int, column: int, value: Any) -> None:
    if isinstance(value, datetime) and value.year > 1900:  # Excel has no earlier dates
        sheet.write_datetime(row, column, value.astimezone(UTC).replace(tzinfo=None))
    elif isinstance(value, bool | int | float):
        sheet.write(row, column, value)
    elif value is not None:
        sheet.write_string(row, column, _fitted(_text(value)))


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "; ".join(map(_text, value))
    return value if isinstance(value, str) else msgspec.json.encode(value).decode().strip('"')


def _fitted(text: str) -> str:
    if text.startswith("<r>") and text.endswith("</r>"):
        text += " "  # XlsxWriter would take it for XML of its own
    units = text.encode("utf-16-le")  # as Excel counts
    if len(units) <= 2 * LONGEST_CELL:
        return text
    return units[: 2 * (LONGEST_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
