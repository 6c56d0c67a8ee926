"""`clamor follow`."""

import signal
from threading import Event

import click

from clamor.cli.options import KAFKA, PROCESSING, with_settings
from clamor.settings import Settings

_POLL_SECONDS = 300


@click.command()
@click.argument("service", type=click.Choice(["bluesky", "mastodon", "x", "rss"]))
@click.option(
    "--url",
    multiple=True,
    help="The server, or its stream's whole address. Mastodon needs one, and rss one or more.",
)
@click.option("--keyword", multiple=True, help="Keep posts with this word or phrase. Repeatable.")
@click.option("--lang", multiple=True, help="Keep posts in this language, such as en. Repeatable.")
@click.option(
    "--silence",
    type=click.FloatRange(0.1, 3600),
    metavar="SECONDS",
    help="Connect again after this long without a keep-alive.  [default: 45; for X, 22]",
)
@click.option(
    "--every",
    type=click.FloatRange(0.1, 86400),
    metavar="SECONDS",
    help=f"For rss: the pause between polls.  [default: {_POLL_SECONDS}]",
)
@click.option("--once", is_flag=True, help="For rss: read each feed once, and exit.")
@click.option("--no-pages", is_flag=True, help="For rss: never fetch the page behind a teaser.")
@with_settings(*PROCESSING, *KAFKA, "log_format")
def follow(
    settings: Settings,
    service: str,
    url: tuple[str, ...],
    keyword: tuple[str, ...],
    lang: tuple[str, ...],
    silence: float | None,
    every: float | None,
    once: bool,
    no_pages: bool,
) -> None:
    """Read a live feed into the database, or with --broker into Kafka.

    It runs until Ctrl-C. Tokens come from CLAMOR_X_TOKEN and CLAMOR_MASTODON_TOKEN, or from
    clamor.toml. Bluesky needs none. `rss` reads RSS and Atom feeds as documents.
    """
    if service == "rss" and (keyword or lang or silence):
        raise click.UsageError("--keyword, --lang and --silence are for posts, not for rss.")
    if service != "rss" and (every or once or no_pages or url[1:]):
        raise click.UsageError("--every, --once, --no-pages and a second --url are for rss.")
    stop = _stop_on_signal()

    from clamor.streams.feeds import following
    from clamor.streams.feeds.filters import PostFilter

    if service == "rss":
        from clamor.streams.documents.rss.following import follow as poll

        poll(settings, url, None if once else every or _POLL_SECONDS, not no_pages, stop)
    else:
        address = url[0] if url else None
        following.follow(settings, service, address, PostFilter(keyword, lang), stop, silence)


def _stop_on_signal() -> Event:
    """A second signal of the same kind ends the process at once."""
    stop = Event()

    def handle(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)
    return stop
