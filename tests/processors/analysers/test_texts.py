import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from clamor.errors import ClamorError
from clamor.processors.analysers.catalogue import task_named
from clamor.processors.analysers.examples import Labelled
from clamor.processors.analysers.texts import CLASSIFIERS, NETWORKS, statistical
from clamor.processors.analysers.texts.dialects import standardized
from clamor.processors.analysers.texts.words import words
from clamor.processors.modelfile import ModelFile
from clamor.processors.probabilities import softmax
from tests.analysers import FILLERS, loaded, themed, train

SMALL = {"size": 16, "tokens": 12, "epochs": 12, "rate": 0.02, "dropout": 0}


def accuracy(file):
    examples = themed(seed=1)
    found = loaded(file)([example.text for example in examples])
    return np.mean([e.label == f.label for e, [f] in zip(examples, found, strict=True)])


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("method", CLASSIFIERS)
def test_a_stored_classifier_answers_as_scikit_learns_own(method, classes):
    texts = [example.text for example in themed(90, length=4)]
    targets, intents = np.arange(60) % classes, task_named("intents")
    options = intents.options(method, {"features": "bigrams"})
    ours = intents.classifier(method, options, classes)
    score = ours.load(ModelFile(method, ours.fit(ours.prepare(texts[:60]), targets)))
    tfidf = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+")
    theirs = statistical._classifier(method).fit(tfidf.fit_transform(texts[:60]), targets)
    expected = theirs.predict(tfidf.transform(texts[60:]))
    assert (score(ours.prepare(texts[60:])).logits.argmax(1) == expected).mean() > 0.9


def test_words_lose_marks_and_punctuation_and_stop_words_on_request():
    assert words("ذَهَبَ إلى الـبيت، The END!") == ["ذهب", "إلى", "البيت", "the", "end"]
    assert words("ذَهَبَ إلى الـبيت، The END!", stop_words=False) == ["ذهب", "البيت", "end"]


def test_dialect_words_are_rewritten_whole():
    assert standardized("علاش الفلوس ديالي؟ شوكة") == "لماذا المال الخاص بي؟ شوكة"


@pytest.mark.parametrize("method", NETWORKS)
def test_each_network_learns(method):
    assert accuracy(train("topics", themed(150), method, **SMALL)) > 0.8


def test_the_majority_wins_over_one_sure_member():
    from clamor.processors.analysers.texts.networks import majority

    assert majority(np.array([[[0, 0.1]], [[0, 0.1]], [[99, 0]]])).argmax() == 1
    assert accuracy(train("topics", themed(150), "vote", members="cnn,hangru,cgru", **SMALL)) > 0.9


def test_examples_of_no_intent_teach_it_to_say_unknown():
    def chatter(seed):
        return [" ".join(np.random.default_rng(seed + n).choice(FILLERS, 12)) for n in range(20)]

    file = train("intents", themed() + [Labelled(text, "unknown") for text in chatter(0)])
    assert sum(found.label == "unknown" for [found] in loaded(file)(chatter(100))) >= 16
    assert accuracy(file) > 0.9


def test_the_encoder_knows_words_that_training_never_showed():
    file = train("intents", encoder="auto")
    scores = loaded(file).scores(["football", "mortgage", "snow"])
    assert [loaded(file).classes[n] for n in scores.logits.argmax(1)] == [
        "sport",
        "money",
        "weather",
    ]
    with pytest.raises(ClamorError, match="has changed since"):
        loaded(replace(file, arrays=file.arrays | {"probe": -file.arrays["probe"]}))


def test_an_encoder_that_cannot_be_loaded_says_how_to_do_without(tmp_path):
    with pytest.raises(ClamorError, match="encoder=none"):
        train("intents", encoder=str(tmp_path))


def test_the_light_install_trains_intents_and_names_the_extra_for_networks(monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    assert accuracy(train("intents", encoder="auto")) > 0.9
    assert "pip install '.[neural]'" in caplog.text
    with pytest.raises(ClamorError, match="needs the neural extra"):
        train("topics", method="gru")


def test_another_language_in_the_same_alphabet_has_no_english_intent():
    foreign = [
        "el referente de la temporada marca los intereses",
        "der sturm und der frostige winter",
    ]
    found = loaded(train("intents"))([*foreign, "the referee of the league was in the match"])
    assert [finding.label for [finding] in found] == ["unknown", "unknown", "sport"]


def test_intents_are_learned_in_another_language_than_english():
    arabic = str.maketrans("abcdefghijklmnopqrstuvwxyz", "ابتثجحخدذرزسشصضطظعغفقكلمنه")
    examples = [Labelled(example.text.translate(arabic), example.label) for example in themed()]
    [[found]] = loaded(train("intents", examples, encoder="auto"))(["the goal".translate(arabic)])
    assert found.label == "sport"


@pytest.mark.parametrize("name", ["topics", "intents"])
def test_text_that_only_brushes_a_subject_gets_no_confident_label(name):
    aside = " ".join([*FILLERS, "goal"])
    model = loaded(train(name, themed(300)))
    [[brushed], [plain]] = model([aside, "the coach and the team of the league said goal"])
    assert (plain.label, plain.score > 0.9) == ("sport", True)
    assert softmax(model.scores([aside]).logits * model.calibration.scale).max() > 0.6
    assert brushed.score < 0.5
