"""The arguments that `clamor train` and `clamor evaluate` have in common, whatever the task."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from clamor.cli.output import note
from clamor.errors import ClamorError

if TYPE_CHECKING:
    from clamor.processors.modelfile import ModelFile


def in_a_folder(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    """So that a mistyped path is noticed before the slow work."""
    if path and not path.parent.is_dir():
        raise ClamorError(f"Cannot write {path}: its folder does not exist.")
    return path


FILE = click.Path(path_type=Path, dir_okay=False)
SPLIT = click.Choice(["train", "dev", "test", "all"])
data_argument = click.argument(
    "data", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
out_option = click.option(
    "--out", required=True, type=FILE, callback=in_a_folder, help="The model file to write."
)
format_option = click.option(
    "--format", "form", type=click.Choice(["table", "json"]), default="table"
)


def save(model: "ModelFile", out: Path) -> None:
    model.save(out)
    note(f"Wrote {model.name} to {out}. Use it with --model {out}.")
