"""The `clamor` command. Command modules import heavy things lazily, so that --help is quick."""

import os
from importlib import import_module
from typing import Any

import click

from clamor.errors import ClamorError
from clamor.settings import Settings
from clamor.streams import logs
from clamor.streams.garbage import collect_seldom

COMMANDS = {
    "call": "call",
    "convert": "convert",
    "demo": "demo",
    "evaluate": "models",
    "follow": "follow",
    "label": "label",
    "prune": "upkeep",
    "query": "query",
    "redraw": "redraw",
    "rejects": "upkeep",
    "run": "run",
    "search": "search",
    "send": "send",
    "serve": "serve",
    "sql": "query",
    "status": "status",
    "sweep": "sweep",
    "train": "models",
    "worker": "worker",
}
"""Each command, and the module here that defines it under that name."""


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        if cmd_name != "train":  # on our small products, numpy's threads only spin
            os.environ.setdefault("OPENBLAS_NUM_THREADS", os.environ.get("OMP_NUM_THREADS", "1"))
        command: click.Command = getattr(
            import_module(f"{__name__}.{COMMANDS[cmd_name]}"), cmd_name
        )
        return command

    def invoke(self, ctx: click.Context) -> Any:
        collect_seldom()
        logs.configure(Settings())  # until a command has read its settings
        try:
            return super().invoke(ctx)
        except ClamorError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="clamor")
def main() -> None:
    """Process streams of posts, audio and documents, from files, live feeds or Kafka."""
