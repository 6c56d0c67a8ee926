from pathlib import Path
from random import Random

import numpy as np
import pytest

from clamor.errors import ClamorError
from clamor.processors import modelfile
from clamor.processors.bots import Bots
from clamor.processors.bots.columns import to_columns
from clamor.processors.bots.default import BOT, Default, guarded
from clamor.processors.bots.evaluation import calibration_error, evaluate
from clamor.processors.bots.features import features
from clamor.processors.bots.fitting import families
from clamor.processors.bots.fitting import paper as fit_paper
from clamor.processors.bots.fitting.thresholds import doubts
from clamor.processors.bots.fitting.views import Views
from clamor.processors.bots.guard import PROFILES, profiles
from clamor.processors.bots.labelled import Labelled
from clamor.processors.bots.method import rounded, sigmoid
from clamor.processors.bots.paper import CLASSIFIERS
from clamor.processors.bots.training import train
from clamor.processors.bots.window import Windows
from clamor.settings import Settings
from tests.processors.bots.timelines import bot_texts, human_texts, judge, labelled, timeline


def saved(model, tmp_path):
    model.save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


@pytest.mark.parametrize("method", CLASSIFIERS)
def test_the_papers_classifiers_decide_as_scikit_learn_does(method):
    random = Random(0)
    accounts = [a._replace(is_bot=random.random() < 0.5) for a in labelled(40)[1::2]]
    accounts += labelled(9)[::2]
    model = train(accounts, method)
    rows, is_bot = fit_paper.training_rows(accounts, 3)
    rows = (rows - model.arrays["mean"]) / model.arrays["scale"]
    fitted = fit_paper.estimator(method).fit(rows, is_bot)
    unseen = rows + np.random.default_rng(0).normal(0, 0.2, rows.shape).astype(np.float32)
    if method == "paper-svm":
        expected = sigmoid(fitted.decision_function(unseen))
    else:
        expected = fitted.predict_proba(unseen)[:, 1]
    assert CLASSIFIERS[method](model, 15)(unseen) == pytest.approx(expected, abs=1e-3)


def test_a_new_model_learns_from_its_labels_alone(tmp_path):
    swapped = [account._replace(is_bot=not account.is_bot) for account in labelled(10)]
    path = saved(train(swapped, base="none"), tmp_path)
    assert judge(timeline(bot_texts(30, 99)), path).score < 0.5
    assert judge(timeline(human_texts(30, 99)), path).score > 0.5


def test_a_few_labels_adjust_the_shipped_model_and_it_keeps_what_it_knew(tmp_path):
    def diary(seed):
        random = Random(seed)
        return timeline(
            f"Day {random.randrange(400)} of my walk: {text}" for text in human_texts(30, seed)
        )

    walkers = [Labelled(False, diary(seed)) for seed in range(12)]
    said = []
    model = train(walkers + labelled(8), report=said.append)
    path = saved(model, tmp_path)
    assert said[-1].startswith("Adjusting default-")
    assert judge(diary(99), path).score < 0.5 < judge(diary(99)).score
    assert judge(timeline(bot_texts(30, 99)), path).verdict == "bot"
    assert judge(timeline(human_texts(30, 99)), path).verdict == "human"
    assert (model.arrays["doubts"] >= modelfile.choose([]).arrays["doubts"]).all()
    assert train(walkers + labelled(8)).name == model.name
    assert train(labelled(5), base=str(path)).name != train(labelled(5)).name


def test_too_few_labels_are_refused_with_the_counts():
    with pytest.raises(
        ClamorError, match=r"5 humans, but found 4 bots and 4 humans \(leaving out 6"
    ):
        train(labelled(4) + labelled(3, posts=9))


def test_the_papers_model_cannot_be_adjusted():
    with pytest.raises(ClamorError, match="Only the default method"):
        train(labelled(5), base="paper")


