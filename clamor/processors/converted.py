"""What is worked out once and kept in the user's cache, such as pretrained models in 8 bits."""

import logging
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from xxhash import xxh3_64_hexdigest

log = logging.getLogger(__name__)


def cached(name: str, identity: object, make: Callable[[Path], object]) -> Path:
    """The file or folder that `make` writes, anew whenever the `repr` of `identity` changes."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "clamor"
    path = cache / f"{name}-{xxh3_64_hexdigest(repr(identity).encode())}"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as draft:
            make(Path(draft, name))
            with suppress(OSError):  # another worker was quicker
                Path(draft, name).rename(path)
    return path


def converted(model: str, identity: object, convert: Callable[[Path], object]) -> Path:
    """The folder that `convert` makes of a pretrained model."""

    def make(folder: Path) -> None:
        log.info(
            "Fetching %s and converting it in %s. This is done once.", model, folder.parents[1]
        )
        convert(folder)

    return cached(f"{Path(model).name}-int8", identity, make)
