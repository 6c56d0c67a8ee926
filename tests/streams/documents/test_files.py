import csv
import gzip
import io
import json
import textwrap

import pypdf
import pytest

from clamor.streams.batch import Origin
from clamor.streams.documents import KIND, extraction
from clamor.streams.documents.examples import read_examples
from clamor.streams.files import Unreadable
from clamor.streams.kind import of_file
from tests.documents import FERRIES, SAMPLES, WATER, book, docx, html, jsonl, pdf


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def read(path):
    batches = list(KIND.read_file(path))
    return [e for b in batches for e in b.events], [r for b in batches for r in b.rejects]


def table(records, above="", **options):
    writer = csv.writer(out := io.StringIO(), **options)
    writer.writerows([["ID", "Title", "Text"], *(record.values() for record in records)])
    return above + out.getvalue()


MAKERS = {
    "a.md": lambda title, parts: f"# {title}\n\n```\ncode()\n```\n\n*" + "*\n\n*".join(parts) + "*",
    "b.md": lambda title, parts: f"--- \rtitle: {title} \r--- \r" + "\r\r".join(parts),
    "a.html": html,
    "a.html.gz": lambda *content: gzip.compress(html(*content)),
    "page": html,
    "a.DOCX": docx,
    "online.docx": lambda *content: docx(*content, "word/document2.xml"),
}


@pytest.mark.parametrize("sample", [FERRIES, WATER], ids=["en", "ar"])
@pytest.mark.parametrize("name", MAKERS)
def test_a_file_gives_its_title_and_text_alone(write, name, sample):
    path = write(name, MAKERS[name](sample["title"], sample["text"].split("\n\n")))
    assert of_file(path) is KIND
    [found], [] = read(path)
    assert (found.document_id, found.source) == (str(path), str(path))
    assert (found.title, found.text) == (sample["title"], sample["text"])


@pytest.mark.parametrize("between", ["</p><p>", "<br><br>"])
def test_a_page_that_is_laid_out_with_a_table_keeps_its_text(write, between):
    cells = f"<td><a href=/>Home</a></td><td><p>{FERRIES['text']}</p></td>".replace("\n\n", between)
    [found], [] = read(write("a.html", f"<html><body><table><tr>{cells}</tr></table></html>"))
    assert found.text.removeprefix("Home").split() == FERRIES["text"].split()


def test_a_pdf_loses_its_running_heads_hyphens_and_ligatures(write):
    bodies = [["The har-", "bour will be \ufb01lled"], ["with boats"], ["in May."]]
    pages = [["Annual report", *body, f"Page {n}"] for n, body in enumerate(bodies, 1)]
    [found], [] = read(write("a.pdf", pdf(*pages)))
    assert " ".join(found.text.split()) == "The harbour will be filled with boats in May."


def test_an_arabic_pdf_is_read_in_reading_order(write):
    text = "وصل القطار إلى المحطة ونزل الركاب"
    drawn = [line[::-1] for line in textwrap.wrap(text, 22)]
    [found], [] = read(write("a.pdf", pdf(drawn)))
    assert found.text.split() == text.split()


@pytest.mark.parametrize("brackets", ["()", ")("], ids=["by meaning", "by shape"])
def test_numbers_and_latin_words_keep_their_place_in_an_arabic_line(write, brackets):
    opens, closes = brackets
    parts = ["وصل ", "12.5", " طنا في ", "٢٠٢٤", f" من {opens}", "New York", f"{closes} صباحا."]
    parts[::2] = [part[::-1] for part in parts[::2]]
    [found], [] = read(write("a.pdf", pdf(["".join(parts[::-1])])))
    assert found.text == "وصل 12.5 طنا في ٢٠٢٤ من (New York) صباحا."


@pytest.mark.parametrize(
    ("named", "title", "text"),
    [
        ("Eels of the north", "Eels of the north", "They swim."),
        ("Microsoft Word - draft.doc", None, "Eels of\nthe north\nThey swim."),
    ],
)
def test_a_pdf_has_its_title_once(write, named, title, text):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf(["Eels of", "the north", "They swim."])))
    writer.add_metadata({"/Title": named})
    writer.write(file := io.BytesIO())
    [found], [] = read(write("a.pdf", file.getvalue()))
    assert (found.title, found.text) == (title, text)


