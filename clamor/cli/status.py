from collections.abc import Iterator
from typing import Any

import click
import msgspec

from clamor.cli.options import KAFKA, with_settings
from clamor.settings import Settings
from clamor.streams.logs import printable


@click.command()
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
@with_settings("db", *KAFKA)
def status(settings: Settings, form: str) -> None:
    """Show what is stored, rates, rejects, gaps and, with --broker, the lag."""
    from clamor.storage.store import Store
    from clamor.streams.status import lags, stock

    with Store.open(settings.db, create=False) as store:
        report = stock(store)
        try:
            report["lag"] = lags(store, settings) if settings.broker else None
        finally:  # what the database knows matters most when Kafka is down
            if form == "json":
                click.echo(msgspec.json.encode(report))
            else:
                click.echo(printable("\n".join(f"{k:<10}{v}" for k, v in _lines(report))))


def _lines(report: dict[str, Any]) -> Iterator[tuple[str, str]]:
    rows, recent = report["rows"], report["recent"].items()
    yield "Database", report["database"]
    stored = (f"{n:,} {name}" for name, n in rows.items() if n and name not in ("rejects", "gaps"))
    yield "Stored", ", ".join(stored) or "nothing"
    if report["last_stored"]:
        yield "Last post", f"{report['last_stored']:%Y-%m-%d %H:%M:%S} UTC"
    yield "Rate", ", ".join(f"{r['events_per_second']:,} events/s over {w}" for w, r in recent)
    lately = ", ".join(f"{rate['rejects']:,} in the last {window}" for window, rate in recent)
    yield "Rejects", f"{rows['rejects']:,} ({lately})"
    if lag := report.get("lag"):
        worst = max(lag, key=lag.get)
        most = f", most in {worst} ({lag[worst]:,})" if lag[worst] else ""
        yield "Lag", f"{sum(lag.values()):,} records in {len(lag)} partitions{most}"
    waiting = (f"{count:,} for {destination}" for destination, count in report["outbox"].items())
    yield "Outbox", ", ".join(waiting) or "empty"
    yield "Gaps", f"{rows['gaps']:,}"
    for gap in report["gaps"]:
        yield "", f"{gap['source']} from {gap['start']} to {gap['end']}: {gap['reason']}"
