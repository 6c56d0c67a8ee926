"""`clamor train TASK` and `clamor evaluate TASK` for the six analysers."""

import json
from pathlib import Path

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
from clamor.settings import Settings

_INTENTS = "multinomial-nb, bernoulli-nb, svm, logistic, sgd, passive-aggressive, perceptron, cnn"
_TOPICS = "cnn, gru, lstm, bigru, bilstm, hangru, hanlstm, cgru, clstm, vote"
HELP = {
    "topics": ("`text` and `label`", _TOPICS),
    "intents": ("`text` and `label`", _INTENTS),
    "authorship": ("`text` and `author`, or `known`, `unknown` and `same_author`", "paper"),
    "arguments": ("`units`, each with `text` and `role`, or on brat files", "paper"),
    "diacritics": ("`diacritized` Arabic text", "paper"),
    "spoken-language": ("`audio`, `language` and `speaker`", "svm, knn, mlp, extra-trees, cnn"),
}
"""Each task's columns, and its paper's methods."""

_SET = click.option(
    "--set", "settings", multiple=True, metavar="NAME=VALUE", help="An option of the method."
)


def train_command(name: str) -> click.Command:
    columns, methods = HELP[name]

    @click.command(name, help=f"Fit a model on CSV or JSON Lines with {columns}.")
    @data_argument
    @out_option
    @click.option("--method", default="default", help=f"`default`, or the paper's: {methods}.")
    @_SET
    @click.option("--split", type=SPLIT, default="train", help="`train` takes `dev` too.")
    def train(
        data: tuple[Path, ...], out: Path, method: str, settings: tuple[str, ...], split: str
    ) -> None:
        from clamor.streams import logs
        from clamor.streams.examples import read_examples

        logs.configure(Settings())
        task = task_named(name)
        options = task.options(method, _pairs(settings))
        examples = read_examples(name, data, split)
        note(f"Fitting on {len(examples):,} examples.")
        model = task.train(examples, method, options)
        save(model, out)

    return train


def evaluate_command(name: str) -> click.Command:
    columns, methods = HELP[name]

    @click.command(name, help=f"Score a model, or cross-validate a method, on {columns}.")
    @data_argument
    @click.option("--model", type=click.Path(path_type=Path), help="Without one: cross-validate.")
    @click.option("--method", help=f"To cross-validate: `default`, {methods}.")
    @_SET
    @click.option("--folds", type=click.IntRange(2, 100), default=5, show_default=True)
    @click.option("--split", type=SPLIT, help="[default: test for a model, else all]")
    @format_option
    def evaluate(
        data: tuple[Path, ...],
        model: Path | None,
        method: str | None,
        settings: tuple[str, ...],
        folds: int,
        split: str | None,
        form: str,
    ) -> None:
        from clamor.processors import modelfile
        from clamor.processors.analysers import evaluation
        from clamor.streams import logs
        from clamor.streams.examples import read_examples

        if model and (method or settings):
            raise click.UsageError("--method and --set are for cross-validation, without --model.")
        logs.configure(Settings())
        task, method = task_named(name), method or "default"
        options, file = task.options(method, _pairs(settings)), model and modelfile.load(model)
        if file and file.task != name:
            raise ClamorError(f"{model} is a model for {file.task}, not for {name}.")
        examples = read_examples(name, data, split or ("test" if file else "all"))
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


def _pairs(settings: tuple[str, ...]) -> dict[str, str]:
    if bad := [setting for setting in settings if "=" not in setting]:
        raise click.UsageError(f"--set takes NAME=VALUE, not {bad[0]!r}.")
    return dict(setting.split("=", 1) for setting in settings)
