"""Our graphs beside transformers, on small models with random weights."""

import json

import numpy as np
import pytest
import torch
import transformers
from threadpoolctl import threadpool_limits

from clamor.errors import ModelUnavailable
from clamor.processors.speech.phonemes import Phonetician
from clamor.processors.speech.plan import Plan
from clamor.processors.speech.recognizer import Recognizer
from clamor.processors.speech.recognizer.graph import Graph
from clamor.processors.speech.utterances import LONGEST, Utterance
from clamor.processors.speech.words.transcriber import Transcriber
from clamor.settings import Settings
from tests.processors.speech.sounds import FIRST

SMALL = {
    "hidden_size": 32,
    "num_hidden_layers": 4,
    "num_attention_heads": 2,
    "intermediate_size": 48,
}
LETTERS = ["<pad>", "|", *"ABCDEFGHIJ"]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def parakeet(folder):
    encoder = SMALL | {"subsampling_conv_channels": 8}
    config = transformers.ParakeetCTCConfig(vocab_size=12, pad_token_id=0, encoder_config=encoder)
    tokens = {"model": {"vocab": {"▁" + letter: n for n, letter in enumerate(LETTERS)}}}
    (folder / "tokenizer.json").write_text(json.dumps(tokens))
    return transformers.ParakeetForCTC(config), transformers.ParakeetFeatureExtractor()


def wav2vec2(folder, **options):
    config = transformers.Wav2Vec2Config(vocab_size=12, conv_dim=[16] * 7, **SMALL, **options)
    (folder / "vocab.json").write_text(json.dumps({letter: n for n, letter in enumerate(LETTERS)}))
    return transformers.Wav2Vec2ForCTC(config), transformers.Wav2Vec2FeatureExtractor()


def wav2vec2_large(folder):
    return wav2vec2(folder, do_stable_layer_norm=True, feat_extract_norm="layer", conv_bias=True)


def saved(make, folder):
    folder.mkdir()
    torch.manual_seed(0)
    model, front = make(folder)
    for tensor in model.state_dict().values():
        if tensor.ndim == 1:  # so that no bias is 0, and no gain 1
            tensor += 0.1 * torch.randn_like(tensor)
        elif tensor.ndim:
            tensor.normal_(0, tensor[0].numel() ** -0.5)
    model.eval().save_pretrained(folder)
    front.save_pretrained(folder)
    return model, front


def unrounded(graph, x, weight, bias):
    return graph.op("Gemm", x, weight.reshape(len(weight), -1).T, *([] if bias is None else [bias]))


@pytest.mark.parametrize(("product", "tolerance"), [(unrounded, 0.005), (Graph.product, 0.2)])
@pytest.mark.parametrize("make", [parakeet, wav2vec2, wav2vec2_large])
def test_it_computes_what_transformers_does(make, product, tolerance, tmp_path, monkeypatch):
    monkeypatch.setattr(Graph, "product", product)
    model, front = saved(make, tmp_path / "model")
    recognizer = Recognizer(str(tmp_path / "model"))
    with torch.no_grad():
        inputs = front(FIRST / np.float32(32768), sampling_rate=16_000, return_tensors="pt")
        theirs = model(**inputs).logits[0].log_softmax(1).numpy()
    ours = recognizer(FIRST)
    assert len(ours) == len(theirs)
    assert np.abs(ours - theirs).mean() < tolerance * theirs.std(axis=0).mean()
    for size in (1, LONGEST):
        assert np.isfinite(recognizer(np.zeros(size, np.int16))).all()


def test_numpys_threads_change_no_bit(tmp_path, monkeypatch):
    saved(parakeet, tmp_path / "model")
    heard = []
    for threads in (1, 2):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / f"cache-{threads}"))
        with threadpool_limits(threads):
            heard.append(Recognizer(str(tmp_path / "model"), 1)(np.resize(FIRST, LONGEST)))
    assert np.array_equal(*heard)


def test_a_model_without_a_calibrator_gives_no_confidence(tmp_path, caplog):
    saved(wav2vec2, tmp_path / "model")
    plan = Plan(Settings(recognizer=str(tmp_path / "model")))
    phonetics = Phonetician(plan.phonemes)(FIRST)
    (row,) = Transcriber(plan.recognizer, plan)("desk", Utterance(0, FIRST), phonetics, True)
    assert {row.confidence, row.calibrator, *(word["confidence"] for word in row.words)} == {None}
    assert "clamor train confidence" in caplog.text


def test_another_kind_of_model_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "whisper"}')
    with pytest.raises(ModelUnavailable, match="whisper, not parakeet_ctc or wav2vec2"):
        Recognizer(str(tmp_path))
