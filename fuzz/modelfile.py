"""The container of every model: a zip of arrays."""

import io
import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np

from clamor.errors import ClamorError
from clamor.processors import modelfile


def seeds() -> list[bytes]:
    """Whole files, and one array, which `check` wraps so that a checksum does not hide damage."""
    about = {"task": np.array("topics"), "format": np.array(1), "method": np.array("default")}
    plain, packed, array = io.BytesIO(), io.BytesIO(), io.BytesIO()
    np.savez(plain, allow_pickle=False, bias=np.ones(3, np.float32), **about)
    np.savez_compressed(packed, allow_pickle=False, bias=np.ones(3, np.float32), **about)
    np.save(array, about["task"])
    return [file.getvalue() for file in (plain, packed, array)]


def check(data: bytes) -> None:
    with NamedTemporaryFile() as file, suppress(ClamorError):
        path = Path(file.name)
        if data.startswith(b"PK"):
            path.write_bytes(data)
        else:
            with zipfile.ZipFile(path, "w") as archive:
                for key in ("task", "format", "method", "bias"):
                    archive.writestr(f"{key}.npy", data)
        model = modelfile.load(path)
        assert model.name
        model.array("bias", np.float32, 3)
