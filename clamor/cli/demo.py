import shlex
import sys
from importlib.resources import files

import click

from clamor.cli.call import demonstrate
from clamor.cli.query import query
from clamor.cli.run import process
from clamor.settings import Settings
from clamor.streams import logs


@click.command()
@click.option("--db", default="demo.db", show_default=True, help="Where to store the results.")
@click.pass_context
def demo(context: click.Context, db: str) -> None:
    """Process a few synthetic posts, documents, calls and speech, and show the results."""
    click.echo(
        "These samples are synthetic, the speech too: they show the product, not its accuracy."
    )
    # Not the user's settings: invented accounts must reach neither their data nor their webhooks.
    settings = Settings(db=db, recognizer="none")  # which downloads nothing
    logs.configure(settings)
    process(settings, (str(files("clamor") / "samples"),))
    click.echo("Two calls carry a synthetic voice through 15% loss, with and without protection.")
    demonstrate(settings)
    for what in ("accounts", "campaigns", "calls", "phonemes --limit 12", "summaries"):
        arguments = [*what.split(), "--db", db]
        click.secho(f"\n$ {shlex.join([sys.argv[0], 'query', *arguments])}", bold=True)
        with query.make_context("query", arguments, parent=context) as inner:
            query.invoke(inner)
    click.echo(f"\nNow try your own posts, audio or documents: {sys.argv[0]} run FILE")
    click.echo("With `pip install '.[neural]'`, speech also gives words, each with its confidence.")
    serve = shlex.join([sys.argv[0], "serve", "--db", db])
    click.echo(f"To see these results as pages, run `{serve}` and open http://127.0.0.1:8000/")
