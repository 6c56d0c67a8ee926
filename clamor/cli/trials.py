"""What `sweep` and `redraw` share: both repeat calls, and print means with their intervals."""

from typing import TYPE_CHECKING, Any

import click

from clamor.cli.output import PRINTERS

if TYPE_CHECKING:
    from clamor.processors.voip.sweep import Interval, Measure

seeds_option = click.option(
    "--seeds",
    type=click.IntRange(1, 1000),
    default=5,
    show_default=True,
    help="Calls for each point.",
)
pesq_option = click.option(
    "--pesq", is_flag=True, help="Add PESQ-WB, which needs the `pesq` extra."
)
format_option = click.option("--format", "form", type=click.Choice(list(PRINTERS)), default="table")


def measures_of(with_pesq: bool) -> "dict[str, Measure]":
    from clamor.processors.voip.sweep import pesq

    return {"pesq": pesq} if with_pesq else {}


def print_points(points: "list[tuple[dict[str, Any], dict[str, Interval]]]", form: str) -> None:
    """A table shows an interval in one cell. The other formats give its margin a column."""
    names = list(dict.fromkeys(name for _, figures in points for name in figures))
    rows = []
    for point, figures in points:
        row = {n: str(value) if form == "table" else value for n, value in point.items()}
        for name in names:
            mean, margin = (value and round(value, 4) for value in figures.get(name, (None, None)))
            if form != "table":
                row |= {name: mean, f"{name}_ci": margin}
            elif mean is not None:
                row[name] = f"{mean:.3f}" + (f" ±{margin:.3f}" if margin else "")
            else:
                row[name] = None
        rows.append(row)
    PRINTERS[form](list(rows[0]), [rows])
