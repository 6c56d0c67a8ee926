"""Model files: a zip of plain arrays (numpy's .npz, never pickle) that says what it is for."""

import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

from clamor.errors import ClamorError
from clamor.processors.analysers import catalogue

TASKS, FORMAT = ("bots", "summaries", "phonemes", "confidence", *catalogue.TASKS), 1
MAX_BYTES, _HEADER = 512 << 20, 128
_BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""zipfile unpacks bzip2 and LZMA with no regard to the size that a member states."""
_SHIPPED = {
    "default": {task: Path(__file__).parent / task / "models/default.npz" for task in TASKS[:2]},
    "paper": {"bots": Path(__file__).parent / "bots/models/paper.npz"},
}
_LARGEST = 1e12
"""No fitted weight comes near it, and sums of products of two stay finite in 32 bits."""
_ABOUT = ("task", "format", "method")
_NOT_OURS = "is not a Clamor model, or is damaged."
_REMEDY = "Give --model a file made by `clamor train`, or `paper`."


@dataclass(frozen=True)
class ModelFile:
    method: str
    arrays: Mapping[str, NDArray[Any]]
    origin: str = "the model"
    task: str = "bots"

    @property
    def name(self) -> str:
        """The method and a hash of the content, which a copy or a new name does not change."""
        digest = xxh3_64()
        for key, array in sorted(self.arrays.items()):
            digest.update(f"{key}{array.shape}".encode())
            digest.update(array.tobytes())
        return f"{self.method}-{digest.hexdigest()[:8]}"

    def array(
        self, key: str, dtype: type, *shape: int | None, within: float = _LARGEST
    ) -> NDArray[Any]:
        """Kernels do not check bounds, so every array is checked here. None is any length."""
        array = self.arrays.get(key)
        if array is None or array.dtype != dtype or array.ndim != len(shape):
            raise self.damaged(key)
        fits = all(want in (None, size) for want, size in zip(shape, array.shape, strict=True))
        if not (fits and array.size):
            raise self.damaged(key)
        if not -within <= float(array.min()) <= float(array.max()) <= within:  # NaN fails too
            raise self.damaged(key)
        return np.array(array, order="C")

    def text(self, key: str) -> str:
        array = self.arrays.get(key)
        if array is None or array.dtype.kind != "U" or array.ndim or not array.item():
            raise self.damaged(key)
        return str(array)

    def damaged(self, key: str) -> ClamorError:
        return ClamorError(
            f"{self.origin} is damaged or from another version: its `{key}` is not valid. {_REMEDY}"
        )

    def save(self, path: Path) -> None:
        about: dict[str, Any] = {"task": self.task, "format": FORMAT, "method": self.method}
        arrays = {**about, **self.arrays}
        if sum(np.asarray(array).nbytes + _HEADER for array in arrays.values()) > MAX_BYTES:
            raise ClamorError(
                f"The model takes over {MAX_BYTES >> 20} MiB, so it could not be loaded. "
                "Train a smaller one, or on fewer labels."
            )
        draft = path.with_name(f".{path.name}.part")  # a worker may be loading the old file
        try:
            with draft.open("wb") as file:
                np.savez_compressed(file, **arrays)
            draft.replace(path)
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            raise ClamorError(f"Cannot write the model to {path}: {error.strerror}.") from None


def choose(models: Sequence[str], task: str = "bots") -> ModelFile:
    """The model for a task, among those that the `model` setting names, or else its default."""
    return given(models, task) or load(_SHIPPED["default"][task])


def given(models: Sequence[str], task: str) -> ModelFile | None:
    paths = {name: _SHIPPED[name].get(task) if name in _SHIPPED else Path(name) for name in models}
    files = {name: load(path, task) for name, path in paths.items() if path}
    ours = [name for name, file in files.items() if file.task == task]
    if len(ours) > 1:
        raise ClamorError(f"Give one model for {task}, not {len(ours)}: {', '.join(ours)}.")
    return files[ours[0]] if ours else None


def load(path: Path, wanted: str | None = None) -> ModelFile:
    """A model for another task than the `wanted` one comes without its arrays."""
    try:
        arrays = _read(path, wanted)
        task, version, method = (arrays.pop(key).item() for key in _ABOUT)
    except ClamorError:
        raise
    except Exception as error:  # zipfile and numpy's header parser raise a dozen kinds
        reason = error.strerror if isinstance(error, OSError) and error.filename else None
        fault = f"Cannot read the model {path}: {reason}." if reason else f"{path} {_NOT_OURS}"
        raise ClamorError(f"{fault} {_REMEDY}") from None
    if version != FORMAT:
        raise ClamorError(f"{path} is from another version of Clamor. Train it again.")
    if task not in TASKS:
        raise ClamorError(f"{path} is a model for {task!r:.40}, no task of ours. {_REMEDY}")
    return ModelFile(str(method), arrays, str(path), task)


def _read(path: Path, wanted: str | None) -> dict[str, NDArray[Any]]:
    if path.exists() and not path.is_file():
        raise ClamorError(f"The model {path} is not a regular file. {_REMEDY}")
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > MAX_BYTES:
            raise ClamorError(f"{path} unpacks to over {MAX_BYTES >> 20} MiB. {_REMEDY}")
        if any(member.compress_type not in _BOUNDED for member in members):
            raise ClamorError(f"{path} {_NOT_OURS} {_REMEDY}")

        def read(key: str) -> NDArray[Any]:
            with archive.open(f"{key}.npy") as member:
                array = np.lib.format.read_array(member, allow_pickle=False)
                if member.read(1):  # the checksum is only compared at the end
                    raise ValueError(f"{key} is longer than its header says")
            return array

        every = dict.fromkeys(name.removesuffix(".npy") for name in archive.namelist())
        keys = every if wanted in (None, read("task").item()) else _ABOUT
        return {key: read(key) for key in keys}
