import csv
import io
import json
import signal

import pytest

from tests.posts import eventually, line

TEXTS = ["=HYPERLINK(1)", "\x1b]0;owned\x07 [bold]red\u202e", 'a,"b"\r\nc 🙂', "@ann hi"]


@pytest.fixture
def filled(clamor):
    clamor("run", "-", input="".join(line(n, "007", text) for n, text in enumerate(TEXTS)))
    return clamor


def test_every_format_keeps_text_as_text(filled):
    rows = filled.rows("posts")
    assert [row["text"] for row in rows] == TEXTS
    assert (rows[0]["account_id"], rows[0]["created_at"]) == ("007", "2024-03-01T00:00:00Z")
    lines = filled("query", "posts", "--format", "jsonl").stdout.splitlines()
    assert list(map(json.loads, lines)) == rows
    exported = filled("query", "posts", "--format", "csv", encoding=None).stdout.decode()
    cells = [row["text"] for row in csv.DictReader(io.StringIO(exported, newline=""))]
    assert cells == ["'" + TEXTS[0], TEXTS[1], TEXTS[2], "'" + TEXTS[3]]
    assert "\\x1b]0;owned\\x07 [bold]red\\u202e" in filled("query", "posts").stdout


def test_only_a_table_is_cut_short_and_it_says_so(clamor):
    clamor("run", "-", input="".join(map(line, range(1100))))
    assert "The first 40 of 1,100" in clamor("query", "posts").stderr
    assert len(clamor.rows("posts")) == 1100
    newest = clamor.rows("posts", "--sort", "-created_at", "--limit", "1", "--fields", "post_id")
    assert newest == [{"post_id": "p1099"}]
    assert clamor.rows("posts", "--account", "nobody") == []


@pytest.mark.parametrize("form", ["json", "csv"])
def test_a_bad_query_prints_no_rows_and_no_traceback(filled, form):
    done = filled("query", "posts", "--verdict", "bot", "--format", form, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Error: posts has no field 'verdict'")


def test_follow_prints_what_is_stored_from_then_on(clamor, db):
    clamor("run", "-", "--db", db, input=line(1))
    options = ["--follow", "--format", "jsonl", "--account", "ann", "--fields", "post_id"]
    follower = clamor.start("query", "posts", "--db", db, *options)
    eventually(lambda: "Waiting" in follower.log.read_text())
    clamor("run", "-", "--db", db, input=line(2, "bob") + line(3))
    clamor("run", "-", "--db", db, input=line(4))
    eventually(lambda: "p4" in follower.log.read_text())
    follower.send_signal(signal.SIGINT)
    assert follower.wait(30) == 0
    assert follower.log.read_text().splitlines()[1:] == ['{"post_id":"p3"}', '{"post_id":"p4"}']


def test_counts_pages_search_and_sql(filled):
    assert filled("query", "posts", "--count", "--until", "2024-03-01T00:02").stdout == "2\n"
    assert filled.rows("posts", "--count-by", "account_id") == [{"value": "007", "count": 4}]
    first = filled("query", "posts", "--after", "start", "--limit", "3", "--format", "jsonl")
    rest = filled.rows("posts", "--after", first.stderr.split()[-1])
    assert (len(first.stdout.splitlines()), [row["post_id"] for row in rest]) == (3, ["p3"])
    assert "\\x1b]0;owned" in filled("search", '-owned "(', "RED*").stdout.replace("\x1b", "")
    done = filled(
        "sql", "SELECT max(text) AS \"=a\" FROM posts WHERE text < '@'", "--format", "csv"
    )
    assert done.stdout.split() == ["'=a", "'=HYPERLINK(1)"]


def test_a_table_does_not_show_a_small_number_as_zero(filled):
    shown = filled("sql", "SELECT 0.004 AS a, 0.0 AS b, 0.256 AS c").stdout
    assert shown.split()[3:] == ["0.004", "0.00", "0.26"]


@pytest.mark.parametrize("option", ["--limt", "-limit", "-n"])
def test_a_mistyped_option_is_no_word(clamor, option):
    done = clamor("search", "heron", option, "3", check=False)
    assert (done.returncode, "No such option" in done.stderr) == (2, True)
