"""Keeps each account's joint shares, and finds the pairs whose link may have changed.

No row is kept for a pair that is not linked: two hundred accounts make twenty thousand of those.
"""

from collections.abc import Collection

import numpy as np

from clamor.processors.campaigns.items import Turnover
from clamor.processors.campaigns.results import Actor
from clamor.processors.campaigns.shares import (
    BY_ACCOUNT,
    SECOND,
    Ints,
    Shares,
    Sieve,
    distinct,
    join,
    pack_by,
    settle,
    unpack,
)
from clamor.processors.campaigns.table import Table


def shares_of(actors: Table[Actor], accounts: Collection[int]) -> Shares:
    """In the order BY_ACCOUNT."""
    return unpack(actor.shares for actor in actors.get(sorted(accounts)).values())


def record(actors: Table[Actor], log: Shares) -> Shares:
    """Apply a log. Returns all the shares that its accounts now have."""
    accounts = distinct(log["account"]).tolist()
    stored = actors.get(accounts)
    shares = settle(join(shares_of(actors, accounts), log), BY_ACCOUNT)
    packed = pack_by(shares["account"], shares)
    actors.put([Actor(account, last, blob) for account, (last, blob) in packed.items()])
    actors.remove(stored[account] for account in stored.keys() - packed.keys())
    return shares


def neighbours(turnover: Turnover, accounts: Collection[int], window: int) -> tuple[Ints, Ints]:
    """Pairs of one of `accounts` and another that shared a changed item at about the same time.

    Time is cut into slots, so that an account that shares an item over and over counts once.
    """
    if not accounts:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    from scipy.sparse import csr_array  # slow to import, and a small run seldom gets here

    changed = Sieve(accounts).pick(turnover.log, "account")
    context = Sieve(changed["item"]).pick(turnover.context)
    everyone = distinct(np.concatenate([changed["account"], context["account"]]))
    items = distinct(changed["item"])

    def slots(shares: Shares) -> Ints:
        slot: Ints = shares["time"] // max(window, SECOND)
        return (items.searchsorted(shares["item"]) << 40) + slot

    reach = np.add.outer(slots(changed), [-1, 0, 1]).ravel()
    found, columns = np.unique(np.concatenate([reach, slots(context)]), return_inverse=True)

    def matrix(owners: Ints, slots: Ints) -> csr_array:
        cells = (everyone.searchsorted(owners), slots)
        return csr_array((np.ones(len(slots), bool), cells), shape=(len(everyone), len(found)))

    looking = matrix(changed["account"].repeat(3), columns[: len(reach)])
    ones, others = (looking @ matrix(context["account"], columns[len(reach) :]).T).nonzero()
    return everyone[ones], everyone[others]


def each_once(ones: Ints, others: Ints) -> tuple[Ints, Ints]:
    """The different pairs of different accounts, each with the lower hash first."""
    accounts, numbers = np.unique(np.concatenate([ones, others]), return_inverse=True)
    ends = numbers.reshape(2, -1)
    low, high = np.divmod(distinct(ends.min(0) << 32 | ends.max(0)), 1 << 32)
    return accounts[low[low != high]], accounts[high[low != high]]
