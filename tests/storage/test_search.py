import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from random import Random

import pytest
import sqlalchemy as sa

from clamor.api import Results
from clamor.errors import BadRequest
from clamor.events import Delete
from clamor.processors.registry import result_types
from clamor.processors.summaries.results import DocumentText, Summary
from clamor.settings import Settings
from clamor.storage import upkeep
from clamor.storage.search import index, terms
from clamor.storage.store import Store
from clamor.streams.batch import Batch
from clamor.streams.pipeline import Pipeline
from tests.documents import book
from tests.posts import START, post

TEXTS = [
    "The heron's nest, by the river",
    "Herons nesting. HERONS! #birds @ann",
    "ذَهَبَ أَحْمَدُ إِلَى المَدْرَسَةِ",
    "احمد في مدرسه جديـــدة ٢٠٢٤",
    "Café NEAR the e-mail 東京タワー 🙂",
]


def summary(name, text):
    return Summary(name, "file", "A title", "en", "auto", text, [], [], None, None, 9, "m")


@pytest.fixture
def results(db):
    with Results(Store.open(db)) as results:
        submit(results, *(post(n, text=text) for n, text in enumerate(TEXTS)))
        yield results


def submit(results, *events):
    Pipeline(results.store, Settings(), [], []).submit(Batch(events=list(events)))


def found(results, words):
    return sorted(next(iter(hit.key.values())) for hit in results.search(words, limit=1000))


def entries(results):
    with results.store.database.reading() as connection:
        return [
            connection.scalar(sa.text(f"SELECT count(*) FROM search_{name}"))
            for name in ("posts", "posts_queue", "summaries")
        ]


def test_words_are_found_however_they_are_written(results):
    for words, expected in {
        "heron nests": ["p0", "p1"],
        '"the river"': ["p0"],
        '"river the"': [],
        "heron river": ["p0"],
        "#Birds": ["p1"],
        "أحمد": ["p2", "p3"],
        "إحمد بالمدرسة": ["p2", "p3"],
        "الى": ["p2"],
        "وأحمد وجديدة": ["p3"],
        "جَدِيدَة 2024": ["p3"],
        "cafe near": ["p4"],
        "mail": ["p4"],
        "東京": ["p4"],
        "京東": [],
        "🙂": ["p4"],
        "heron OR cafe": [],
    }.items():
        assert found(results, words) == expected, words
        assert [row["post_id"] for row in results.query("posts", search=words)] == expected


def test_the_best_comes_first_with_its_words_marked(results):
    best, other = results.search("heron")
    assert [best.snippet[a:b] for a, b in best.marks] == ["Herons", "HERONS!"]
    assert (best.key, best.score > other.score) == ({"post_id": "p1", "platform": "x"}, True)


def test_a_document_is_found_once_by_any_of_its_words(results, monkeypatch):
    monkeypatch.setattr(index, "_STEP_CHARACTERS", 1000)
    distinct = " ".join(f"w{n}" for n in range(70_000))
    texts = {f"d{n}": book(200, n) for n in range(20)}
    texts |= {"long": f"An otter. {distinct} The sea otter dives.", "short": "A sea otter."}
    with results.store.writing() as session:
        session.put(DocumentText(name, "file", text) for name, text in texts.items())
        session.put([summary("short", "A sea otter."), DocumentText("none", "file", None)])
    short, long = results.search('"sea otter"')
    assert (short.what, long.what, long.key["document_id"]) == ("summaries", "documents", "long")
    assert [long.snippet[a:b] for a, b in long.marks] == ["sea", "otter"]
    assert (found(results, "w69999 dive"), found(results, '"otter sea"')) == (["long"], [])
    assert results.query("documents", search="was").count() == 20


def test_the_newest_matches_are_found_however_far_back_they_lie(results, monkeypatch):
    monkeypatch.setattr("clamor.storage.search.hits.SMALL", 1000)
    texts = ["otter" + " pike" * (n % 40 == 0) + " eel" * (n < 30) for n in range(4200)]
    submit(results, *(post(n, text=text) for n, text in enumerate(texts, 10)))
    for word in ("otter", "pike", "eel"):
        every = [f"p{n}" for n, text in enumerate(texts, 10) if word in text]
        hits = results.search(word, limit=100)
        assert {hit.key["post_id"] for hit in hits} == set(every[-100:])


