"""Search terms. A text is stored, and must then be found by its own words."""

from contextlib import suppress
from functools import cache
from tempfile import TemporaryDirectory

from clamor.api import Results
from clamor.errors import BadRequest
from clamor.processors.summaries.results import DocumentText
from clamor.storage.search.terms import phrases
from clamor.storage.store import Store


def seeds() -> list[bytes]:
    return [text.encode() for text in ('"heron\'s nest" e-mail OR -x*', "بالمَدْرَسَةِ ٢٠٢٤ 東京 Café")]


def check(data: bytes) -> None:
    words, (results, _) = data.decode(errors="surrogateescape"), _database()
    text = data.decode(errors="replace").replace("\0", " ")
    with results.store.writing() as session:
        session.put([DocumentText("1", "fuzz", text)])
    with suppress(BadRequest):
        hits = results.search(words, "documents")
        assert len(hits) == bool(phrases(words))
        for hit in hits:
            assert hit.marks
            assert all(0 <= start < end <= len(hit.snippet) for start, end in hit.marks)


@cache
def _database() -> tuple[Results, TemporaryDirectory[str]]:
    folder = TemporaryDirectory()
    return Results(Store.open(f"{folder.name}/fuzz.db")), folder
