from collections import defaultdict
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import click

from clamor.cli.call_options import SOUND
from clamor.cli.output import note
from clamor.cli.trials import format_option, measures_of, pesq_option, print_points, seeds_option
from clamor.errors import ClamorError

if TYPE_CHECKING:
    from clamor.processors.voip.simulation import Samples
    from clamor.processors.voip.sweep import Measure


@click.command()
@click.argument("source", metavar="IN", type=SOUND)
@click.option("--out", required=True, type=click.Path(path_type=Path, file_okay=False))
@seeds_option
@pesq_option
@format_option
def redraw(source: Path, out: Path, seeds: int, pesq: bool, form: str) -> None:
    """Redo the secure speech coding paper's experiments on IN, and plot them in a folder."""
    from tqdm import tqdm

    from clamor.processors.voip import paper, plots
    from clamor.processors.voip.embsd import embsd
    from clamor.processors.voip.sweep import repeat
    from clamor.streams.audio.outlets import replacing
    from clamor.streams.audio.speech import load_speech

    plots.require("librosa")
    speech, rows, lines = load_speech(source), [], defaultdict(list)
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ClamorError(f"Cannot create {out}: {error.strerror}.") from None
    measures = {"embsd": embsd} | measures_of(pesq)
    points = list(product(paper.TESTED_MODES, (False, True), paper.TABLE_1))
    for mode, interleaved, percent in tqdm(points, disable=None, leave=False):
        figures = repeat([speech], paper.setup(mode, percent, interleaved), seeds, measures)
        rows.append(({"mode": mode, "interleaved": interleaved, "loss_percent": percent}, figures))
        lines[f"mode {mode}{', interleaved' * interleaved}"].append((percent, figures))
    print_points(rows, form)
    with replacing(out / "quality-against-loss.png") as file:
        plots.curves("Packet loss (%)", lines, file, "png")
    for name, signals in _signals(speech, measures).items():
        with replacing(out / f"{name}.png") as file:
            plots.sounds(signals, file, "png")
    note(f"The plots are in {out}. Their EMBSD is an approximation.")


def _signals(speech: "Samples", measures: "dict[str, Measure]") -> "dict[str, dict[str, Samples]]":
    from clamor.processors.voip import paper
    from clamor.processors.voip.simulation import simulate

    def titled(signals: "dict[str, Samples]") -> "dict[str, Samples]":
        def rated(heard: "Samples") -> str:
            return ", ".join(
                f"{n.upper()} {rate(speech, heard):.2f}" for n, rate in measures.items()
            )

        return {"original": speech} | {
            f"{n} ({rated(heard)})": heard for n, heard in signals.items()
        }

    plots = {
        f"encryption-mode-{m}": titled(paper.encryption(speech, m)) for m in paper.TESTED_MODES
    }
    lossy = {
        f"mode 0, 10% loss{', interleaved' * on}": simulate(speech, paper.setup(0, 10, on)).heard
        for on in (False, True)
    }
    return plots | {"interleaving": titled(lossy)}
