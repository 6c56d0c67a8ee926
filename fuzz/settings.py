"""clamor.toml."""

from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from clamor.errors import ClamorError
from clamor.settings import load_settings


def seeds() -> list[bytes]:
    return [b'db = "a.db"\nratio = 0.2\nmodel = ["paper"]\npublish = false\nalert = "bot"\n']


def check(data: bytes) -> None:
    with NamedTemporaryFile() as file, suppress(ClamorError):
        Path(file.name).write_bytes(data)
        load_settings({}, Path(file.name))
