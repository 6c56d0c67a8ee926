"""`clamor train bots` and `clamor evaluate bots`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from clamor.cli.output import PRINTERS, note
from clamor.cli.training import (
    SPLIT,
    format_option,
    out_option,
    save,
)
from clamor.settings import Settings

if TYPE_CHECKING:
    from clamor.processors.bots.labelled import Labelled

_PAPER = [f"paper-{name}" for name in ("forest", "boosting", "logistic", "bayes", "svm", "knn")]


@click.command("bots")
@click.argument("data", nargs=-1, type=click.Path(path_type=Path))
@out_option
@click.option(
    "--method",
    type=click.Choice(["default", "paper", *_PAPER]),
    default="default",
    help="`paper` is `paper-forest`.",
)
@click.option(
    "--ngrams",
    type=click.IntRange(1, 3),
    help="For the paper's methods: the longest n-gram.  [default: 3]",
)
@click.option("--db", metavar="DB", help="Add the accounts labelled with `clamor label` there.")
@click.option(
    "--base",
    metavar="MODEL",
    help="Adjust this model, or `none` to start afresh.  "
    "[default: the shipped model, unless there are 200 bots and 200 humans]",
)
@click.option("--split", type=SPLIT, default="train", show_default=True)
def train_bots(
    data: tuple[Path, ...],
    out: Path,
    method: str,
    ngrams: int | None,
    db: str | None,
    base: str | None,
    split: str,
) -> None:
    """Fit a bot model on folders of posts, each with a labels.csv."""
    if not data and not db:
        raise click.UsageError("Give a DATA folder, --db, or both.")
    if ngrams and method == "default":
        raise click.UsageError("--ngrams is for the paper's methods. Add --method paper.")
    if base and method != "default":
        raise click.UsageError("--base is for the default method. The paper's start afresh.")
    accounts = _training_accounts(data, db, split)

    from clamor.processors.bots import training

    method = _PAPER[0] if method == "paper" else method
    model = training.train(accounts, method, ngrams or 3, note, base)
    save(model, out)


def _training_accounts(data: tuple[Path, ...], db: str | None, split: str) -> "list[Labelled]":
    """An analyst's label replaces a folder's. The order of the folders makes no difference."""
    from clamor.streams.labelled import read_database, read_folder

    own = read_database(db) if db else []
    relabelled = {account_id for account_id, _ in own}
    folders = {folder.resolve(): folder for folder in data}
    return [
        account
        for path in sorted(folders, key=lambda path: (path.name, path))
        for account_id, account in read_folder(folders[path], split, note).items()
        if account_id not in relabelled
    ] + [account for _, account in own]


@click.command("bots")
@click.argument("data", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--model", default="default", help="A file from `clamor train bots`, or `paper`.")
@click.option("--posts", type=click.IntRange(1), help="Use only each account's first N posts.")
@click.option("--split", type=SPLIT, default="test", show_default=True)
@format_option
def evaluate_bots(
    data: tuple[Path, ...], model: str, posts: int | None, split: str, form: str
) -> None:
    """Score a bot model on folders of posts, each with a labels.csv."""
    from clamor.processors.bots import Bots, evaluation
    from clamor.streams.labelled import read_folder

    bots, reports = Bots(Settings(model=(model,))), []
    for folder in data:
        accounts = list(read_folder(folder, split, note).values())
        about = {"data": accounts[0].source, "split": split, "model": bots.version, "posts": posts}
        reports.append(about | evaluation.evaluate(bots, accounts, posts))
    if form == "json":
        click.echo(json.dumps(reports, indent=2))
    else:
        _print_side_by_side([_cells(report) for report in reports])


def _cells(report: dict[str, Any]) -> dict[str, str]:
    cells = {
        name.replace("_", " "): "-" if value is None else str(value)
        for name, value in report.items()
        if name != "distortions"
    }
    for name, seen in report["distortions"].items():
        share = f"{seen['called_bot']:.1%} of {seen['humans']}" if seen["humans"] else "-"
        cells[f"humans called bot: {name}"] = share
    return cells


def _print_side_by_side(columns: list[dict[str, str]]) -> None:
    titles = [column.pop("data") for column in columns]
    titles = [f"{t} ({i + 1})" if titles.count(t) > 1 else t for i, t in enumerate(titles)]
    rows = [
        {"": name} | {title: c.get(name, "-") for title, c in zip(titles, columns, strict=True)}
        for name in max(columns, key=len)
    ]
    PRINTERS["table"](["", *titles], [rows])
