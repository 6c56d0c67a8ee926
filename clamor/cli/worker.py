import signal
import sys

import click

from clamor.cli.options import KAFKA, PROCESSING, with_settings
from clamor.cli.output import summary
from clamor.events import KINDS
from clamor.settings import Settings


@click.command()
@click.option("--until-idle", is_flag=True, help="Exit once every partition is caught up.")
@click.option(
    "--only",
    type=click.Choice(KINDS),
    multiple=True,
    help="Read only this kind's topic.",
)
@with_settings(
    *PROCESSING,
    *KAFKA,
    "publish",
    "publish_packets",
    "publish_audio",
    "store_audio",
    "retention",
    "metrics",
    "log_format",
    service=True,
)
def worker(settings: Settings, until_idle: bool, only: tuple[str, ...]) -> None:
    """Process the Kafka topics."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # until Faust has taken over

    from clamor.streams.kafka.worker import run_worker

    click.echo(summary(run_worker(settings, until_idle, only)))
