import click

from clamor.cli.options import KAFKA, PROCESSING, with_settings
from clamor.cli.output import note
from clamor.settings import Settings


@click.command()
@with_settings(
    "host", "port", "allow_host", *PROCESSING, *KAFKA, "publish", "log_format", service=True
)
def serve(settings: Settings) -> None:
    """Serve the pages and the HTTP API. With --broker, what is posted goes to Kafka."""
    from clamor.web.server import run

    run(settings, note)
