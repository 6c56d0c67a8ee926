from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import click

from clamor.cli.options import KAFKA, kind_option, with_settings
from clamor.cli.output import amount, counted, note
from clamor.errors import ClamorError, TooLarge
from clamor.settings import Settings


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@kind_option
@click.option(
    "--rate",
    type=click.FloatRange(0.001, 1e9),
    metavar="N",
    help="Send N events a second, as if live.",
)
@with_settings(*KAFKA)
def send(settings: Settings, paths: tuple[str, ...], kind: str | None, rate: float | None) -> None:
    """Put files, folders or - (standard input) on Kafka."""
    from clamor.events import Delete, Departure
    from clamor.streams.commit import Tally
    from clamor.streams.files import find_files
    from clamor.streams.inputs import Progress, for_each_file
    from clamor.streams.kafka.sender import Sender
    from clamor.streams.kind import Kind

    senders: dict[Kind, Sender] = {}
    sent: dict[Kind, Tally] = defaultdict(Tally)
    too_large: list[TooLarge] = []

    def read(kind: Kind, path: Path, progress: Progress) -> None:
        for batch in kind.read_file(path, progress=progress):
            if kind not in senders:
                senders[kind] = stack.enter_context(Sender(settings, rate, kind.name))
            for error in (refused := senders[kind].send(batch)):
                note(f"Not sent: {error}")
            too_large.extend(refused)
            deletes = sum(isinstance(event, Delete | Departure) for event in batch.events)
            sent[kind] += Tally(
                stored=len(batch.events) - deletes - len(refused),
                deleted=deletes,
                rejected=len(batch.rejects),
                seconds=kind.seconds(batch.events),
            )

    with ExitStack() as stack:
        for line in for_each_file(find_files(paths), kind, read):
            note(f"Not read: {line}")
    for what, tally in sent.items():
        deletes = f" and {counted(tally.deleted, 'delete')}" if tally.deleted else ""
        hint = " A worker stores them: see `clamor query rejects`." if tally.rejected else ""
        click.echo(
            f"Sent {amount(what.name, tally)}{deletes} to {senders[what].topic.name}, "
            f"{tally.rejected:,} rejected.{hint}"
        )
    if too_large:
        raise ClamorError(f"Not all was sent: {len(too_large):,} too large for Kafka.")
    if not any(tally.stored or tally.deleted for tally in sent.values()):
        raise ClamorError("Nothing could be read.")
