"""`clamor train summaries` and `clamor evaluate summaries`."""

import json
from pathlib import Path

import click

from clamor.cli.options import SUMMARIES, with_settings
from clamor.cli.output import PRINTERS, note
from clamor.cli.training import SPLIT, data_argument, format_option, out_option, save
from clamor.settings import Settings


@click.command("summaries")
@data_argument
@out_option
@click.option("--method", type=click.Choice(["auto", "pointer"]), default="auto", show_default=True)
@click.option("--size", type=click.IntRange(2), help="Pointer: its width.  [default: 512]")
@click.option("--layers", type=click.IntRange(1), help="Pointer: LSTM layers.  [default: 4]")
@click.option("--vocabulary", type=click.IntRange(1), help="Pointer: words.  [default: 50000]")
@click.option("--source-tokens", type=click.IntRange(1), help="Pointer: read.  [default: 400]")
@click.option("--summary-tokens", type=click.IntRange(1), help="Pointer: written.  [default: 100]")
@click.option("--positions/--no-positions", default=None, help="Pointer: encode positions.")
@click.option("--epochs", type=click.IntRange(1), help="Pointer: passes over DATA.  [default: 8]")
def train_summaries(data: tuple[Path, ...], out: Path, method: str, **pointer: int | None) -> None:
    """Fit a summarizer on CSV or JSON Lines with `text` and `summary`, or on folders of them."""
    from clamor.processors.extras import require_neural
    from clamor.processors.modelfile import ModelFile
    from clamor.streams.documents.examples import read_examples

    given = {name: int(value) for name, value in pointer.items() if value is not None}
    if given and method != "pointer":
        raise click.UsageError("The network's options are for --method pointer.")
    if given.get("size", 0) % 2:
        raise click.UsageError("--size must be even.")
    sets = [read_examples(path, "train") for path in data]
    note(f"Fitting on {sum(map(len, sets)):,} documents.")
    if method == "pointer":
        require_neural("--method pointer")
        from clamor.processors.summaries.pointer import shape, training

        epochs = given.pop("epochs", 8)
        arrays = training.fit([e for some in sets for e in some], shape.Shape(**given), epochs)
    else:
        from clamor.processors.summaries.auto.training import fit

        arrays = fit(sets)
    save(ModelFile(method, arrays, task="summaries"), out)


@click.command("summaries")
@data_argument
@click.option("--split", type=SPLIT, default="test", show_default=True)
@click.option("--limit", type=click.IntRange(1), help="Use only the first N documents of each.")
@format_option
@with_settings("model", *SUMMARIES)
def evaluate_summaries(
    settings: Settings, data: tuple[Path, ...], split: str, limit: int | None, form: str
) -> None:
    """Score a summarizer by ROUGE, beside the first sentences at the same length."""
    from msgspec.structs import replace

    from clamor.processors.summaries.evaluation import scores, summarize_all
    from clamor.processors.summaries.processor import Summaries
    from clamor.streams.documents.examples import read_examples

    lead = replace(settings, summarizer="lead", model=(), point_of_view=None)
    methods = {each.summarizer: Summaries(each).summarize for each in (settings, lead)}
    rows = [
        {"data": str(path), "documents": len(examples), "method": name}
        | scores(summarize_all(summarize, examples), examples)
        for path in data
        for examples in [read_examples(path, split)[:limit]]
        for name, summarize in methods.items()
    ]
    if form == "json":
        click.echo(json.dumps(rows, indent=2))
    else:
        PRINTERS["table"](list(rows[0]), [rows])
