"""Ids are written once, dozens to a row, and read back only for the posts in a campaign."""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from clamor.processors.campaigns.results import Roll
from clamor.processors.campaigns.shares import SECOND, Ints
from clamor.processors.campaigns.table import Table

_LENGTH = 32


class Name(NamedTuple):
    platform: str
    account_id: str
    post_id: str


def enrol(
    platform: str, accounts: Sequence[str], posts: Sequence[str], times: Ints
) -> tuple[list[Roll], Ints]:
    """The rolls, and for each post the number by which `look_up` finds it."""
    starts = range(0, len(posts), _LENGTH)
    ids, rolls = list(chain.from_iterable(zip(accounts, posts, strict=True))), []
    for start, last in zip(starts, np.maximum.reduceat(times, starts).tolist(), strict=True):
        names = "\0".join([platform, *ids[2 * start : 2 * (start + _LENGTH)]]).encode()
        rolls.append(Roll(xxh3_64_intdigest(names) // (2 * _LENGTH), last // SECOND, names))
    numbers = np.add.outer([roll.roll * _LENGTH for roll in rolls], np.arange(_LENGTH))
    return rolls, numbers.ravel()[: len(posts)]


def look_up(rolls: Table[Roll], numbers: Collection[int]) -> dict[int, Name]:
    """Leaves out those whose roll has been pruned."""
    found = rolls.get({number // _LENGTH for number in numbers})
    names = {}
    for number in numbers:
        key, place = divmod(number, _LENGTH)
        if key in found:
            ids = found[key].names.split(b"\0", 2 * place + 3)
            names[number] = Name(*(ids[at].decode() for at in (0, 2 * place + 1, 2 * place + 2)))
    return names