def test_a_docx_has_moved_text_and_text_boxes_once(write):
    copies = "".join(f"<w:{n}><w:t>Old.</w:t></w:{n}>" for n in ("moveFrom", "Fallback"))
    [found], [] = read(write("a.docx", docx("A", [f"Eels</w:t>{copies}<w:tab/><w:t>swim."])))
    assert found.text == "Eels swim."


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_a_second_document_with_one_id_is_a_reject_wherever_a_run_resumes(write, name):
    form = table if name == "a.csv" else lambda records: jsonl(*records)
    texts = ["", "Eels.", "Eels.", "Pike."]
    records = [{"id": 7, "title": "Fish", "text": text} for text in texts]
    *_, last = KIND.read_file(write(name, form(records[:3])))
    found, [_, reject] = read(path := write(name, form(records)))
    assert ({each.text for each in found}, "the id '7'" in reject.reason) == ({"Eels."}, True)
    [resumed] = KIND.read_file(path, last.moves[0].new)
    assert (resumed.events, resumed.rejects) == ([], [reject])
    retried = KIND.decode([reject.payload], lambda _: Origin(reject.source, reject.position))
    assert (retried.rejects, b"Pike." in reject.payload) == ([reject], True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", jsonl(*SAMPLES)),
        ("a.txt", "\ufeff" + jsonl(*SAMPLES).replace("\n", "\r\n\r\n")),
        ("a.jsonl.gz", gzip.compress(jsonl(*SAMPLES).encode())),
        ("a.json", json.dumps(SAMPLES)),
        ("a.json", json.dumps(SAMPLES, indent=2)),
        ("a.csv", table(SAMPLES)),
        ("a.csv", table(SAMPLES, "\ufeffOur reports;;\n\n", delimiter=";")),
        ("a.tsv", table(SAMPLES, delimiter="\t")),
        ("a.csv", table(SAMPLES, lineterminator="\r", quoting=csv.QUOTE_ALL)),
    ],
    ids=range(9),
)
def test_files_of_many_documents(write, name, content):
    path = write(name, content)
    assert of_file(path) is KIND
    found, [] = read(path)
    assert [{"id": d.document_id, "title": d.title, "text": d.text} for d in found] == SAMPLES


def test_a_cell_may_hold_a_long_report(write):
    usual, text = csv.field_size_limit(), book(50_000)
    [found], [] = read(write("a.csv", table([{"id": 1, "title": "", "text": text}])))
    assert (found.text, csv.field_size_limit()) == (text, usual)


def test_bad_records_are_kept_and_the_rest_is_read(write):
    lines = ['{"id": 1, "text": "One."}', "{broken", '{"id": 2, "text": " "}', '{"id": 3}', "[1]"]
    found, rejects = read(write("a.jsonl", "\n".join([*lines, '{"text": "No id."}'])))
    assert [each.text for each in found] == ["One.", "No id."]
    assert [(r.position, r.payload.decode()) for r in rejects] == [
        (str(n), line) for n, line in enumerate(lines[1:], 2)
    ]
    assert "empty" in rejects[1].reason


