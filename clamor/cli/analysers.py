"""`clamor train TASK` and `clamor evaluate TASK` for the six analysers."""

import json
from pathlib import Path
from typing import NamedTuple

import click

from clamor.cli.output import PRINTERS, note
from clamor.cli.training import (
    SPLIT,
    data_argument,
    format_option,
    out_option,
    save,
)
from clamor.errors import ClamorError
from clamor.processors.analysers.catalogue import task_named

_INTENTS = "multinomial-nb, bernoulli-nb, svm, logistic, sgd, passive-aggressive, perceptron, cnn"
_TOPICS = "cnn, gru, lstm, bigru, bilstm, hangru, hanlstm, cgru, clstm, vote"


class Help(NamedTuple):
    answer: str
    columns: str
    methods: str
    """The paper's."""


HELP = {
    "topics": Help("a document's topic", "`text` and `label`", _TOPICS),
    "intents": Help("what a request asks for", "`text` and `label`", _INTENTS),
    "authorship": Help(
        "who wrote a document",
        "`text` and `author`, or `known`, `unknown` and `same_author`",
        "paper",
    ),
    "arguments": Help(
        "a text's claims and premises",
        "`units`, each with `text` and `role`. It may also be brat's files",
        "paper",
    ),
    "diacritics": Help("the vowels of Arabic text", "`diacritized`", "paper"),
    "spoken-language": Help(
        "a recording's language",
        "`audio`, `language` and `speaker`",
        "svm, knn, mlp, extra-trees, cnn",
    ),
}
_DATA = "DATA is CSV or JSON Lines, or a folder of them, with the columns"


def _pairs(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    if bad := [pair for pair in given if "=" not in pair]:
        raise click.BadParameter(f"it takes {option.metavar}, not {bad[0]!r}.")
    return dict(pair.split("=", 1) for pair in given)


_COLUMN = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=NAME",
    callback=_pairs,
    help="Your own name for a column, as in label=Section.",
)
_SET = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_pairs,
    help="An option of the method.",
)


def train_command(name: str) -> click.Command:
    answer, shape, methods = HELP[name]

    @click.command(name, help=f"Learn to tell {answer}.\n\n{_DATA} {shape}.")
    @data_argument
    @out_option
    @click.option("--method", default="default", help=f"`default`, or the paper's: {methods}.")
    @_SET
    @_COLUMN
    @click.option("--split", type=SPLIT, default="train", help="`train` takes `dev` too.")
    def train(
        data: tuple[Path, ...],
        out: Path,
        method: str,
        settings: dict[str, str],
        columns: dict[str, str],
        split: str,
    ) -> None:
        from clamor.streams.examples import read_examples

        task = task_named(name)
        options = task.options(method, settings)
        examples = read_examples(name, data, split, columns)
        note(f"Fitting on {len(examples):,} examples.")
        model = task.train(examples, method, options)
        save(model, out)

    return train


def evaluate_command(name: str) -> click.Command:
    answer, shape, methods = HELP[name]

    @click.command(name, help=f"Score a model or method that tells {answer}.\n\n{_DATA} {shape}.")
    @data_argument
    @click.option("--model", type=click.Path(path_type=Path), help="Without one: cross-validate.")
    @click.option("--method", help=f"To cross-validate: `default`, {methods}.")
    @_SET
    @_COLUMN
    @click.option("--folds", type=click.IntRange(2, 100), default=5, show_default=True)
    @click.option("--split", type=SPLIT, help="[default: test for a model, else all]")
    @format_option
    def evaluate(
        data: tuple[Path, ...],
        model: Path | None,
        method: str | None,
        settings: dict[str, str],
        columns: dict[str, str],
        folds: int,
        split: str | None,
        form: str,
    ) -> None:
        from clamor.processors import modelfile
        from clamor.processors.analysers import evaluation
        from clamor.streams.examples import read_examples

        if model and (method or settings):
            raise click.UsageError("--method and --set are for cross-validation, without --model.")
        task, method = task_named(name), method or "default"
        options, file = task.options(method, settings), model and modelfile.load(model)
        if file and file.task != name:
            raise ClamorError(f"{model} is a model for {file.task}, not for {name}.")
        examples = read_examples(name, data, split or ("test" if file else "all"), columns)
        if file:
            report = evaluation.evaluate(task, file, examples, folds)
        else:
            report = evaluation.cross_validate(task, method, options, examples, folds)
        if form == "json":
            click.echo(json.dumps({"task": name} | report, indent=2))
        else:
            rows = [
                {"": k.replace("_", " "), name: str(v)} for k, v in report.items() if v is not None
            ]
            PRINTERS["table"](["", name], [rows])

    return evaluate
