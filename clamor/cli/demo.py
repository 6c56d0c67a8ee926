import shlex
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib.resources import files
from multiprocessing import get_context

import click

from clamor.cli.call import demonstrate
from clamor.cli.output import summary
from clamor.cli.query import query
from clamor.settings import Settings

_SAMPLES = ("synthetic-posts.jsonl", "synthetic-documents.jsonl", "synthetic-speech.opus")
_QUERIES = ("accounts", "campaigns", "calls", "phonemes --limit 12", "summaries")


@click.command()
@click.option("--db", default="demo.db", show_default=True, help="Where to store the results.")
@click.pass_context
def demo(context: click.Context, db: str) -> None:
    """Process a few synthetic posts, documents, calls and speech, and show the results."""
    click.echo(
        "These samples are synthetic, the speech too: they show the product, not its accuracy.\n"
        "Two calls carry a synthetic voice through 15% loss, with and without protection.\n"
        "The first start takes some seconds more, to compile for this machine."
    )
    # Not the user's settings: invented accounts must reach neither their data nor their webhooks.
    _process(Settings(db=db, recognizer="none"))
    for what in _QUERIES:
        arguments = [*what.split(), "--db", db]
        click.secho(f"\n$ {shlex.join([sys.argv[0], 'query', *arguments])}", bold=True)
        with query.make_context("query", arguments, parent=context) as inner:
            query.invoke(inner)
    click.echo(f"\nNow try your own posts, audio or documents: {sys.argv[0]} run FILE")
    click.echo("With `pip install '.[neural]'`, speech also gives words, each with its confidence.")
    serve = shlex.join([sys.argv[0], "serve", "--db", db])
    click.echo(f"To see these results as pages, run `{serve}` and open http://127.0.0.1:8000/")


def _process(settings: Settings) -> None:
    """Each sample has a process, so that the kinds compile their kernels side by side."""
    from clamor.api.processing import process
    from clamor.storage.store import Store

    paths = [str(files("clamor") / "samples" / name) for name in _SAMPLES]
    with Store.open(settings.db), ProcessPoolExecutor(len(paths), get_context("spawn")) as pool:
        reports = [pool.submit(process, settings, [path], None, False) for path in paths]
        demonstrate(settings)
        tallies = {kind: n for each in reports for kind, n in each.result().tallies.items()}
    if tallies:
        click.echo(summary(tallies))