def locked():
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf(["Hidden."])))
    writer.encrypt("word", algorithm="RC4-128")
    writer.write(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("empty.txt", "", "empty"),
        ("blank.md", " \n---\n", "empty"),
        ("menu.html", "<html><body><nav>Home</nav></body></html>", "empty"),
        ("scan.pdf", pdf([]), "scan"),
        ("locked.pdf", locked(), "password"),
        ("cut.pdf", b"%PDF-1.4 1 0", "damaged"),
        ("cut.docx", docx("A", ["Text."])[:60], "damaged"),
        ("latin.txt", "Café closed.".encode("cp1252"), "UTF-8"),
        ("cut.txt.gz", gzip.compress(book(900).encode())[:-20], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value else "",
)
def test_a_file_with_no_text_is_a_reject_that_says_why(write, name, content, reason):
    path = write(name, content)
    assert of_file(path) is KIND
    [], [reject] = read(path)
    assert reason in reject.reason


@pytest.mark.parametrize(
    ("name", "content", "limit", "value", "reason"),
    [
        ("a.docx", docx("A", ["Go."] * 50_000), "docx.MAX_XML", 1 << 20, "1 MiB"),
        ("a.docx", docx("A", ["Go."] * 300), "docx.MAX_ELEMENTS", 1000, "1,000 XML"),
        ("a.docx", docx("A", ["Go" + "<w:p>" * 200]), "docx.MAX_ELEMENTS", 1000, "nest"),
        ("a.html", html("A", ["Go."] * 600), "html.MAX_TAGS", 1000, "1,000 tags"),
        ("a.md", "- Go.\n" * 600, "markdown.MAX_SIGNS", 1000, "1,000 line breaks"),
        ("a.pdf", pdf(["Go."], ["On."]), "pdf.MAX_PAGES", 1, "1 pages"),
        ("a.pdf", pdf(["Go."]), "pdf.MAX_SECONDS", 0, "0 s to read"),
    ],
    ids=range(7),
)
def test_limits_are_named(write, monkeypatch, name, content, limit, value, reason):
    monkeypatch.setattr(f"{extraction.__name__}.{limit}", value)
    [], [reject] = read(write(name, content))
    assert reason in reject.reason


def test_small_files_that_unpack_to_much_are_refused(write, monkeypatch):
    monkeypatch.setitem(extraction.MAX_BYTES, "text", 1 << 20)
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf(["Go."])))
    writer.pages[0]["/Contents"].get_object().set_data(b" " * (9 << 20))
    stream = writer.pages[0]["/Contents"].get_object().flate_encode()
    writer.pages[0].replace_contents(stream)
    writer.write(packed := io.BytesIO())
    [], [text] = read(write("a.txt.gz", gzip.compress(b"Go. " * 600_000)))
    [], [drawn] = read(write("a.pdf", packed.getvalue()))
    assert ("1 MiB" in text.reason, "8 MiB" in drawn.reason) == (True, True)


def test_a_table_with_no_text_column_is_not_taken_for_prose(write):
    with pytest.raises(Unreadable, match="column `text`"):
        read(write("a.csv", "id,words\n1,Some words.\n"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", jsonl({"text": "Eels swim.", "summaries": ["Eels."]}, {"text": " "})),
        ("a.json", '[{"article": "Eels swim.", "highlights": "Eels."}]'),
        ("a.csv", "Text;Summary\r\nEels swim.;Eels.\r\n;\r\n"),
    ],
)
def test_training_data_comes_as_people_save_it(write, name, content):
    [example] = read_examples(write(name, content), "train")
    assert (example.text, example.summaries, example.title) == ("Eels swim.", ["Eels."], None)


STATUS = {"id": "1", "content": "A heron!", "account": {"id": "2"}}
POST = {"author_id": "7", "id": "1", "text": "A heron!"}


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.txt", jsonl(POST), "posts"),
        ("a.md", f"```json\n{jsonl(POST)}```\n", "posts"),
        ("a.txt", "Exported today\n\nauthor,text\nann,A heron!\n", "posts"),
        ("a.txt", "author,text,date\nann,A heron!,1/2/2024\n", "posts"),
        ("a.txt", f"Connected.\n{jsonl(POST)}", "posts"),
        (
            "a.txt",
            f":)\nevent: update\ndata: {jsonl(STATUS)}\n",
            "posts",
        ),
        ("a.jsonl", jsonl({"id": "1", "text": "No author."}, POST), "posts"),
        ("a.jsonl", jsonl({"id": "1448625568998322177", "text": "No author."}), "posts"),
        ("a.csv", "id,title,text,author\n1,Birds,A heron!,ann\n", "posts"),
        ("labels.csv", "account_id,label,split\n7,bot,train\n", "posts"),
        ("a.jsonl", jsonl({"id": 1, "text": "A report."}), "documents"),
        ("a.csv", "id,text\n1,A report.\n", "documents"),
        ("README.md", f"# Posts\n\nEach line is like this:\n\n{jsonl(POST)}", "documents"),
        ("a.txt", "Minutes\nAuthor | Date\nAnn | 3 May 2020\n\nWe met.\nWe left.\n", "documents"),
        ("a.txt", "Title, author, date\nWe met, and talked.\nThen we left.\n", "documents"),
        ("a.jsonl", jsonl(*(sample | {"author": "Ann"} for sample in SAMPLES)), "documents"),
        ("a.csv", f'title,author,text\nFerries,Ann,"{book(200)}"\n', "documents"),
        ("a.txt", "Data: what we know.\nLittle, so far.\n", "documents"),
    ],
)
def test_posts_are_never_taken_for_documents(write, name, content, kind):
    assert of_file(write(name, content)).name == kind
