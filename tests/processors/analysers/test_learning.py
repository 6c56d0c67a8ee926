from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clamor.processors.analysers.learning import chain, metrics, ngrams, sparse
from clamor.processors.analysers.learning.calibration import OUTSIDE, Calibration, Scores
from clamor.processors.analysers.learning.splits import deal
from clamor.processors.analysers.learning.vocabulary import Vocabulary
from clamor.processors.analysers.task import Finding
from clamor.processors.probabilities import calibration_error, softmax

quick = settings(max_examples=60, deadline=None, derandomize=True)
KEYS = st.integers(0, 2**32 - 1)


@quick
@given(st.lists(KEYS, min_size=1, unique=True), st.lists(KEYS))
def test_a_vocabulary_is_a_dictionary(known, others):
    numbers = {key: number for number, key in enumerate(known)}
    found = Vocabulary(np.array(known, np.uint32))(np.array(known + others, np.uint32))
    assert found.tolist() == [numbers.get(key, -1) for key in known + others]


@quick
@given(st.lists(st.text("ab 漢,\r\n\fَبA", max_size=60), min_size=1, max_size=6))
def test_a_texts_features_do_not_depend_on_its_neighbours(texts):
    grams = ngrams.Grams(reach=2, lead=1)
    together = ngrams.extract(texts, grams)
    for text, (start, end) in zip(texts, pairwise(together.bounds), strict=True):
        alone = ngrams.extract([text], grams)
        assert together.keys[start:end].tolist() == alone.keys.tolist()
        assert together.counts[start:end].tolist() == alone.counts.tolist()


@quick
@given(st.lists(st.text("abc", min_size=1, max_size=8), min_size=1, max_size=12))
def test_features_are_counted_as_plain_python_counts_them(words):
    runs = [f" {w} "[at : at + n] for w in words for n in (2, 3) for at in range(len(w) + 3 - n)]
    expected = Counter([*runs, *zip(words), *pairwise(words)])
    found = ngrams.extract([" ".join(words).upper()], ngrams.Grams(2, 3, reach=1))
    assert sorted(found.counts) == sorted(expected.values())


def test_the_crf_agrees_with_trying_every_path():
    random, bounds = np.random.default_rng(0), np.array([0, 4, 5, 8])
    logits, transitions = (random.standard_normal((n, 3), np.float32) for n in (8, 3))
    chances, moves, best = np.zeros((8, 3)), np.zeros((3, 3)), []
    for start, end in pairwise(bounds):
        paths, at = np.array(list(product(range(3), repeat=end - start))), np.arange(start, end)
        scores = logits[at, paths].sum(1) + transitions[paths[:, :-1], paths[:, 1:]].sum(1)
        best += paths[scores.argmax()].tolist()
        for path, chance in zip(paths, softmax(scores), strict=True):
            chances[at, path] += chance
            np.add.at(moves, (path[:-1], path[1:]), chance)
    found = chain.marginals(logits, transitions, bounds)
    assert np.allclose(found[0], chances, atol=1e-5)
    assert np.allclose(found[1], moves, atol=1e-5)
    assert chain.best_path(logits, transitions, bounds).tolist() == best


def test_a_hidden_layer_learns_what_a_linear_model_cannot():
    bits = np.array(list(product((0, 1), repeat=2)) * 20)
    rows, either = sparse.Rows.of((bits + np.array([0, 2])).astype(np.int32)), bits.sum(1) % 2

    def right(hidden):
        network = sparse.fit(rows, either, (4, 2), sparse.Recipe(hidden, epochs=100))
        return (network(rows).argmax(1) == either).mean()

    assert right(0) <= 0.75
    assert right(16) == 1


def test_transitions_carry_a_tag_to_where_no_feature_tells_it():
    tags, bounds = np.tile([0, 0, 0, 1, 1, 1], 20), np.arange(0, 121, 3)
    rows = sparse.Rows.of(np.where(np.arange(120) % 3, 2, tags).astype(np.int32)[:, None])
    network = sparse.fit(rows, tags, (3, 2), sparse.Recipe(), bounds)
    assert (chain.best_path(network(rows), network.transitions, bounds) == tags).all()


def overconfident(seed, count=4000):
    random = np.random.default_rng(seed)
    logits = 2 * random.standard_normal((count, 4))
    truth = (logits + random.gumbel(size=logits.shape)).argmax(1)
    return Scores(5 * logits, random.uniform(0.7, 1, (count, 1))), truth


def test_calibration_makes_scores_match_accuracy():
    calibration, (scores, truth) = Calibration.fit(*overconfident(0)), overconfident(1)
    labels, chances = calibration(scores)
    assert calibration.scale[0] == pytest.approx(1 / 5, rel=0.1)
    assert calibration_error(chances, labels == truth) < 0.03
    assert (calibration(scores._replace(familiarity=scores.familiarity / 3))[0] == OUTSIDE).all()


def test_a_few_right_answers_make_no_certainty():
    scores = Scores(50 * np.eye(2)[[0, 1] * 3], np.ones((6, 1)))
    assert 0.8 < Calibration.fit(scores, np.array([0, 1] * 3))(scores)[1].max() < 0.95


def test_folds_keep_groups_together_and_share_out_classes_in_any_order():
    strata, groups = [n % 4 for n in range(200)], [str(n % 100) for n in range(200)]
    folds = deal(strata, groups, 5)
    assert (folds[:100] == folds[100:]).all()
    assert set(Counter(zip(strata, folds, strict=True)).values()) == {10}
    assert (deal(strata[::-1], groups[::-1], 5)[::-1] == folds).all()


def test_unknown_is_an_error_in_scope_and_right_outside():
    pairs = [("a", "a"), ("a", "unknown"), ("b", "a"), ("b", "b"), ("unknown", "unknown")]
    report = metrics.judge([(true, Finding(found, 1)) for true, found in pairs])
    assert report == {
        "examples": 5,
        "accuracy": 0.5,
        "macro_f1": pytest.approx((1 / 2 + 2 / 3) / 2, abs=1e-4),
        "unknown": 0.25,
        "out_of_scope_recall": 1,
        "calibration_error": pytest.approx(1 / 3, abs=1e-4),
    }