@pytest.mark.parametrize("block", [3000, 12])
def test_pieces_of_one_timeline_share_a_family_and_a_fold(block, monkeypatch):
    monkeypatch.setattr(families, "_BLOCK", block)
    random, accounts = Random(0), []
    for writer in range(12):
        words = [f"w{writer}x{number}" for number in range(30)]
        for _ in range(4):
            texts = [" ".join(random.choices(words, k=8)) for _ in range(20)]
            accounts.append(Labelled(writer < 6, timeline(texts)))
    family = families.families(accounts)
    fold = families.folds(accounts, family)
    assert len(set(family)) == len(set(zip(family, np.arange(48) // 4, fold, strict=True))) == 12
    assert set(fold[:24]) == set(fold[24:]) == set(range(families.FOLDS))


def test_the_guard_stops_an_accusation_without_changing_sides():
    logits = np.array([9.0, 9.0, 9.0, 0.2, -3.0])
    scores = rounded(sigmoid(guarded(logits, np.array([0, -1e-9, -20, -1, -1]))))
    assert scores[0] > BOT > scores[1] > scores[2] > 0.5
    assert scores[3:].tolist() == rounded(sigmoid(logits[3:])).tolist()


def test_the_figures_count_what_they_name():
    accounts = [*labelled(3), Labelled(False, timeline(bot_texts(30))), *labelled(1, posts=3)]
    figures = evaluate(Bots(Settings()), accounts)
    assert (figures["accounts"], figures["scored"]) == (9, 7)
    assert figures["accuracy"] == figures["f1"] == round(6 / 7, 4)
    assert (figures["bots_called_bot"], figures["humans_called_bot"]) == (1, 0.25)
    assert figures["precision_at_5_percent_bots"] == round(0.05 / (0.05 + 0.95 * 0.25), 4)
    assert figures["distortions"]["whole"] == {"humans": 4, "called_bot": 0.25}
    assert evaluate(Bots(Settings()), accounts, posts=9)["accuracy"] is None


def test_calibration_error():
    scores, is_bot = np.array([0.25] * 4 + [1.0] * 4), np.array([1, 0, 0, 0, 1, 1, 0, 0])
    assert calibration_error(scores, is_bot) == 0.25


@pytest.mark.parametrize("name", ["default", "paper"])
def test_a_model_with_any_array_damaged_is_refused(name, tmp_path):
    good = modelfile.choose([name])
    for key, array in good.arrays.items():
        for bad in ({}, {key: np.concatenate([array, array[:1]])[None]}):
            others = {other: value for other, value in good.arrays.items() if other != key}
            path = saved(modelfile.ModelFile(good.method, others | bad), tmp_path)
            with pytest.raises(ClamorError, match="is damaged"):
                Bots(Settings(model=(str(path),)))


@pytest.mark.parametrize("name", ["default", "paper"])
def test_each_card_names_the_shipped_model(name):
    model = modelfile.choose([name])
    assert f"`{model.name}`" in Path(model.origin).with_suffix(".md").read_text(encoding="utf-8")


def test_a_window_has_the_first_profile_that_fits():
    timelines = {
        "bare": ["a"],
        "all hashtags": ["a #b", "@c a #b https://t.co/d"],
        "no links": ["a", "a #b"],
        "all links": ["a https://t.co/d"],
        "originals": ["a", "a https://t.co/d"],
        "mixed": ["a", "RT @c: a"],
    }
    posts = [post for texts in timelines.values() for post in timeline((texts * 10)[:10])]
    records = Default(modelfile.choose([])).records(to_columns(posts))
    rows, _ = features(Windows.of(records, [10] * 6), np.arange(6))
    assert [PROFILES[index] for index in profiles(rows)] == list(timelines)


def test_a_filter_raises_the_threshold_of_its_own_profile_alone():
    records = Default(modelfile.choose([])).records(
        to_columns(timeline(["a"] * 10 + human_texts(30)))
    )
    rows = features(Windows.of(records, [10, 30]), np.arange(2)).rows.repeat(200, axis=0)
    kinds = np.repeat(["bare text", "whole"], 200)
    seen = Views(np.arange(400), np.zeros(400), np.zeros(400, bool), kinds, rows, np.empty(0))
    guard = np.r_[np.linspace(0, 4, 200), np.linspace(-4, 0, 200)]
    found = dict(zip(PROFILES, doubts(seen, np.full(400, 9.0), guard), strict=True))
    assert 3 <= (guard[:200] >= found.pop("bare")).sum() <= 5
    assert not any(found.values())
