"""`clamor train confidence` and `clamor evaluate confidence`."""

import json
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from clamor.cli.options import with_settings
from clamor.cli.output import PRINTERS, note
from clamor.cli.training import (
    FILE,
    data_argument,
    format_option,
    in_a_folder,
    out_option,
    save,
)
from clamor.errors import ClamorError
from clamor.processors.extras import require_neural
from clamor.settings import Settings

if TYPE_CHECKING:
    from clamor.processors.speech.clips import Clip

_LEVEL = click.option(
    "--level",
    type=click.Choice(["words", "phonemes"]),
    default="words",
    help="A recognizer's calibrator, or the paper's phoneme model.  [default: words]",
)


@click.command("confidence")
@data_argument
@out_option
@_LEVEL
@click.option(
    "--minutes",
    type=click.FloatRange(0, min_open=True),
    default=45,
    help="For words: hear this much of each DATA as it is, and as much degraded.  [default: 45]",
)
@with_settings("recognizer")
def train_confidence(
    settings: Settings, data: tuple[Path, ...], out: Path, level: str, minutes: float
) -> None:
    """Fit speech confidence on manifests of clips, or their folders. `test` clips are left out."""
    from msgspec.structs import replace

    from clamor.processors.speech.plan import Plan

    require_neural("Training")
    clips = _clips(settings, data, ("train", "calibrate"))
    if level == "phonemes":
        from clamor.processors.speech.phonemes import training as phonemes

        model = phonemes.train(clips, note)
    else:
        from clamor.processors.speech.words import training as words

        model = words.train(Plan(replace(settings, model=())), clips, minutes, note)
    save(model, out)


@click.command("confidence")
@data_argument
@_LEVEL
@click.option(
    "--split",
    type=click.Choice(["train", "calibrate", "test", "all"]),
    default="test",
    show_default=True,
)
@click.option(
    "--condition",
    "conditions",
    type=click.Choice(["plain", "noise", "call"]),
    multiple=True,
    default=["plain"],
    help="As recorded, in noise at 5 dB, or after a call with 10% loss.  [default: plain]",
)
@click.option("--limit", type=click.IntRange(1), help="Use only N clips of each DATA, spread out.")
@click.option(
    "--plot",
    type=FILE,
    callback=in_a_folder,
    help="For phonemes: draw precision against the threshold.",
)
@format_option
@with_settings("recognizer", "model")
def evaluate_confidence(
    settings: Settings,
    data: tuple[Path, ...],
    level: str,
    split: str,
    conditions: tuple[str, ...],
    limit: int | None,
    plot: Path | None,
    form: str,
) -> None:
    """Score speech confidence on manifests of clips, beside mean softmax and entropy."""
    from clamor.processors.speech.clips import spread

    require_neural("Evaluation")
    if plot:
        _check_plot(plot, level)
    clips = _clips(settings, data, ("train", "calibrate", "test") if split == "all" else (split,))
    corpora = {name: spread(list(own), limit) for name, own in groupby(clips, attrgetter("corpus"))}
    sets = {(name, condition): own for name, own in corpora.items() for condition in conditions}
    reports = _phonemes(settings, sets, plot) if level == "phonemes" else _words(settings, sets)
    names = [*sets, *[("all", "all")] * (len(sets) > 1)]
    rows = [
        {"data": name, "condition": condition} | report
        for (name, condition), report in zip(names, reports, strict=False)
    ]
    if form == "json":
        click.echo(json.dumps(rows, indent=2))
    else:
        _print(rows)


Sets = dict[tuple[str, str], list["Clip"]]


def _words(settings: Settings, sets: Sets) -> list[dict[str, Any]]:
    """A report on each set, then one on all."""
    from clamor.processors.speech.listener import Listener
    from clamor.processors.speech.plan import Plan
    from clamor.processors.speech.words import evaluation

    if not (plan := Plan(settings)).recognizer:
        raise ClamorError("Words need a recognizer. Name one, or give --level phonemes.")
    listener = Listener(plan)
    parts = [evaluation.score(listener, clips, how) for (_, how), clips in sets.items()]
    return list(map(evaluation.report, [*parts, [clip for part in parts for clip in part]]))


def _phonemes(settings: Settings, sets: Sets, plot: Path | None) -> list[dict[str, Any]]:
    from clamor.processors.speech.phonemes import Phonetician, evaluation
    from clamor.processors.speech.plan import Plan
    from clamor.streams.audio.outlets import replacing

    phonetician = Phonetician(Plan(settings).phonemes)
    parts = [evaluation.score(phonetician, clips, how) for (_, how), clips in sets.items()]
    parts.append(evaluation.joined(parts))
    if plot:
        with replacing(plot) as file:
            evaluation.plot(parts[-1], file, plot.suffix[1:].lower())
    return list(map(evaluation.report, parts))


def _clips(settings: Settings, data: Sequence[Path], splits: Sequence[str]) -> list["Clip"]:
    from clamor.streams.examples.manifests import read_clips

    clips = [clip for clip in read_clips(data) if clip.split in ("", *splits)]
    if not clips:
        raise ClamorError(f"No clip is in the split {' or '.join(splits)}.")
    spelled = [clip for clip in clips if not any(map(str.isdigit, "".join(clip.words)))]
    if len(spelled) < len(clips):
        note(f"Left out {len(clips) - len(spelled):,} clips with digits. Spell numbers out.")
    if not spelled:
        raise ClamorError("No clip is left.")
    return spelled


def _check_plot(plot: Path, level: str) -> None:
    from clamor.processors.voip import plots

    if level != "phonemes" or plot.suffix[1:].lower() not in plots.FORMATS:
        raise click.UsageError("--plot needs --level phonemes, and a .png, .svg or .pdf file.")
    plots.require()


def _print(reports: list[dict[str, Any]]) -> None:
    rows = []
    for report in reports:
        methods = report.pop("methods")
        for method, figures in methods.items():
            row = report | {"method": method, "auroc": None, "nce": None, "calibration_error": None}
            rows.append(
                {k: f"{v:.3f}" if isinstance(v, float) else v for k, v in (row | figures).items()}
            )
            report = dict.fromkeys(report)
    PRINTERS["table"](list(rows[0]), [rows])
