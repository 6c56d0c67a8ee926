"""Finds rows by their words, and ranks them."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

import sqlalchemy as sa
from msgspec import Struct

from clamor.errors import BadRequest
from clamor.storage.bulk import Bulk
from clamor.storage.clock import Clock
from clamor.storage.search import index
from clamor.storage.search.terms import phrases, terms, terms_of_each
from clamor.storage.search.triggers import BLOCK
from clamor.storage.store import Store
from clamor.storage.views import View

MAX_HITS = 1000
SMALL, RANKED = 20_000, 100
"""A small view has all its matches ranked. A larger has the newest, to bound the time."""

_RANKED_BYTES = 300 << 20
"""Of terms, for all the words of a search together. Going through them takes about a second."""
_FIRST_BLOCKS, _MOST_BLOCKS = 2, 60
_STRETCH, _MARGIN = 4000, 500
_BEFORE, _SHOWN = 10, 40
_RUN = re.compile(r"\S{1,200}")
_K1, _B = 1.2, 0.75


class Hit(Struct):
    """A row that has the words."""

    what: str
    key: dict[str, Any]
    snippet: str
    marks: list[tuple[int, int]]
    """Where in the snippet the words start and end."""
    score: float


class _Match(NamedTuple):
    score: float
    age: int
    """How many of its view's matches are newer."""
    view: View
    key: index.Key
    rarest: str
    """The phrase that it uses least."""


def find(
    store: Store, views: Sequence[View], words: str, limit: int, seconds: float | None = None
) -> list[Hit]:
    """The best matches in views whose indexes have been prepared."""
    if not 1 <= limit <= MAX_HITS:
        raise BadRequest(f"A search gives from 1 to {MAX_HITS:,} rows.")
    if not (wanted := phrases(words)):
        return []
    with store.database.reading() as connection, Clock(connection, seconds).running():
        found = [m for view in views for m in _matches(connection, view, wanted, limit)]
        best = sorted(_merged(found), key=lambda match: (-match.score, match.age))[:limit]
        hits = dict(_hits(Bulk.on(connection), best, wanted))
    return [hits[match] for match in best if match in hits]  # one may have been deleted just now


def _matches(connection: sa.Connection, view: View, wanted: list[str], limit: int) -> list[_Match]:
    """Scored by BM25 without its weights for rare words, since every match has every word."""
    size, last = len(index.of(view).key), index.of(view).last(connection)
    rows = _newest(connection, view, wanted, last, most := max(limit, RANKED))
    if len(rows) == most and last <= SMALL:
        affordable = _RANKED_BYTES * most // (len(wanted) * sum(row[size] for row in rows))
        rows = _newest(connection, view, wanted, last, max(most, affordable))
    usual = sum(row[size] for row in rows) / max(len(rows), 1)
    matches = []
    for age, row in enumerate(rows):
        length, *without = row[size:]
        uses = [(length - rest) / len(p) for rest, p in zip(without, wanted, strict=True)]
        damping = _K1 * (1 - _B + _B * length / usual)
        score = sum(n * (_K1 + 1) / (n + damping) for n in uses)
        matches.append(_Match(score, age, view, row[:size], wanted[uses.index(min(uses))]))
    return matches


def _newest(
    connection: sa.Connection, view: View, wanted: list[str], last: int, most: int
) -> Sequence[Any]:
    """PostgreSQL reads every match before it can sort, so it is asked for recent ones first."""
    sqlite = connection.dialect.name == "sqlite"
    given = {f"phrase_{n}": phrase for n, phrase in enumerate(wanted)}
    parameters = index.words(wanted, sqlite) | given | {"most": most}
    blocks, count = range(last // BLOCK, -1, -1), _FIRST_BLOCKS
    while not sqlite and last > SMALL and count < min(len(blocks), _MOST_BLOCKS):
        recent = parameters | {"blocks": " ".join(map(str, blocks[:count]))}
        rows = connection.execute(_measured(view, len(wanted), sqlite, recent=True), recent).all()
        if len(rows) == most:
            return rows
        count = 2 * count * most // len(rows) if rows else 3 * count
    return connection.execute(_measured(view, len(wanted), sqlite, recent=False), parameters).all()


@cache
def _measured(view: View, count: int, sqlite: bool, recent: bool) -> sa.Select[Any]:
    """The newest matches' keys, with the length of their terms: in all, and without each phrase.

    The database does the counting, since the terms of a long document take megabytes.
    """
    newest = index.of(view).newest(sqlite, recent).subquery()
    length, whole = sa.func.length if sqlite else sa.func.octet_length, newest.c.search_terms
    without = (sa.func.replace(whole, sa.bindparam(f"phrase_{n}"), "") for n in range(count))
    key = (newest.c[name] for name in index.of(view).key)
    return sa.select(*key, *map(length, (whole, *without))).order_by(newest.c.search_id.desc())


def _merged(matches: Iterable[_Match]) -> Iterable[_Match]:
    """Rows with one key, as a document's summary and its text are, count together as the first."""
    things: dict[tuple[object, ...], _Match] = {}
    for match in matches:
        first = things.setdefault(thing := (*index.of(match.view).key, *match.key), match)
        if first is not match:
            things[thing] = first._replace(score=first.score + match.score)
    return things.values()


def _hits(bulk: Bulk, best: list[_Match], wanted: list[str]) -> Iterator[tuple[_Match, Hit]]:
    for view in {match.view for match in best}:
        indexed, matches = index.of(view), {m.key: m for m in best if m.view is view}
        for keys in indexed.lots(list(matches)):
            for key, row, text in indexed.texts(bulk, keys):
                match, name = matches[key], {field: row[field] for field in view.key}
                snippet = _snippet(_stretch(text, match.rarest), match.rarest, wanted)
                yield match, Hit(view.name, name, *snippet, round(match.score, 3))


def _stretch(text: str, phrase: str) -> str:
    """Of a long text, the first part that has the phrase, with room on both sides."""
    for start in range(0, len(text) - _STRETCH, _STRETCH):
        if phrase in terms(text[start : start + _STRETCH + _MARGIN]):
            return text[max(0, start - _MARGIN) : start + _STRETCH + 2 * _MARGIN]
    return text[-_STRETCH - _MARGIN :]


def _snippet(text: str, phrase: str, wanted: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    runs = _RUN.findall(text)
    each = list(terms_of_each(runs))
    whole = " ".join(filter(None, each))
    before = whole.count(" ", 0, max(0, whole.find(phrase)))
    at = bisect(list(accumulate(map(len, map(str.split, each)))), before)
    first = max(0, min(at - _BEFORE, len(runs) - _SHOWN))
    snippet, marks, marked = "… " * bool(first), [], set(" ".join(wanted).split())
    for n in range(first, min(first + _SHOWN, len(runs))):
        if not marked.isdisjoint(each[n].split()):
            marks.append((len(snippet), len(snippet) + len(runs[n])))
        snippet += runs[n] + " "
    return (snippet + "…" * (first + _SHOWN < len(runs))).rstrip(), marks
