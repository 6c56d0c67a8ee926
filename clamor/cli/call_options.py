"""Turns the fields of a call's setup into command-line options."""

import functools
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
import msgspec

from clamor.cli.options import Command
from clamor.errors import ClamorError
from clamor.events import CallSetup
from clamor.settings import with_leading_zero

_HELP = {
    "codec": ("", "amr-wb needs two system libraries."),
    "bitrate": ("KBPS", "The most payload, redundancy included."),
    "max_delay": ("MS", "The most delay that protection may add."),
    "protection": ("", "auto adapts to the receiver's reports."),
    "cipher": ("", "srtp is AES-GCM. lorenz is for study, and protects nothing."),
    "packing": ("", "The RTP payload format of amr-wb."),
    "dtx": ("", "Send next to nothing during silence."),
    "loss": ("RATE", "The share of packets that the network loses: 0.08 or 8%."),
    "burst": ("PACKETS", "How many it loses in a row, on average."),
    "delay": ("MS", "The network's least delay."),
    "jitter": ("MS", "The mean of its further, random delay."),
    "reorder": ("RATE", "The share of packets that others overtake."),
    "duplicate": ("RATE", "The share that arrives twice."),
    "tamper": ("RATE", "The share that arrives with a bit changed."),
    "seed": ("N", "Seeds the network, and never the key."),
}
_RATES = {name for name, (metavar, _) in _HELP.items() if metavar == "RATE"}

SOUND = click.Path(path_type=Path, exists=True, dir_okay=False, allow_dash=True)
NEW_FILE = click.Path(path_type=Path, dir_okay=False)


def with_setup(command: Command) -> Command:
    """Give a command an option for each field, and call it with those `chosen` instead."""

    @functools.wraps(command)
    def call(**arguments: Any) -> None:
        options = {name: arguments.pop(name) for name in _HELP}
        command(chosen={n: value for n, value in options.items() if value is not None}, **arguments)

    for field in reversed(msgspec.structs.fields(CallSetup)):
        metavar, text = _HELP[field.name]
        flag = _flag(field.name)
        if isinstance(field.default, bool):
            click.option(flag, is_flag=True, default=None, help=text)(call)
            continue
        text += f"  [default: {field.default}]"
        if get_origin(field.type) is Literal:
            choice = click.Choice(get_args(field.type), case_sensitive=False)
            click.option(flag, type=choice, help=text)(call)
        else:
            kind = str if field.name in _RATES else type(field.default)
            click.option(flag, type=kind, metavar=metavar, help=text)(call)
    return call


class Impossible(ClamorError):
    """Each option is valid, but they do not go together."""


def setup_of(chosen: Mapping[str, object]) -> CallSetup:
    try:
        values = {name: _value(name, value) for name, value in chosen.items()}
        return msgspec.convert(values, CallSetup, strict=False)
    except msgspec.ValidationError as error:
        reason, _, field = str(error).partition(" - at `$.")
        if not field:
            raise Impossible(f"Cannot place this call: {reason}.") from None
        option = _flag(field.rstrip("`"))
        raise ClamorError(f"Cannot place this call: {option}: {reason.replace('`', '')}.") from None


def as_options(values: Mapping[str, object]) -> str:
    """As they are typed on a command line."""
    words = (
        _flag(name) if value is True else f"{_flag(name)} {value}"
        for name, value in values.items()
        if value is not False
    )
    return " ".join(words) or "the defaults"


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _value(name: str, given: object) -> object:
    if name not in _RATES or not isinstance(given, str):
        return with_leading_zero(given)
    text = given.strip()
    with suppress(ArithmeticError):
        if 0 <= (rate := Decimal(text.removesuffix("%")) / (100 if text[-1] == "%" else 1)) <= 1:
            return float(rate)
    raise ClamorError(f"--{name} takes a share from 0 to 1, such as 0.08 or 8%, not {given!r}.")


def check_apart(source: Path, *outputs: Path | None) -> None:
    paths = [path.resolve() for path in (source, *outputs) if path]
    if len(set(paths)) < len(paths):
        raise ClamorError("The input and each output must be different files.")
