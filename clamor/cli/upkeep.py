import click

from clamor.cli.options import KAFKA, PROCESSING, with_settings
from clamor.cli.output import summary
from clamor.errors import ClamorError
from clamor.settings import Settings


@click.command()
@click.option("--older-than", metavar="AGE", help="Such as 12h or 30d.  [default: the retention]")
@click.option("--dry-run", is_flag=True, help="Count the rows, and remove nothing.")
@with_settings("db")
def prune(settings: Settings, older_than: str | None, dry_run: bool) -> None:
    """Remove what was stored long ago."""
    from clamor.processors.registry import result_types
    from clamor.storage import upkeep
    from clamor.storage.ages import parse_age
    from clamor.storage.store import Store

    if not (age := older_than or settings.retention):
        raise ClamorError("Say what is old, such as --older-than 30d. Nothing was removed.")
    with Store.open(settings.db, create=False) as store:
        rows = upkeep.prune(store, result_types(), parse_age(age), dry_run)
    counts = ", ".join(f"{count:,} from {table}" for table, count in rows.items() if count)
    click.echo(f"{'Would remove' if dry_run else 'Removed'} {counts or 'nothing'}.")


@click.group()
def rejects() -> None:
    """Deal with records that could not be read or processed."""


@rejects.command()
@click.option("--source", help="Only those from this source, as `query rejects` names it.")
@with_settings(*PROCESSING, *KAFKA, "publish")
def retry(settings: Settings, source: str | None) -> None:
    """Process the rejects again. With --broker, their results are published too."""
    from clamor.storage.store import Store
    from clamor.streams.rejects import retry_rejects

    with Store.open(settings.db, create=False) as store:
        tally = retry_rejects(store, settings, source)
    click.echo(summary(tally))
