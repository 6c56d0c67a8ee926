import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from clamor.cli.call_options import NEW_FILE, Impossible, as_options, setup_of, with_setup
from clamor.cli.output import counted, note
from clamor.cli.trials import format_option, measures_of, pesq_option, print_points, seeds_option
from clamor.errors import ClamorError
from clamor.events import SAMPLE_RATE, CallSetup

if TYPE_CHECKING:
    from clamor.processors.voip.simulation import Samples

_MOST_CALLS = 100_000
_NETWORK = {"loss", "burst", "delay", "jitter", "reorder", "duplicate", "tamper"}
"""What the link decides. The other options are the user's to choose."""
_AGAINST_LOSS = ("loss=0,0.05,0.1,0.2,0.3", "protection=none,interleave,auto")
_FOR_ONE_LINK = ("protection=none,interleave,redundancy,erasure,opus-fec,auto",)


@click.command()
@click.argument("sources", metavar="IN...", nargs=-1, required=True)
@click.option(
    "--vary",
    multiple=True,
    metavar="OPTION=A,B,...",
    help="An option below, and its values. The first is the plot's axis.  [default: protection, "
    "and loss unless it is set]",
)
@seeds_option
@click.option(
    "--seconds",
    type=click.IntRange(1, 600),
    default=30,
    show_default=True,
    help="Join or repeat recordings until a call is this long.",
)
@pesq_option
@click.option("--plot", type=NEW_FILE, help="Draw the table in a .png, .svg or .pdf file.")
@format_option
@with_setup
def sweep(
    chosen: dict[str, Any],
    sources: tuple[str, ...],
    vary: tuple[str, ...],
    seeds: int,
    seconds: int,
    pesq: bool,
    plot: Path | None,
    form: str,
) -> None:
    """Compare every combination of settings on the recordings or folders IN.

    Each figure is a mean over several calls, with its 95% confidence interval.
    """
    from tqdm import tqdm

    from clamor.processors.voip import plots
    from clamor.processors.voip.sweep import summed_up, trials
    from clamor.streams.audio.outlets import replacing

    usual = _FOR_ONE_LINK if "loss" in chosen else _AGAINST_LOSS
    axes = _axes(vary or [text for text in usual if _axis(text)[0] not in chosen])
    if not axes or (both := axes.keys() & chosen.keys()):
        raise click.UsageError(
            f"--{both.pop().replace('_', '-')} is both set and varied." if axes else "Give --vary."
        )
    paths = _recordings(sources)
    if math.prod(map(len, axes.values())) * seeds > _MOST_CALLS:
        raise click.UsageError(f"That is more than {_MOST_CALLS:,} calls.")
    setups = _setups(chosen, axes)
    if plot:
        if plot.suffix[1:].lower() not in plots.FORMATS or not plot.parent.is_dir():
            raise click.UsageError(
                "--plot takes a .png, .svg or .pdf file in a folder that exists."
            )
        plots.require()
    speech, rows, lines = _calls(paths, seeds, seconds), [], defaultdict(list)
    judge, scores = "pesq" if pesq else "mos", []
    for setup in tqdm(setups, disable=None, leave=False):
        figures = summed_up(calls := trials(speech, setup, seeds, measures_of(pesq)))
        scores.append([call[judge] for call in calls])
        point = {name: getattr(setup, name) for name in axes}
        rows.append((point, figures))
        (_, x), *others = point.items()
        lines[", ".join(f"{name} {value}" for name, value in others)].append((x, figures))
    print_points(rows, form)
    if len(rows) > 1 and _NETWORK.isdisjoint(axes):
        _recommend([point for point, _ in rows], scores, judge)
    if plot:
        with replacing(plot) as file:
            plots.curves(next(iter(axes)), lines, file, plot.suffix[1:].lower())


def _recordings(sources: Sequence[str]) -> list[Path]:
    """Folders often hold transcripts and notes too, which are passed over."""
    from clamor.streams.audio.signatures import claims
    from clamor.streams.files import find_files

    named = set(map(Path, sources))
    if paths := [path for path in find_files(sources) if path in named or claims(path)]:
        return paths
    raise ClamorError(f"There is no recording in {', '.join(sources)}.")


def _calls(paths: list[Path], count: int, seconds: int) -> "list[Samples]":
    """Each starts at another recording. In a short call, `auto` would still be learning."""
    import numpy as np

    from clamor.streams.audio.speech import load_speech

    load = cache(load_speech)

    @cache
    def joined(first: int) -> "Samples":
        clips: list[Samples] = []
        samples = 0
        while samples < seconds * SAMPLE_RATE:
            clips.append(load(paths[(first + len(clips)) % len(paths)]))
            samples += len(clips[-1])
        return np.concatenate(clips)

    return [joined(n * len(paths) // count) for n in range(count)]


def _setups(chosen: dict[str, Any], axes: dict[str, list[str]]) -> list[CallSetup]:
    setups, refusals = [], []
    for values in product(*axes.values()):
        try:
            setups.append(setup_of(chosen | dict(zip(axes, values, strict=True))))
        except Impossible as refusal:
            refusals.append(refusal)
    if not setups:
        raise refusals[0]
    for reason, count in Counter(str(refusal).partition(": ")[2] for refusal in refusals).items():
        note(f"Left out {counted(count, 'combination')}: {reason}")
    return setups


def _recommend(points: list[dict[str, Any]], scores: list[list[float]], judge: str) -> None:
    from clamor.processors.voip.sweep import leaders

    best, *close = (as_options(points[n]) for n in leaders(scores))
    note(f"Best {judge}: {best}")
    for options in close:
        note(f"Not clearly worse over {counted(len(scores[0]), 'call')}: {options}")


def _axes(texts: Sequence[str]) -> dict[str, list[str]]:
    """An option that is varied twice takes the values of both."""
    axes: dict[str, list[str]] = {}
    for name, values in map(_axis, texts):
        axes[name] = list(dict.fromkeys(axes.get(name, []) + values))
    return axes


def _axis(text: str) -> tuple[str, list[str]]:
    name, _, values = text.partition("=")
    name = name.strip().lstrip("-").replace("-", "_").lower()
    if name not in CallSetup.__struct_fields__ or name == "seed" or not values.strip(" ,"):
        raise click.UsageError(f"Cannot vary {text!r}. Name an option and values: loss=0,0.1")
    return name, [value.strip().lower() for value in values.split(",") if value.strip()]
