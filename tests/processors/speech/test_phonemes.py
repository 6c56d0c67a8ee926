from functools import partial

import numpy as np
import pytest
from scipy import linalg, special, stats

from clamor.processors.modelfile import ModelFile
from clamor.processors.speech.clips import Clip
from clamor.processors.speech.phonemes import Phonetician, evaluation, fit_odds, plp
from clamor.processors.speech.phonemes.chunks import Chunks, chunks_of
from clamor.processors.speech.phonemes.odds import Odds, log_ndtr
from clamor.processors.speech.plan import shipped
from tests.processors.speech.sounds import FIRST, SAID, SECOND


def test_chunks_have_the_papers_three_features():
    top, sure = [1, 1, 2, 3, 3, 3, 3, 3, 1], [0.9, 0.7, 0.6, 0.5, 0.6, 0.7, 0.8, 0.9, 0.4]
    chunks = chunks_of(np.log(np.eye(4)[top] * np.array(sure)[:, None] + 1e-9))
    assert chunks.phoneme.tolist() == [1, 2, 3, 1]
    assert chunks.size.tolist() == [2, 1, 5, 1]
    assert chunks.softmax == pytest.approx([0.8, 0.6, 0.7, 0.4])
    assert chunks.distinct.tolist() == [1, 1, 2, 1]
    assert chunks.agreed(np.array([0, 1, 1, 2, 2, 2, 2, 3, 3])).tolist() == [1, 0, 1, 0]


def test_the_fitted_odds_are_those_of_the_distributions_that_made_the_chunks():
    random, count = np.random.default_rng(0), 20_000
    f = stats.skewnorm(3, 0.4, 0.2), stats.skewnorm(-4, 0.9, 0.2)
    g, h = np.array([[0.7, 0.3], [0.2, 0.8]]), np.array([[0.4, 0.6], [0.9, 0.1]])
    right = np.arange(count) % 4 > 0  # the priors must play no part
    k, n = (1 + (random.random(count) < table[1 * right, 1]) for table in (g, h))
    s = np.where(right, *(side.rvs(count, random_state=random) for side in f[::-1]))
    odds = Odds(ModelFile("", fit_odds.fit(Chunks(k, np.full(count, 7), k, s, n), right)))
    wrong, true = (f[side].pdf(0.7) * g[side, 1] * h[side, 0] for side in (0, 1))
    asked = Chunks(*np.array([[0], [7], [2]]), np.array([0.7]), np.array([1]))
    assert np.exp(odds(asked)) == pytest.approx(true / wrong, rel=0.15)


def test_plp_cepstra_are_those_of_the_all_pole_spectrum():
    correlation = np.fft.irfft(np.random.default_rng(0).uniform(1, 5, (1, 21)))[:, :13]
    poles, error = plp._levinson(correlation)
    assert -poles[0, 1:] == pytest.approx(
        linalg.solve_toeplitz(correlation[0, :12], correlation[0, 1:])
    )
    cepstra = np.fft.irfft(np.log(error / np.abs(np.fft.rfft(poles[0], 1024)) ** 2))
    assert plp._cepstra(poles, error)[0] == pytest.approx(cepstra[:13], abs=1e-9)


def test_the_shipped_model_finds_the_aligned_phonemes_and_knows_when_it_has():
    clips = [
        Clip(text, "", "", "", text.split(), partial(np.copy, sound))
        for text, sound in zip(SAID, (FIRST, SECOND), strict=True)
    ]
    report = evaluation.report(evaluation.score(Phonetician(shipped("phonemes")), clips, "plain"))
    assert report["frame_accuracy"] > 0.5
    assert min(method["auroc"] for method in report["methods"].values()) > 0.7


def test_the_normal_distributions_logarithm_is_scipys():
    x = np.append(np.linspace(-60, 12, 721), -1e4)
    assert log_ndtr(x) == pytest.approx(special.log_ndtr(x), rel=1e-9, abs=1e-12)
