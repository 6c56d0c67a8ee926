import re

import click
import msgspec

from clamor.cli.options import with_settings
from clamor.cli.output import PRINTERS, note
from clamor.cli.query import format_option, opened
from clamor.settings import Settings

_DASHED_WORD = re.compile(r"-(?!-|[a-zA-Z]$)")


class _Search(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """One dash may begin a word, as in -5 or -otter, but not in -n or -limit."""
        options = {option for parameter in self.get_params(ctx) for option in parameter.opts}
        words = [arg for arg in args if _DASHED_WORD.match(arg) and f"-{arg}" not in options]
        return super().parse_args(ctx, [f" {arg}" if arg in words else arg for arg in args])


@click.command(cls=_Search)
@click.argument("words", nargs=-1, required=True)
@click.option("--in", "what", multiple=True, metavar="WHAT", help="Such as posts or documents.")
@click.option("--limit", default=20, show_default=True, metavar="N", help="At most N rows.")
@format_option
@with_settings("db")
def search(
    settings: Settings, words: tuple[str, ...], what: tuple[str, ...], limit: int, form: str
) -> None:
    """Find documents, transcripts and posts that have all the words, the best first."""
    with opened(settings) as results:
        hits = results.search(" ".join(words), what, limit)
    rows = list(map(msgspec.structs.asdict, hits))
    if form == "table":  # a file's id and source are the same
        rows = [
            {"what": hit.what, "id": list(dict.fromkeys(hit.key.values())), "snippet": hit.snippet}
            for hit in hits
        ]
    PRINTERS[form](list(rows[0]) if rows else ["what", "key", "snippet", "marks", "score"], [rows])
    if not hits and form == "table":
        note("Nothing has all of these words.")
