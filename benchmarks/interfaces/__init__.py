"""Each feature through each interface, from a cold start to a stored result."""

import tempfile
from pathlib import Path
from typing import Any

import click

from benchmarks.interfaces.features import FEATURES, SIZES
from benchmarks.interfaces.ways import Bench, Cost
from deploy.servers import Kafka, ServerError

_WAYS = ("python", "cli", "kafka", "http")


def run(data: Path | None, only: str = "", ways: str = ",".join(_WAYS)) -> dict[str, Any]:
    """Time every feature on a small input, a usual one, and one of ten times the usual size.

    `growth` is the CPU that the large input adds to the small one, over what the usual one adds,
    for each unit of input. Above 1, the cost grows faster than the input. There is no peer, so
    `ratio` is null.
    """
    if data is None:
        raise ServerError("This benchmark needs --data.")
    if not set(ways.split(",")) <= set(_WAYS) or not set(only.split(",")) <= {"", *FEATURES}:
        raise ServerError(f"--ways takes {','.join(_WAYS)}, and --only {','.join(FEATURES)}.")
    report: dict[str, Any] = {}
    with Kafka() as kafka, tempfile.TemporaryDirectory() as folder:
        bench = Bench(kafka, Path(folder))
        for name in only.split(",") if only else FEATURES:
            feature = FEATURES[name]
            jobs = [feature.job(data, bench.folder(), size) for size in feature.sizes]
            report[name] = {"unit": feature.unit, "sizes": feature.sizes}
            report[name]["first_start"] = _shown(bench.first_start(jobs[0]))
            click.echo(f"{name}: {report[name]}", err=True)
            for way in ways.split(","):
                bench.cost(way, jobs[0])  # so that files and compiled kernels are cached
                costs = [bench.cost(way, job) for job in jobs]
                report[name][way] = cell = _cell(costs, feature.sizes)
                click.echo(f"{name} {way}: {cell}", err=True)
    return report | {"ratio": None}


def _cell(costs: list[Cost | None], sizes: tuple[int, ...]) -> dict[str, Any]:
    cell: dict[str, Any] = dict(zip(SIZES, map(_shown, costs), strict=True))
    small, usual, large = costs
    if small and usual and large and usual.cpu > 1.2 * small.cpu:  # or noise would decide
        added = (large.cpu - small.cpu) / (usual.cpu - small.cpu)
        cell["growth"] = round(added * (sizes[1] - sizes[0]) / (sizes[2] - sizes[0]), 2)
    return cell


def _shown(cost: Cost | None) -> str | None:
    return cost and f"{cost.wall:.2f} s, {cost.cpu:.2f} CPU-s, {cost.peak_mb:.0f} MB"
