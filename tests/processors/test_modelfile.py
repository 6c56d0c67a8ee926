import os
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from clamor.errors import ClamorError
from clamor.processors import modelfile
from clamor.processors.bots.trees import Tree, Trees, pack
from clamor.processors.modelfile import ModelFile
from fuzz import models

SMALL = ModelFile("default", {"bias": np.arange(9.0)}, task="topics")


@pytest.fixture
def path(tmp_path):
    SMALL.save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


def repack(path, change=lambda data: data, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(name, change(data) if name == "bias.npy" else data)


def test_a_file_that_is_cut_anywhere_is_refused(path):
    for size in range(path.stat().st_size - 1, -1, -1):
        os.truncate(path, size)
        with pytest.raises(ClamorError, match="not a Clamor model"):
            modelfile.load(path)


@pytest.mark.parametrize("shape", [b"(8,)", b"(9,(", b"(9e9)", b"(99999999999999999999999,)"])
def test_a_header_that_lies_is_refused(path, shape):
    repack(path, lambda data: data.replace(b"(9,), }".ljust(40), (shape + b"}").ljust(40)))
    with pytest.raises(ClamorError, match="not a Clamor model"):
        modelfile.load(path)


@pytest.mark.parametrize("compression", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_compression_that_cannot_be_bounded_is_refused(path, compression):
    repack(path, compression=compression)
    with pytest.raises(ClamorError, match="not a Clamor model"):
        modelfile.load(path)


def test_what_can_be_saved_can_be_loaded_and_no_more(path, monkeypatch):
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    monkeypatch.setattr(modelfile, "MAX_BYTES", size)
    SMALL.save(path)
    assert modelfile.load(path).name == SMALL.name
    monkeypatch.setattr(modelfile, "MAX_BYTES", size - 1)
    with pytest.raises(ClamorError, match="unpacks to over"):
        modelfile.load(path)
    with pytest.raises(ClamorError, match="Train a smaller one"):
        SMALL.save(path)


def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ClamorError, match="not a regular file"):
        modelfile.load(tmp_path / "pipe")


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("topics", {"idf": 3e38}),
        ("topics", {"fence": np.zeros(2), "gate": np.zeros(5)}),
        ("diacritics", {"transitions": 255}),
        ("bots", {"network_hidden": 3e38}),
        ("bots-paper", {"scale": 1e-44}),
        ("phonemes", {"skew_normal": -1e11}),
    ],
)
def test_arrays_that_would_give_no_score_are_refused(name, changes):
    file = models.model(name)
    changed = {
        key: value if np.ndim(value) else np.full_like(file.arrays[key], value)
        for key, value in changes.items()
    }
    with pytest.raises(ClamorError, match=f"its `{next(iter(changes))}` is not valid"):
        models.scores(replace(file, arrays={**file.arrays, **changed}))


def test_an_infinite_feature_stays_within_the_tree():
    left, right = np.array([1, 3, 0, 0, 0]), np.array([2, 4, 0, 0, 0])
    tree = Tree(left, right, np.zeros(5, int), np.zeros(5), np.arange(5.0))
    assert Trees(ModelFile("", pack([tree])), 1)(np.float32([[np.inf]])).tolist() == [2]
