"""Keeps the links between accounts, and the groups that they connect."""

import secrets
from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from clamor.processors.campaigns.actors import shares_of
from clamor.processors.campaigns.results import Group, Member
from clamor.processors.campaigns.rolls import look_up
from clamor.processors.campaigns.shares import Ints, distinct, firsts
from clamor.processors.campaigns.table import Tables

ONE, OTHER, ACTS, FIRST, LAST = range(5)
Links = NDArray[np.int64]
"""A row for each pair, with the columns above. `ONE` is the lower hash."""


def links_of(*groups: Group) -> Links:
    return np.frombuffer(b"".join(group.links for group in groups), "<i8").reshape(-1, 5)


def members_of(links: Links) -> Ints:
    return distinct(links[:, :ACTS].ravel())


def ids_of(group: Group) -> dict[int, str]:
    return dict(zip(members_of(links_of(group)).tolist(), group.accounts, strict=True))


class Groups:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def membership(self, accounts: Ints) -> dict[int, int]:
        members = self._tables.members.get(accounts.tolist())
        return {account: member.group_id for account, member in members.items()}

    def links_at(self, accounts: Ints) -> Links:
        """The stored links that touch these accounts."""
        groups = self._tables.groups.get(set(self.membership(accounts).values()))
        links = links_of(*groups.values())
        return links[np.isin(links[:, :ACTS], accounts).any(axis=1)]

    def relink(self, linked: Links, unlinked: Links) -> tuple[list[Group], list[Group]]:
        """Add or replace some links and drop others. Returns the groups before and after."""
        concerned = self.membership(distinct(np.append(members_of(linked), self._broken(unlinked))))
        old = list(self._tables.groups.get(set(concerned.values())).values())
        names = {a: (group.platform, name) for group in old for a, name in ids_of(group).items()}
        was_in = {account: group.group_id for group in old for account in ids_of(group)}
        newcomers = set(members_of(linked).tolist()) - names.keys()
        names |= self._names(newcomers)
        nameless = np.isin(linked[:, :ACTS], list(newcomers - names.keys())).any(axis=1)
        links = _replace(links_of(*old), linked[~nameless], unlinked)
        unclaimed = {group.group_id for group in old}
        new = [_group(part, names, was_in, unclaimed) for part in _components(links)]
        self._store(old, new, was_in)
        return old, new

    def _broken(self, unlinked: Links) -> Ints:
        """An end of each pair that lies within one group, and so may have been linked."""
        accounts = members_of(unlinked)
        membership = self.membership(accounts)
        groups = np.array([membership.get(a, -1) for a in accounts.tolist()], np.int64)
        one, other = groups[accounts.searchsorted(unlinked[:, :ACTS])].T
        return unlinked[:, ONE].compress((one == other) & (one >= 0))

    def _names(self, accounts: set[int]) -> dict[int, tuple[str, str]]:
        """From each account's latest share, whose roll is the last to be pruned."""
        shares = shares_of(self._tables.actors, accounts)
        numbers = dict(zip(shares["account"].tolist(), shares["name"].tolist(), strict=True))
        names = look_up(self._tables.rolls, numbers.values())
        return {account: names[n][:2] for account, n in numbers.items() if n in names}

    def _store(self, old: list[Group], new: list[Group], was_in: Mapping[int, int]) -> None:
        now_in = {account: group.group_id for group in new for account in ids_of(group)}
        self._tables.groups.remove(old)
        self._tables.groups.put(new)
        self._tables.members.remove(Member(a, was_in[a]) for a in was_in.keys() - now_in.keys())
        self._tables.members.put([Member(*moved) for moved in now_in.items() - was_in.items()])


def _replace(stored: Links, linked: Links, unlinked: Links) -> Links:
    """Sorted by pair."""
    links = np.concatenate([unlinked, linked, stored])
    order = np.lexsort((links[:, OTHER], links[:, ONE]))
    links = links[order]
    return links[firsts(links[:, ONE], links[:, OTHER]) & (order >= len(unlinked))]


def _components(links: Links) -> Iterator[Links]:
    """The largest first."""
    if not len(links):
        return
    from scipy.sparse import csgraph, csr_array  # slow to import, and most runs have no link

    accounts, ends = np.unique(links[:, :ACTS], return_inverse=True)
    graph = csr_array((np.ones(len(links)), tuple(ends.T)), shape=(len(accounts),) * 2)
    component = csgraph.connected_components(graph, directed=False)[1][ends[:, ONE]]
    bounds = np.cumsum(np.bincount(component))[:-1]
    parts = np.split(links[np.argsort(component, kind="stable")], bounds)
    yield from sorted(parts, key=len, reverse=True)


def _group(
    links: Links,
    names: Mapping[int, tuple[str, str]],
    was_in: Mapping[int, int],
    unclaimed: set[int],
) -> Group:
    """It takes over the id that most of its members had, which spares rewriting them."""
    members = members_of(links).tolist()
    votes = Counter(key for key in map(was_in.get, members) if key in unclaimed)
    group_id = max(votes, key=votes.__getitem__) if votes else secrets.randbits(63)
    unclaimed.discard(group_id)
    # Named for its oldest link, a campaign keeps its id as it grows.
    campaign_id = xxh3_64_hexdigest(links[links[:, FIRST].argmin(), :ACTS].astype("<i8").tobytes())
    accounts = [names[member][1] for member in members]
    return Group(
        group_id, campaign_id, names[members[0]][0], accounts, links.astype("<i8").tobytes()
    )
