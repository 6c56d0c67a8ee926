"""One round: from shares to items, to the pairs of accounts they concern, to campaigns."""

from collections.abc import Sequence

import msgspec
import numpy as np

from clamor.processors.campaigns import actors
from clamor.processors.campaigns.acts import Histories
from clamor.processors.campaigns.groups import ACTS, ONE, OTHER, Groups, Links
from clamor.processors.campaigns.items import Items, Turnover, sight
from clamor.processors.campaigns.notes import Note
from clamor.processors.campaigns.report import describe
from clamor.processors.campaigns.results import Group
from clamor.processors.campaigns.shares import SECOND, count_distinct, distinct, unpack
from clamor.processors.campaigns.table import Tables
from clamor.processors.campaigns.timeline import PageCache, Timeline
from clamor.processors.contract import Changes, Rows
from clamor.settings import Settings

_decode = msgspec.msgpack.Decoder(Note).decode


class Detector:
    def __init__(self, settings: Settings) -> None:
        self._window = settings.campaign_seconds * SECOND
        self._repeats = settings.campaign_repeats
        self._crowd = settings.campaign_crowd
        self._cache = PageCache()

    def process(self, encoded: Sequence[bytes], rows: Rows) -> Changes:
        tables, notes = Tables(rows), list(map(_decode, encoded))
        tables.rolls.put([roll for note in notes for roll in note.rolls])
        log = unpack(note.shares for note in notes)
        sightings = sight(log, Timeline(tables, self._cache), self._window)
        labels = {item: label for note in notes for item, label in note.labels.items()}
        turnover = Items(tables, self._window, self._crowd).update(sightings, labels)
        if len(turnover.log):
            groups = Groups(tables)
            pairs = self._judge(turnover, groups, tables)
            linked = pairs[:, ACTS] >= self._repeats
            if len(pairs):
                self._publish(*groups.relink(pairs[linked], pairs[~linked]), tables)
        return tables.changes()

    def _judge(self, turnover: Turnover, groups: Groups, tables: Tables) -> Links:
        """Count anew the acts of every pair that the turnover may concern."""
        shares = actors.record(tables.actors, turnover.log)
        posts = count_distinct(shares["account"], shares["post"])
        busy = [account for account, count in posts.items() if count >= self._repeats]
        ones, others = actors.neighbours(turnover, busy, self._window)
        # These links may be gone, with the account no longer busy or the window narrowed.
        stored = groups.links_at(distinct(turnover.doubted["account"]))
        ones, others = actors.each_once(
            np.append(ones, stored[:, ONE]), np.append(others, stored[:, OTHER])
        )
        concerned = distinct(np.append(ones, others)).tolist()
        histories = Histories(actors.shares_of(tables.actors, concerned))
        totals, _ = histories.acts(ones, others, self._window, 0)
        return np.column_stack([ones, others, totals])

    def _publish(self, old: list[Group], new: list[Group], tables: Tables) -> None:
        stored = tables.campaigns.get([group.campaign_id for group in old])
        campaigns = describe(new, tables, self._window)
        tables.campaigns.put([row for row in campaigns if row != stored.get(row.campaign_id)])
        gone = stored.keys() - {group.campaign_id for group in new}
        tables.campaigns.remove(stored[campaign_id] for campaign_id in gone)