def test_the_best_match_of_a_small_table_may_be_its_oldest(results):
    texts = ["otter otter otter", *["an otter in a pond"] * 500]
    submit(results, *(post(n, text=text) for n, text in enumerate(texts, 10)))
    assert results.search("otter", limit=1)[0].key["post_id"] == "p10"


def test_no_sign_in_the_words_raises(results):
    random = Random(0)
    signs = [*"\"'()*^:-+&|!<>\\%{}\0\ud800ـ«", " ", "AND", "NOT", "NEAR", "<->"]
    for _ in range(100):
        before, after = ("".join(random.choices(signs, k=4)) for _ in range(2))
        assert set(found(results, f"{before} river {after}")) <= {"p0"}
        assert set(found(results, before)) <= {"p4"}
    with pytest.raises(BadRequest, match="at most 32 words"):
        results.search("a-" * 33)
    with pytest.raises(BadRequest, match="cannot be searched"):
        results.search("a", "accounts")


def test_the_index_follows_edits_and_deletes(results):
    assert found(results, "river") == ["p0"]
    submit(results, post(9, text="a river"), post(8, text="river", repost_of="p0"))
    submit(results, post(1, text="a river now", edited_at=START))
    assert found(results, "river") == ["p0", "p1", "p8", "p9"]
    submit(results, Delete(platform="x", post_id="p0"))
    assert entries(results)[0] == 5  # at once, and with its repost
    assert (found(results, "river"), found(results, "heron")) == (["p1", "p9"], [])
    for text in ("Otters swim.", "Beavers build."):
        with results.store.writing() as session:
            session.put([summary("d", text)])
        assert found(results, "title " + text) == ["d"]
    assert found(results, "otter") == []


def test_pruning_empties_the_index(results):
    with results.store.writing() as session:
        session.put([summary("d", "A heron.")])
    assert found(results, "heron") == ["d", "p0", "p1"]
    submit(results, post(7))
    upkeep.prune(results.store, result_types(), timedelta(0))
    assert entries(results) == [0, 0, 0]
    submit(results, post(8, text="A heron again"))
    assert found(results, "heron") == ["p8"]


def test_a_deleted_post_leaves_no_word_in_the_file(tmp_path):
    path = tmp_path / "a.db"
    with Results(Store.open(str(path))) as results:
        submit(results, post(1, text="xylophone"), post(2))
        assert found(results, "xylophone") == ["p1"]
        submit(results, Delete(platform="x", post_id="p1"))
    assert b"xylophon" not in path.read_bytes()
    with Store.open(str(path)) as store:
        upkeep.prune(store, result_types(), timedelta(days=1))
    assert terms.terms("xylophone")[2:].encode() not in path.read_bytes()
    with closing(sqlite3.connect(path)) as connection:
        words = "search_posts_words"
        connection.execute(f"INSERT INTO {words} ({words}, rank) VALUES ('integrity-check', 1)")


def test_searchers_beside_a_writer_leave_an_exact_index(results):
    def write():
        for n in range(10, 50):
            submit(results, post(n, text="otter"), Delete(platform="x", post_id=f"p{n - 1}"))

    with ThreadPoolExecutor(3) as pool:
        writing = pool.submit(write)
        while not writing.done():
            list(pool.map(lambda _: results.search("otter"), range(2)))
        writing.result()
    assert found(results, "otter") == ["p49"]
    assert entries(results) == [6, 0, 0]


def test_an_index_of_another_version_is_built_anew(results, monkeypatch):
    assert found(results, "river") == ["p0"]
    monkeypatch.setattr(terms, "VERSION", 0)
    assert found(results, "river") == ["p0"]
    submit(results, post(9, text="river"))
    assert found(results, "river") == ["p0", "p9"]
