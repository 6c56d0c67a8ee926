"""The rows that the default model is fitted on: each account as collected in many ways."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from clamor.events import Post
from clamor.processors.bots.columns import abridge, to_columns
from clamor.processors.bots.default import MINIMUM
from clamor.processors.bots.distortions import distortions, further_distortions
from clamor.processors.bots.features import features
from clamor.processors.bots.fingerprint import RETWEET
from clamor.processors.bots.fitting.synthetic import generated_bot, imitator, in_unknown_language
from clamor.processors.bots.labelled import Labelled
from clamor.processors.bots.rhythm import rhythm
from clamor.processors.bots.style import style_records
from clamor.processors.bots.window import Windows, merge
from clamor.processors.bots.wording import wording
from clamor.processors.kernel import Array

GENERATED, IMITATED, TRANSLATED = "generated", "imitated", "translated"


class Views(NamedTuple):
    """An item for each view."""

    account: Array
    source: Array
    is_bot: Array
    kind: Array
    rows: Array
    rhythms: Array


def views(
    accounts: Sequence[Labelled], weights: Array, fold: Array, scale: float, synthetic: bool = True
) -> Views:
    """An account's wording is scored by the model of its fold, as if it were new."""
    random, parts = Random(0), []
    for number, account in enumerate(accounts):
        for kind, posts in _timelines(account, random) if synthetic else [(None, account.posts)]:
            columns = abridge(to_columns(posts))
            records = style_records(columns)
            records["wording"] = wording(columns, weights[fold[number]], scale)
            cuts = [c for c in _cuts(kind, posts, columns.symbols, random) if len(c[1]) >= MINIMUM]
            about = number, account.source, account.is_bot or kind in (GENERATED, IMITATED)
            parts.append((*(np.full(len(cuts), fact) for fact in about), *_measure(records, cuts)))
    return Views(*map(np.concatenate, zip(*parts, strict=True)))


def _timelines(account: Labelled, random: Random) -> Iterator[tuple[str | None, Sequence[Post]]]:
    yield None, account.posts
    texts = [post.text or "" for post in account.posts]
    if not account.is_bot and random.random() < 0.5:
        yield GENERATED, [Post(account_id="a", text=t) for t in generated_bot(texts, random)]
    if not account.is_bot and (imitation := imitator(texts, random)):
        yield IMITATED, [Post(account_id="a", text=text) for text in imitation]
    if random.random() < 0.4:
        yield TRANSLATED, [Post(account_id="a", text=t) for t in in_unknown_language(texts, random)]


def _cuts(
    kind: str | None, posts: Sequence[Post], symbols: Array, random: Random
) -> list[tuple[str, Array]]:
    if kind is None:
        return [
            *(
                distortions(posts, symbols, random) | further_distortions(posts, symbols, random)
            ).items()
        ]
    places = np.flatnonzero([bool(post.text) for post in posts])
    return [(kind, places), (kind, places[:MINIMUM]), (kind, places[symbols[places] < RETWEET])]


def _measure(records: Array, cuts: list[tuple[str, Array]]) -> tuple[Array, Array, Array]:
    kept = np.concatenate([np.zeros(0, np.int64), *(places for _, places in cuts)])
    new = Windows.of(records[kept], [len(places) for _, places in cuts])
    empty = Windows.of(np.frombuffer(b"", records.dtype), [0] * len(cuts))
    windows, chosen = merge(empty, new, prefer_text=True), np.arange(len(cuts))
    rows, marks = features(windows, chosen)
    kinds = np.array([kind for kind, _ in cuts], str)
    return kinds, rows, rhythm(windows, chosen, marks)
