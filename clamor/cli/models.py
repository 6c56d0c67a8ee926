"""`clamor train TASK` and `clamor evaluate TASK`. Each task is a command in both groups."""

import click

from clamor.cli import analysers
from clamor.cli.bots import evaluate_bots, train_bots
from clamor.cli.confidence import evaluate_confidence, train_confidence
from clamor.cli.summaries import evaluate_summaries, train_summaries

train = click.Group(
    "train",
    [
        *(train_bots, train_summaries, train_confidence),
        *map(analysers.train_command, analysers.HELP),
    ],
    help="Fit a model, which `run` and `worker` load with --model.",
)
evaluate = click.Group(
    "evaluate",
    [
        *(evaluate_bots, evaluate_summaries, evaluate_confidence),
        *map(analysers.evaluate_command, analysers.HELP),
    ],
    help="Score a model on labelled data.",
)
