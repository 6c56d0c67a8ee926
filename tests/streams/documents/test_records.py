import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clamor.errors import TooLarge
from clamor.streams.batch import Origin
from clamor.streams.documents import KIND
from tests.documents import WATER, book, document, jsonl


def decode(*records):
    return KIND.decode(records, lambda n: Origin("news.documents[3]", str(n)))


@pytest.mark.parametrize("words", [20, 200_000])
def test_a_document_survives_the_trip(words):
    sent = document(book(words) + WATER["text"], title="A book", lang="en")
    assert decode(KIND.encode(sent)).events == [sent]


def test_a_document_past_the_limit_is_named():
    with pytest.raises(TooLarge, match=r"novel .* 900,000"):
        KIND.encode(document(book(600_000), "novel"))


@pytest.mark.parametrize(
    ("given", "text"),
    [
        ("<p>Eels &amp; <b>pike</b>.</p><script>x()</script><p>Carp.</p>", "Eels & pike.\n\nCarp."),
        ("<p>Eels\x0b&#19;</p><table><tr><td>1</td><td>2</td></tr></table>", "Eels \x13\n\n1 2"),
        ("Write <p> for a paragraph.", "Write <p> for a paragraph."),
    ],
)
def test_a_field_of_html_gives_its_text(given, text):
    [found] = decode(jsonl({"id": 1, "content": given}).encode()).events
    assert found.text == text


def test_a_producer_may_name_its_source_and_pack_lines():
    packed = jsonl({"id": 1, "text": "One."}, {"id": 1, "text": "Two.", "source": "wire"})
    found = decode(packed.encode()).events
    assert [(each.source, each.document_id) for each in found] == [
        ("news.documents", "1"),
        ("wire", "1"),
    ]


_KEYS = st.sampled_from(
    ["id", "title", "text", "lang", "source", "csv", "clamor", "document", "zlib"]
)
_VALUES = st.recursive(
    st.sampled_from([None, True, 1, 1.5, "", "document", "reject", "Text\0\ud800.", "x" * 400]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner),
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.dictionaries(_KEYS, _VALUES))
def test_any_record_is_a_storable_document_or_a_reject(record):
    batch = decode(json.dumps(record).encode())
    assert len(batch.events) + len(batch.rejects) == 1
    for each in batch.events:
        assert b"\0" not in f"{each.source}{each.document_id}{each.title}{each.text}".encode()
        assert max(len(each.source), len(each.document_id)) <= 300
