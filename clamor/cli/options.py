"""Turns settings into command-line options."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from clamor.errors import ClamorError
from clamor.events import KINDS
from clamor.settings import FIELDS, choices, load_settings
from clamor.streams import logs

SUMMARIES = ("summarizer", "sentences", "words", "ratio", "point_of_view", "abstractive_model")
PROCESSING = (
    "db",
    "model",
    "max_failures",
    "campaign_seconds",
    "campaign_repeats",
    "campaign_crowd",
    "alert",
    *SUMMARIES,
    "store_documents",
    "recognizer",
)
KAFKA = (
    "broker",
    "topic_prefix",
    "partitions",
    "kafka_tls",
    "kafka_ca",
    "kafka_sasl",
    "kafka_username",
)

Command = Callable[..., None]

kind_option = click.option(
    "--kind",
    type=click.Choice(KINDS),
    help="What the files hold, where that is ambiguous.  [default on a pipe: posts]",
)


def with_settings(*names: str, service: bool = False) -> Callable[[Command], Command]:
    """Give a command an option for each named setting, and call it with `settings` instead.

    Secrets get no option, because other users of the machine can read a command line. A `service`
    logs JSON unless its output is a terminal.
    """

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def call(config: Path | None, **arguments: Any) -> None:
            options = {name: arguments.pop(name) for name in names}
            given = {name: value for name, value in options.items() if value not in (None, ())}
            settings = load_settings(given, config)
            logs.configure(settings, service)
            try:
                command(settings=settings, **arguments)
            except ClamorError as error:
                raise ClamorError(logs.mask(str(error), settings)) from error

        options = [_option(name) for name in names]
        for option in reversed([*options, _CONFIG]):
            option(call)
        return call

    return decorate


_CONFIG = click.option(
    "--config",
    type=click.Path(path_type=Path),
    help="The settings file.  [default: clamor.toml]",
)


def _option(name: str) -> Callable[[Command], Command]:
    field, flag = FIELDS[name], name.replace("_", "-")
    text = get_args(field.type)[1].description
    if allowed := choices(name):
        text += f" One of: {', '.join(allowed)}."
    if isinstance(field.default, bool):
        return click.option(f"--{flag}/--no-{flag}", default=None, help=text)
    multiple = isinstance(field.default, tuple)
    if field.default:
        text += f"  [default: {', '.join(field.default) if multiple else field.default}]"
    return click.option(f"--{flag}", multiple=multiple, metavar="VALUE", help=text)
