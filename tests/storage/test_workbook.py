import io
import zipfile
from datetime import UTC, datetime

from lxml import etree

from clamor.storage import workbook


def sheets(rows):
    """Each sheet's rows, as a list of (type, value) for the cells."""
    book = zipfile.ZipFile(io.BytesIO(b"".join(workbook.as_xlsx(["a"], [rows]))))
    names = sorted(name for name in book.namelist() if name.startswith("xl/worksheets/sheet"))
    return [
        [
            (cell.get("t", "n"), "".join(cell.itertext()))
            for cell in etree.fromstring(book.read(name)).iterfind(".//{*}c")
        ]
        for name in names
    ]


def cell(value):
    [[_, found]] = sheets([{"a": value}])
    return found


def test_texts_and_ids_stay_text():
    for text in ("1448625568998326274", "=1+1", "https://example.org", "héron 🦆", "<r>&"):
        assert cell(text) == ("inlineStr", text)
    assert cell("<r></c></r>") == ("inlineStr", "<r></c></r> ")
    assert cell(["7", {"kind": "link"}]) == ("inlineStr", '7; {"kind":"link"}')


def test_numbers_and_times_are_numbers():
    assert cell(0.97) == ("n", "0.97")
    assert cell(datetime(2024, 3, 16, 12, tzinfo=UTC)) == ("n", "45367.5")
    assert cell(datetime(1, 1, 1, tzinfo=UTC)) == ("inlineStr", "0001-01-01T00:00:00Z")


def test_a_text_that_no_cell_holds_says_that_it_is_cut():
    assert cell("a" * 32_767)[1] == "a" * 32_767
    _, text = cell("🦆" * 20_000)
    assert text.endswith("too long for a cell)")
    assert len(text.encode("utf-16-le")) <= 2 * 32_767


def test_rows_past_a_sheet_go_on_to_the_next(monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 2)
    found = sheets([{"a": n} for n in range(3)])
    assert [[value for _, value in sheet] for sheet in found] == [["a", "0", "1"], ["a", "2"]]
    assert sheets([]) == [[("inlineStr", "a")]]
