import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from clamor.api import connect, run
from clamor.errors import ClamorError
from clamor.streams.commit import Tally
from clamor.streams.kind import of_file
from tests.documents import FERRIES, jsonl
from tests.posts import line


@pytest.fixture
def many(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for n in range(60):
        (folder / f"{n:02}.jsonl").write_text(line(2 * n) + line(2 * n + 1))
    return folder


def test_a_mixed_folder_is_processed_with_the_given_settings(tmp_path, db):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.jsonl").write_text(line(1) + "{\n")
    (folder / "b.txt").write_text(FERRIES["text"])
    (folder / "c.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0")
    report = run(folder, db=db, summarizer="lead", sentences=1)
    assert report.tallies == {"posts": Tally(stored=1, rejected=1), "documents": Tally(stored=1)}
    assert ["c.png" in reason for reason in report.unreadable] == [True]
    with connect(db) as results:
        assert FERRIES["text"].startswith(results.query("summaries").first()["summary"])
    assert run(folder, db=db).unchanged == 2


def test_mistakes_raise(tmp_path):
    (empty := tmp_path / "empty.jsonl").touch()
    with pytest.raises(ClamorError, match=r"Nothing could be read.*empty\.jsonl"):
        run(empty, db=tmp_path / "a.db")
    with pytest.raises(ClamorError, match="Did you mean `sentences`"):
        run(empty, sentence=2)


def test_small_files_share_commits_and_keep_their_places(many, db):
    clash = {"id": "p0", "author_id": "bob", "text": "another post with the same id"}
    (many / "40.jsonl").write_text("{\n" + line(80) + json.dumps(clash) + "\n" + line(81))
    assert run(many, db=db).tallies["posts"] == Tally(stored=120, rejected=2)
    with connect(db) as results:
        places = [(row["source"], row["position"]) for row in results.query("rejects")]
        assert places == [(str(many / "40.jsonl"), position) for position in "13"]
        assert len(list(results.sql("SELECT id FROM commits WHERE events > 0"))) < 60
    (many / "07.jsonl").write_text(line(14) + line(15) + line(999))
    report = run(many, db=db)
    assert (report.unchanged, report.tallies["posts"]) == (59, Tally(stored=1))


def test_runs_that_race_over_small_files_store_each_post_once(many, db):
    with ThreadPoolExecutor(3) as pool:
        reports = list(pool.map(lambda _: run(many, db=db), range(3)))
    assert sum(report.tallies["posts"].stored for report in reports) == 120
    with connect(db) as results:
        assert results.query("accounts").first()["posts"] == 120


def test_the_settings_file_that_the_environment_names_is_used(many, tmp_path, monkeypatch):
    (tmp_path / "other.toml").write_text(f"db = '{tmp_path}/named.db'")
    monkeypatch.setenv("CLAMOR_CONFIG", str(tmp_path / "other.toml"))
    run(many / "00.jsonl")
    with connect(tmp_path / "named.db") as results:
        assert results.query("posts").count() == 2


def test_a_file_that_again_did_not_reach_still_asks_for_it(many, db, monkeypatch):
    files = [many / "00.jsonl", many / "01.jsonl"]
    run(*files, db=db)

    def interrupted(path):
        if path == files[1]:
            raise KeyboardInterrupt
        return of_file(path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("clamor.streams.inputs.of_file", interrupted)
        run(*files, db=db, again=True, model="paper")
    assert [run(file, db=db, model="paper").other_setup for file in files] == [False, True]


def test_a_rejected_document_claims_no_id_and_an_empty_id_hides_no_url(tmp_path):
    text = FERRIES["text"]
    records = [{"id": "1", "title": ["x"]}, {"id": "1"}, {"id": None, "url": "https://a.example"}]
    (tmp_path / "a.jsonl").write_text(jsonl(*({**r, "text": text} for r in records)))
    run(tmp_path / "a.jsonl", db=tmp_path / "a.db", kind="documents")
    with connect(tmp_path / "a.db") as results:
        assert [r["document_id"] for r in results.query("summaries")] == ["1", "https://a.example"]
