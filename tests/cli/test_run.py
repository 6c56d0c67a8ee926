import json
import subprocess
import sys

import pytest

from benchmarks.faults.stream import synthetic_records
from clamor.errors import ClamorError
from clamor.storage.store import Store
from tests.posts import eventually, install_plugin, line


def counts(clamor, *options):
    return {row["account_id"]: row["posts"] for row in clamor.rows("accounts", *options)}


def test_a_file_that_is_unchanged_grown_or_replaced(clamor, db):
    file, same = clamor.folder / "posts.jsonl", '{"author_id": "ann", "text": "same"}\n'
    file.write_text(same * 2 + "broken\n")
    assert clamor("run", file, "--db", db).stdout.startswith("Stored 2 posts, 1 rejected.")
    assert "Nothing new in 1 file" in clamor("run", file, "--db", db).stderr
    file.write_text(same * 2 + "broken\n" + same)
    assert clamor("run", file, "--db", db).stdout == "Stored 1 post, 0 rejected.\n"
    file.write_text(same.replace("same", "other") * 5)
    clamor("run", file, "--db", db)
    assert counts(clamor, "--db", db) == {"ann": 8}
    (reject,) = clamor.rows("rejects", "--db", db)
    assert (reject["source"], reject["position"], reject["payload"]) == (str(file), "3", "broken")


def test_a_changed_model_points_to_again_which_keeps_labels(clamor):
    (clamor.folder / "a.jsonl").write_text("".join(map(line, range(30))))
    clamor("run", "a.jsonl")
    clamor("label", "ann", "human")
    before = clamor.rows("accounts")
    assert "--again" in clamor("run", "a.jsonl", "--model", "paper").stderr
    assert clamor.rows("accounts") == before
    clamor("run", "a.jsonl", "--model", "paper", "--again")
    (after,) = clamor.rows("accounts")
    assert (after["posts"], after["label"]) == (30, "human")
    assert "paper" in after["model"]
    assert "--again" not in clamor("run", "a.jsonl", "--model", "paper").stderr
    clamor("run", "--again")
    assert clamor.rows("accounts") == before


def test_a_killed_run_resumes(clamor, db):
    records = synthetic_records(62_000)
    (clamor.folder / "a.jsonl").write_bytes(b"\n".join(record.value for record in records))

    def begun():
        try:
            with Store.open(db, create=False) as store:
                return store.position(str(clamor.folder / "a.jsonl"))
        except ClamorError:
            return None

    process = clamor.start("run", "a.jsonl", "--db", db)
    eventually(begun)
    process.kill()
    process.wait()
    assert begun().next < len(records)
    assert "Nothing new" not in clamor("run", "a.jsonl", "--db", db).stderr
    clamor("run", "a.jsonl", "--db", "clean.db")
    for what in ("accounts", "campaigns", "rejects"):
        assert clamor.rows(what, "--db", db) == clamor.rows(what, "--db", "clean.db") != []


def test_newest_first_gives_the_same_accounts(clamor):
    lines = [line(n, f"a{n % 2}", f"{'RT @x: ' * (n % 7 < 2)}text {n % 9}") for n in range(300)]
    clamor("run", "-", "--db", "forward.db", input="".join(lines))
    clamor("run", "-", "--db", "backward.db", input="".join(reversed(lines)))
    forward = clamor.rows("accounts", "--db", "forward.db")
    assert forward == clamor.rows("accounts", "--db", "backward.db")
    assert all(row["score"] is not None and row["examples"] for row in forward)


def test_unreadable_files_are_listed_and_the_rest_is_read(clamor):
    (folder := clamor.folder / "in").mkdir()
    (folder / "a.jsonl").write_text(line(1))
    (folder / "picture\x1b[31m.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0")
    done = clamor("run", folder)
    assert "picture\\x1b[31m.png" in done.stderr
    assert counts(clamor) == {"ann": 1}


@pytest.mark.parametrize("content", [b"", b'{"author_id": 1.5, "text": [\n'])
def test_it_fails_if_nothing_could_be_read(clamor, content):
    (clamor.folder / "a.jsonl").write_bytes(content)
    done = clamor("run", "a.jsonl", check=False)
    assert done.returncode == 1
    assert "Nothing could be read" in done.stderr


def test_a_missing_path_leaves_no_database(clamor):
    assert "no file or folder" in clamor("run", "nope.jsonl", check=False).stderr
    assert "Nothing is stored" in clamor("query", "accounts", check=False).stderr
    assert list(clamor.folder.iterdir()) == []


PICKY = """
import os
from clamor.processors import Processor
class Plugin(Processor):
    name, results = "picky", ()
    def process(self, batch, states):
        assert os.environ.get("MENDED") or all("!" not in p.text for b in batch.values() for p in b)
        return []
"""


def test_rejects_are_retried_but_not_those_of_deleted_posts(clamor, db):
    env = install_plugin(clamor.folder, PICKY) | {"CLAMOR_DB": db}
    delete = json.dumps({"delete": {"status": {"id_str": "p3"}}})
    clamor("run", "-", input=line(1) + line(2, text="hi!") + line(3, text="secret!") + "{", env=env)
    assert "3 rejected" in clamor("rejects", "retry", env=env).stdout
    clamor("run", "-", input=delete, env=env)
    done = clamor("rejects", "retry", env=env | {"MENDED": 1})
    assert done.stdout.startswith("Stored 1 post, 1 rejected")
    assert counts(clamor, "--db", db) == {"ann": 2}
    assert [row["payload"] for row in clamor.rows("rejects", "--db", db)] == ["{"]


def test_prune_removes_only_what_it_is_asked_to(clamor, db):
    env = {"CLAMOR_DB": db}
    delete = json.dumps({"delete": {"status": {"id_str": "p9"}}})
    clamor("run", "-", input=line(1) + "{\n" + delete, env=env)
    clamor("label", "ann", "bot", env=env)
    assert "--older-than" in clamor("prune", env=env, check=False).stderr
    assert clamor("prune", "--older-than", "1d", env=env).stdout == "Removed nothing.\n"
    assert "1 from posts" in clamor("prune", "--older-than", "0s", "--dry-run", env=env).stdout
    assert "1 from accounts" in clamor("prune", "--older-than", "0s", env=env).stdout
    stored = json.loads(clamor("status", "--format", "json", env=env).stdout)["rows"]
    assert {name: n for name, n in stored.items() if n} == {"account_labels": 1}
    assert "1 already known" in clamor("run", "-", input=line(9), env=env).stdout


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "clamor", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "sqlalchemy", "faust", "kafka", "aiohttp", "rich"}


def test_files_are_stored_while_a_pipe_is_silent(clamor):
    for n in range(9):
        (clamor.folder / f"{n}.jsonl").write_text(line(n))
    clamor.start("run", *(f"{n}.jsonl" for n in range(9)), "-", stdin=subprocess.PIPE)
    eventually(lambda: clamor("query", "posts", "--count", check=False).stdout == "9\n")
