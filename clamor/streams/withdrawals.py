"""Carries out the withdrawals among a batch's results."""

from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter

from clamor.processors.contract import Rows
from clamor.results import Result, Withdrawal


def settle(results: Sequence[Result], rows: Rows) -> tuple[Sequence[Result], list[Result]]:
    """The results that stand, and the stored rows to remove."""
    if Withdrawal not in set(map(type, results)):
        return results, []
    later: dict[tuple[object, ...], list[Withdrawal]] = defaultdict(list)
    standing, bounds = [], defaultdict(list)

    def withdrawn(row: Result) -> bool:
        leading = (getattr(row, name) for name in row.key[:-1])
        return any(each.covers(row) for each in later.get((type(row), *leading), ()))

    for result in reversed(results):
        if isinstance(result, Withdrawal):
            later[result.kind, *result.bounds[:-2]].append(result)
            bounds[result.kind].append(result.bounds)
        elif not withdrawn(result):
            standing.append(result)
    removed = []
    for kind, ranges in bounds.items():
        key = attrgetter(*kind.key)
        replaced = {key(result) for result in standing if type(result) is kind}
        stored = rows.find_between(kind, kind.key, ranges)
        removed += [row for row in stored if key(row) not in replaced and withdrawn(row)]
    return standing[::-1], removed
