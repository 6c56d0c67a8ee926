import csv
import json

import numpy as np
import soundfile
from click.testing import CliRunner

from clamor.cli import analysers, main
from clamor.processors.analysers.catalogue import TASKS
from clamor.processors.analysers.diacritics.marks import unmarked
from tests.analysers import VOWELLED, authored, clips, essays, saved, themed, utterance
from tests.documents import jsonl


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def record(path, pcm):
    soundfile.write(path, np.frombuffer(pcm, "<i2"), 16_000)


def test_help_names_every_method():
    from clamor.processors.analysers.catalogue import task_named

    listed = {
        name: ["default", *methods.split(", ")] for name, (*_, methods) in analysers.HELP.items()
    }
    assert listed == {name: list(task_named(name).methods) for name in TASKS}


def test_train_evaluate_run_and_query(clamor):
    with (clamor.folder / "news.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([("Text", "Label"), *themed()])
    (clamor.folder / "match.txt").write_text("The coach said that the striker was in the team.")
    clamor("train", "topics", "news.csv", "--out", "topics.npz")
    clamor("run", "match.txt")
    assert clamor.rows("labels") == []
    clamor("run", "match.txt", "--again", "--model", "topics.npz")
    [row] = clamor.rows("labels")
    assert (row["source"][-9:], row["task"], row["label"]) == ("match.txt", "topics", "sport")
    assert 0.5 < row["score"] < 1

    data, model = clamor.folder / "news.csv", ("--model", clamor.folder / "topics.npz")
    report = json.loads(invoke("evaluate", "topics", data, *model, "--format", "json").stdout)
    assert (report["model"], report["accuracy"]) == (row["model"], 1)
    assert "folds" in invoke("evaluate", "intents", data, "--method", "svm", "--folds", 2).stdout
    assert "is a model for topics" in invoke("evaluate", "intents", data, *model).stderr


def test_spoken_language_trains_from_a_manifest(tmp_path):
    for clip in (examples := clips()):
        record(tmp_path / clip.name, clip.pcm)
    rows = [{"audio": c.name, "language": c.label, "speaker": c.speaker} for c in examples]
    (tmp_path / "manifest.jsonl").write_text(jsonl(*rows))
    assert invoke("train", "spoken-language", tmp_path, "--out", tmp_path / "model").exit_code == 0
    done = invoke("evaluate", "spoken-language", tmp_path, "--folds", 4, "--format", "json")
    assert json.loads(done.stdout)["examples"] == 16


def test_a_changed_document_keeps_none_of_its_old_components(clamor, db):
    options = ("--model", *saved(clamor.folder, "arguments"), "--db", db)
    for text in (essays(1)[0].text, "Therefore we should keep the team."):
        (clamor.folder / "essay.txt").write_text(text)
        clamor("run", "essay.txt", *options)
    [row] = clamor.rows("labels", "--db", db)
    assert (row["label"], row["text"]) == ("claim", "we should keep the team")
    assert text[int(row["start"]) : int(row["end"])] == row["text"]


def test_a_model_that_is_off_keeps_only_the_labels_of_what_is_unchanged(clamor, db):
    def write(name, seed):
        (clamor.folder / f"{name}.txt").write_text(themed(seed=seed)[0].text)
        record(clamor.folder / f"{name}.wav", utterance("ii", seed))

    write("kept", 1), write("changed", 2)
    files = ["kept.txt", "kept.wav", "changed.txt", "changed.wav", "--db", db]
    models = ",".join(saved(clamor.folder, "topics", "spoken-language"))
    clamor("run", *files, env={"CLAMOR_MODEL": models})
    write("changed", 3)
    clamor("run", *files, "--again")
    sources = [row["source"].rpartition("/")[2] for row in clamor.rows("labels", "--db", db)]
    assert sorted(sources) == ["kept.txt", "kept.wav"]


def test_a_worker_stores_the_labels_that_run_does(clamor, kafka, prefix):
    texts = [themed(seed=1)[0].text, authored(seed=1)[1].text, essays(1, 1)[0].text]
    texts.append(unmarked(VOWELLED[0]))
    (folder := clamor.folder / "in").mkdir()
    (folder / "a.jsonl").write_text(jsonl(*({"id": n, "text": t} for n, t in enumerate(texts))))
    record(folder / "speech.wav", utterance("ii", 99, seconds=8))
    env = {"CLAMOR_MODEL": ",".join(saved(clamor.folder, *TASKS)), "CLAMOR_RECOGNIZER": "none"}
    options = ("--broker", kafka.address, "--topic-prefix", prefix)
    clamor("send", "in", *options)
    clamor("worker", "--until-idle", "--metrics", "off", "--db", "kafka.db", *options, env=env)
    clamor("run", "in", env=env)
    rows = clamor.rows("labels")
    assert clamor.rows("labels", "--db", "kafka.db") == rows
    assert {(row["source"].rpartition("/")[2], row["task"], row["label"]) for row in rows} >= {
        ("0", "topics", "sport"),
        ("0", "intents", "sport"),
        ("1", "authorship", "Bo"),
        ("2", "arguments", "claim"),
        ("3", "diacritics", VOWELLED[0]),
        ("3", "topics", "unknown"),
        ("speech.wav", "spoken-language", "ii"),
    }
