"""A file of documents, from telling its form to its text. The first byte picks its suffix."""

import gzip
import io
import json
import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from clamor.events import Document
from clamor.streams.batch import Origin
from clamor.streams.documents import KIND
from clamor.streams.files import Unreadable

SUFFIXES = (".txt", ".md", ".html", ".jsonl", ".json", ".csv", ".pdf", ".docx")
_RECORDS = [{"id": 1, "title": "Eels", "text": "<p>They swim.</p>", "lang": "en"}, {"text": "ماء"}]
_PDF = """%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj
3 0 obj<</Type/Page/Contents 4 0 R/Resources<</Font<</F<</Subtype/Type1>>>>>>>>endobj
4 0 obj<</Length 32>>stream
BT /F 9 Tf (Eels swim.) Tj T* ET
endstream endobj
trailer<</Root 1 0 R/Info<</Title(Eels)>>>>
startxref
0
%%EOF"""


def seeds() -> list[bytes]:
    texts = (
        "Eels swim.\r\nPike do too.",
        "---\ntitle: Eels\n---\n# Eels\n\n*They* [swim](a).\n\n| a |\n| - |\n",
        "<html><title>Eels</title><nav>Home</nav><article><h1>Eels</h1><p>They swim.</article>",
        "\n".join(map(json.dumps, _RECORDS * 2)),
        json.dumps(_RECORDS, indent=1),
        'Fish;;\nid;title;text\n1;Eels;"They\nswim."\n1;Pike;Too.\n',
        _PDF,
        '<d><p><pPr><pStyle val="Title"/></pPr><t>Eels</t></p><p><t>They</t><br/></p></d>',
    )
    files = [bytes([n]) + text.encode() for n, text in enumerate(texts)]
    return [*files, b"\3" + gzip.compress(files[3][1:])]


def check(data: bytes) -> None:
    suffix, content = SUFFIXES[sum(data[:1]) % len(SUFFIXES)], data[1:]
    with TemporaryDirectory() as folder, suppress(Unreadable):
        path = Path(folder, "file" + suffix)
        path.write_bytes(_zipped(content) if suffix == ".docx" else content)
        KIND.claims(path)
        for batch in KIND.read_file(path):
            for reject in batch.rejects:
                assert b"\0" not in reject.reason.encode()
            for document in batch.events:
                check_document(document)


def check_document(document: Document) -> None:
    """A database can store it, and it comes through Kafka as it is."""
    fields = (document.source, document.document_id, document.title, document.text)
    assert b"\0" not in "".join(filter(None, fields)).encode()
    assert KIND.decode([KIND.encode(document)], lambda _: Origin("", "")).events == [document]


def _zipped(body: bytes) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", body)
    return file.getvalue()
