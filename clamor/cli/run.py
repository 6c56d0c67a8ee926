import click

from clamor.cli.options import PROCESSING, kind_option, with_settings
from clamor.cli.output import counted, note, summary
from clamor.errors import ClamorError
from clamor.settings import Settings


@click.command()
@click.argument("paths", nargs=-1, metavar="PATH...")
@kind_option
@click.option(
    "--again",
    is_flag=True,
    help="Reprocess with the current models and settings. With no PATH: all stored posts.",
)
@with_settings(*PROCESSING)
def run(settings: Settings, paths: tuple[str, ...], kind: str | None, again: bool) -> None:
    """Process files, folders or - (standard input), with no broker."""
    if not paths and not again:
        raise click.UsageError("Name the files or folders to read, or - for standard input.")
    from clamor.api.processing import process

    report = process(settings, paths, kind, again)
    for line in report.unreadable:
        note(f"Not read: {line}")
    if report.unchanged:
        note(f"Nothing new in {counted(report.unchanged, 'file')} already read.")
    if report.other_setup:
        note("The model or settings have changed since. Add --again to reprocess with them.")
    if again:
        note("Reprocessed with the current models and settings.")
    click.echo(summary(report.tallies))
    if paths and not report.read_any:
        raise ClamorError("Nothing could be read.")
