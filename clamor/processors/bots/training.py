"""Fits any of the methods on labelled accounts."""

from collections.abc import Callable, Sequence

from clamor.errors import ClamorError
from clamor.processors.bots import default, paper
from clamor.processors.bots.fitting.adjusted import fit_adjusted
from clamor.processors.bots.fitting.default import fit_default
from clamor.processors.bots.fitting.paper import fit_paper
from clamor.processors.bots.labelled import Labelled
from clamor.processors.modelfile import ModelFile, choose

FEWEST_ACCOUNTS, ENOUGH_ACCOUNTS = 5, 200
"""Of each class. With fewer than enough, the shipped model is adjusted unless told otherwise."""
AFRESH = "none"
_LATEST = 500
"""More than a window, so that a filtered timeline can still fill one."""


def train(
    accounts: Sequence[Labelled],
    method: str = default.METHOD,
    orders: int = 3,
    report: Callable[[str], None] = lambda step: None,
    base: str | None = None,
) -> ModelFile:
    """`base` names a default model to adjust, as `--model` would, or is `AFRESH`."""
    is_default = method == default.METHOD
    usable = _usable(accounts, default.MINIMUM if is_default else paper.MINIMUM, report)
    if not is_default:
        return fit_paper(usable, method, orders)
    texts = [a._replace(posts=[post for post in a.posts if post.text][-_LATEST:]) for a in usable]
    bots = sum(account.is_bot for account in texts)
    if base is None and min(bots, len(texts) - bots) < ENOUGH_ACCOUNTS:
        report(f"A new model needs {ENOUGH_ACCOUNTS} of each (or --base {AFRESH}).")
        base = "default"
    if base is None or base == AFRESH:
        return fit_default(texts, report)
    file = choose([base])
    if file.method != default.METHOD:
        raise ClamorError(f"Only the default method can be adjusted, and {base} is {file.method}.")
    report(f"Adjusting {file.name} to these labels")
    return fit_adjusted(texts, file)


def _usable(
    accounts: Sequence[Labelled], posts: int, report: Callable[[str], None]
) -> list[Labelled]:
    usable = [a for a in accounts if sum(bool(post.text) for post in a.posts) >= posts]
    bots, short = sum(account.is_bot for account in usable), len(accounts) - len(usable)
    found = f"{bots:,} bots and {len(usable) - bots:,} humans"
    if short:
        found += f" (leaving out {short:,} accounts with fewer than {posts} posts of text)"
    if min(bots, len(usable) - bots) < FEWEST_ACCOUNTS:
        raise ClamorError(
            f"Training needs at least {FEWEST_ACCOUNTS} bots and {FEWEST_ACCOUNTS} humans, but "
            f"found {found}. Label more accounts, or add a folder of labelled posts."
        )
    report(f"Training on {found}")
    return usable
