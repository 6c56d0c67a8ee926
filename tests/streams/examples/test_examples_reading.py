import gzip
import json

import pytest

from clamor.errors import ClamorError
from clamor.processors.analysers.examples import Case, Essay, Labelled, Tagged
from clamor.streams.examples import read_examples, records
from tests.documents import jsonl

EXPECTED = [Labelled("Rain, then sun", "weather"), Labelled("هدف", "sport")]
ROWS = [example._asdict() for example in EXPECTED]


@pytest.fixture
def read(tmp_path):
    def read(content, task="topics", name="data.csv", split="train", **columns):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_examples(task, [tmp_path / name], split, columns)

    return read


@pytest.mark.parametrize(
    "content",
    [
        jsonl(*ROWS),
        gzip.compress(jsonl(*ROWS).encode()),
        json.dumps(ROWS, indent=2),
        'text,label\n"Rain, then sun",weather\nهدف,sport',
        "\ufeffOur news\r\n\r\nLabel;Text\r\n weather ;Rain, then sun\r\n;\r\nsport;هدف\r\n",
        "text\tcategory\tsplit\nRain, then sun\tweather\tTrain\nهدف\tsport\tdev\nx\ty\ttest\n",
    ],
)
def test_every_way_of_saving_gives_the_same_examples(read, content):
    assert read(content) == EXPECTED


def test_labels_have_one_spelling_and_oos_is_unknown(read):
    examples = read("text,label\na,Sport\nb,sport\nc,ｓｐｏｒｔ\nd,OOS\n")
    assert [example.label for example in examples] == ["sport"] * 3 + ["unknown"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no rows"),
        ("text,kind\na,b\n", "no row names the columns text and label.*--column"),
        (jsonl({"text": "a", "kind": "b"}), "line 1: the column `label` is missing.*text, kind"),
        ("text,label\nc,\n", "line 2: `label` is empty"),
        (jsonl({"text": "a", "label": ["b"]}), "a list"),
        ("text,label\na,b,c\n", "line 2: The row has 3 cells"),
        (jsonl(*ROWS) + "{oops\n", "line 3: it is not a JSON object"),
        ("text,label\ncafé,b\n".encode("latin-1"), "line 2: it is not UTF-8"),
        ("text,label\na,b\n".encode("utf-16"), "not UTF-8"),
        (gzip.compress(jsonl(*ROWS * 50).encode())[:-9], "cut short"),
        ("text,label,split\na,b,later\n", "the split is 'later'"),
    ],
)
def test_a_fault_is_named(read, content, message):
    with pytest.raises(ClamorError, match=message):
        read(content)


def test_a_folder_gives_the_files_of_the_split(tmp_path):
    for name in ("train", "dev", "test"):
        (tmp_path / f"{name}.csv").write_text(f"text,label\n{name},a\n")
    for split, names in {"train": ["dev", "train"], "test": ["test"]}.items():
        assert [e.text for e in read_examples("intents", [tmp_path], split)] == names


def test_cases_of_authorship(read):
    case = {"id": "7", "known": ["a", "b"], "unknown": "c", "same_author": False}
    table = 'id,known,unknown,same author\n7,"[""a"", ""b""]",c,No\n'
    expected = [Case("7", ["a", "b"], "c", False)]
    assert read(jsonl(case), "authorship") == read(table, "authorship") == expected


def test_arguments_as_units_rows_and_tagged_sentences(read):
    units = [{"text": "Go.", "role": "claim"}, {"text": "It rains.", "role": "premise"}]
    expected = [Essay("Go. It rains.", [(0, 3, "claim"), (4, 13, "premise")])]
    assert read(jsonl({"units": units}), "arguments") == expected
    assert read("id,text,role\n1,Go.,Claim\n1,It rains.,premise\n", "arguments") == expected
    sentence = {"tokens": ["Go"], "pos": ["VB"], "chunks": ["B-VP"]}
    assert read(jsonl(sentence), "arguments") == [Tagged(**sentence)]
    with pytest.raises(ClamorError, match="equally long"):
        read(jsonl(sentence | {"pos": []}), "arguments")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_brat(read, tmp_path, newline):
    (tmp_path / "1.txt").write_bytes(f"Café{newline}{newline}So we stay, as it rains.".encode())
    lines = ["T2\tPremise 21 29\tit rains", "T1\tMajorClaim 9 16\twe stay", "R1\tsupports Arg1:T2"]
    [essay] = read(newline.join(lines), "arguments", "1.ann")
    assert read_examples("arguments", [tmp_path], "train") == [essay]
    found = [(essay.text[start:end], role) for start, end, role in essay.components]
    assert found == [("we stay", "major claim"), ("it rains", "premise")]
    with pytest.raises(ClamorError, match=r"line 1: 1.txt has other words"):
        read("T1\tClaim 0 7\twe stay", "arguments", "1.ann")


def test_a_missing_recording_is_named(read):
    with pytest.raises(ClamorError, match=r"line 2: there is no file .*gone.wav"):
        read("audio,language,speaker\ngone.wav,en,a\n", "spoken-language")


def test_a_whole_number_is_one_label_with_or_without_its_point(tmp_path):
    (path := tmp_path / "a.csv").write_text("text,label\na,1.0\nb,1\nc,1.5\n")
    assert [e.label for e in read_examples("topics", [path], "all")] == ["1", "1", "1.5"]


def test_rows_that_were_not_labelled_are_left_out_and_counted(read, caplog):
    assert read('text,label\nLater,\n"Rain, then sun",weather\n,sport\nهدف,sport\n') == EXPECTED
    assert "left out 2 of 4 rows, which have no `text` or `label`" in caplog.text


def test_columns_may_have_the_users_own_names(read):
    rows = [{"Story": text, "Desk": label, "label": "draft"} for text, label in EXPECTED]
    table = "Story;Desk;label\n" + "\n".join(";".join(row.values()) for row in rows)
    for content in (table, jsonl(*rows)):
        assert read(content, text="story", label="Desk") == EXPECTED
        with pytest.raises(ClamorError, match=r"`dusk` is missing.*story, desk.*--column"):
            read(content, text="story", label="Dusk")


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_LINES"])
@pytest.mark.parametrize("content", [jsonl(*ROWS).strip() + "\n", json.dumps(ROWS)])
def test_a_file_is_read_up_to_its_limits(read, monkeypatch, limit, content):
    most = len(content.encode()) if limit == "MAX_BYTES" else len(ROWS)
    monkeypatch.setattr(records, limit, most)
    assert read(gzip.compress(content.encode())) == EXPECTED
    monkeypatch.setattr(records, limit, most - 1)
    with pytest.raises(ClamorError, match="Use a sample"):
        read(gzip.compress(content.encode()))


def test_a_stray_line_above_json_is_not_taken_for_a_header(read):
    with pytest.raises(ClamorError, match="line 1: it is not a JSON object"):
        read("# exported today\n" + jsonl(*ROWS), name="data.jsonl")


def test_accents_are_the_same_however_they_were_typed(read):
    assert read("text,label\ncafe\u0301,e\u0301te\u0301\n") == [Labelled("caf\xe9", "\xe9t\xe9")]
