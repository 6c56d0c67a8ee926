"""Walks through the files that are to be processed or sent."""

from collections.abc import Callable, Sequence
from pathlib import Path

from tqdm import tqdm

from clamor.streams.files import Unreadable
from clamor.streams.kind import Kind, load, of_file

Progress = Callable[[int], None]


def for_each_file(
    files: Sequence[Path], kind: str | None, read: Callable[[Kind, Path, Progress], None]
) -> list[str]:
    """Call `read` under a progress bar. Returns each file that it cannot read, with the reason."""
    sizes = [path.stat().st_size if path.is_file() else 0 for path in files]
    unreadable = []
    with tqdm(
        total=sum(sizes) or None, unit="B", unit_scale=True, disable=None, leave=False
    ) as bar:
        for path, size in zip(files, sizes, strict=True):
            end = bar.n + size
            try:
                read(load(kind) if kind else of_file(path), path, bar.update)
            except Unreadable as error:
                unreadable.append(f"{path}: {error}")
            bar.update(max(0, end - bar.n))
    return unreadable
