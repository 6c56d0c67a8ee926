"""Raises an alert when an account first turns `bot`, and when a campaign first appears."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from xxhash import xxh3_128_hexdigest

from clamor.processors.alerts.messages import slack_payload, webhook_payload
from clamor.processors.alerts.results import RESULTS, Alert, Announced
from clamor.processors.campaigns.results import Campaign
from clamor.processors.contract import Changes, Message, Rows, Stage
from clamor.results import Account, Result
from clamor.settings import Settings

_NAMED = 5
"""Accounts named in the message about a campaign."""
_LISTED = 50
"""Accounts listed in its webhook."""
_REMEMBERED = 500_000

_Key = tuple[str, str, str]


class _Bot(msgspec.Struct, array_like=True, gc=False):
    account_id: str
    platform: str
    username: str | None
    posts: int
    score: float | None


class _Note(msgspec.Struct, array_like=True):
    bots: list[_Bot]
    campaign_ids: list[str]


class _Finding(NamedTuple):
    rule: str
    platform: str
    subject: str
    accounts: Sequence[str]
    about: _Bot | Campaign

    def memory(self) -> list[_Key]:
        return [(account, self.platform, self.rule) for account in self.accounts]


class Alerts(Stage):
    """A finding is news if its rule has dealt with none of its accounts before.

    So a campaign that grows, merges, splits or changes its id is announced once.
    """

    name = "alerts"
    results = RESULTS

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._committed: set[_Key] = set()  # never stale, since these rows are never removed

    def note(self, changes: Changes) -> bytes | None:
        """Most findings were announced long ago. Leaving those out spares a round."""
        note = _Note([], [])
        if "bot" in self.settings.alert:
            note.bots = [
                _Bot(row.account_id, row.platform, row.username, row.posts, row.score)
                for row in changes.results
                if type(row) is Account
                and row.verdict == "bot"
                and (row.account_id, row.platform, "bot") not in self._committed
            ]
        if "campaign" in self.settings.alert:
            note.campaign_ids = [
                row.campaign_id
                for row in changes.results
                if type(row) is Campaign and not self._committed.issuperset(_finding(row).memory())
            ]
        return msgspec.msgpack.encode(note) if note.bots or note.campaign_ids else None

    def process(self, notes: Sequence[bytes], rows: Rows) -> Changes:
        findings = list(_findings([msgspec.msgpack.decode(n, type=_Note) for n in notes], rows))
        unknown = self._unknown((key for found in findings for key in found.memory()), rows)
        results: list[Result] = [Announced(*key) for key in unknown]
        messages: list[Message] = []
        for found in findings:
            keys = found.memory()
            if unknown.issuperset(keys):
                alert, details = _announce(found)
                results.append(alert)
                messages += self._messages(alert, details)
            unknown.difference_update(keys)
        return Changes(results=results, messages=messages)

    def _unknown(self, keys: Iterable[_Key], rows: Rows) -> set[_Key]:
        if len(self._committed) > _REMEMBERED:
            self._committed.clear()
        doubtful = set(keys) - self._committed
        stored = rows.find(Announced, Announced.key, doubtful)
        self._committed.update((row.account_id, row.platform, row.rule) for row in stored)
        return doubtful - self._committed

    def _messages(self, alert: Alert, details: Mapping[str, object]) -> Iterator[Message]:
        if self.settings.webhook:
            yield Message("webhook", webhook_payload(alert, details))
        if self.settings.slack_webhook:
            yield Message("slack", slack_payload(alert))


def _findings(notes: Sequence[_Note], rows: Rows) -> Iterator[_Finding]:
    for note in notes:
        for bot in note.bots:
            yield _Finding("bot", bot.platform, bot.account_id, [bot.account_id], bot)
    # Campaigns are read afresh: one that has been withdrawn since its note is no news.
    ids = {(campaign_id,) for note in notes for campaign_id in note.campaign_ids}
    campaigns = rows.find(Campaign, Campaign.key, ids)
    for found in sorted(campaigns, key=lambda row: (row.first_at, row.campaign_id)):
        yield _finding(found)


def _finding(campaign: Campaign) -> _Finding:
    return _Finding(
        "campaign", campaign.platform, campaign.campaign_id, campaign.accounts, campaign
    )


def _announce(found: _Finding) -> tuple[Alert, dict[str, object]]:
    about = found.about
    message, details = _of_bot(about) if isinstance(about, _Bot) else _of_campaign(about)
    printable = "".join(char if char.isprintable() else " " for char in message)
    alert_id = xxh3_128_hexdigest("\0".join((found.rule, found.platform, found.subject)).encode())
    now = datetime.now(UTC)
    return Alert(alert_id, found.rule, found.platform, found.subject, printable, now), details


def _of_bot(bot: _Bot) -> tuple[str, dict[str, object]]:
    name = f" ({bot.username[:100]})" if bot.username else ""
    score = "" if bot.score is None else f": score {bot.score:.2f}"
    return (
        f"Account {bot.account_id}{name} on {bot.platform} looks like a bot"
        f"{score} after {bot.posts} posts.",
        msgspec.structs.asdict(bot),
    )


def _of_campaign(campaign: Campaign) -> tuple[str, dict[str, object]]:
    others = f" and {campaign.size - _NAMED} more" if campaign.size > _NAMED else ""
    return (
        f"Campaign {campaign.campaign_id} on {campaign.platform}: {campaign.size} accounts "
        f"repeatedly act together ({', '.join(campaign.accounts[:_NAMED])}{others}).",
        {
            "campaign_id": campaign.campaign_id,
            "size": campaign.size,
            "accounts": campaign.accounts[:_LISTED],
            "first_at": campaign.first_at,
            "last_at": campaign.last_at,
        },
    )
