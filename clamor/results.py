"""What flows out. A result is declared once: its table, filters and output follow from it."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, ClassVar

from msgspec import Struct


class Result(Struct, gc=False):
    """A row. Storing one replaces the row that has the same `key` fields.

    Fields of type str, int, float, bool, bytes and datetime become such columns, nullable if
    they allow None. Any other type is stored as JSON.
    """

    table: ClassVar[str]
    key: ClassVar[tuple[str, ...]]
    indexes: ClassVar[tuple[tuple[str, ...], ...]] = ()
    """Each lists fields, spelt as in `sort`."""
    sort: ClassVar[tuple[str, ...]] = ()
    """The order of a query that asks for none. A leading `-` means descending."""
    brief: ClassVar[tuple[str, ...]] = ()
    """The fields to show in a table, if not all."""
    searched: ClassVar[tuple[str, ...]] = ()
    """The text fields that `clamor search` looks in."""
    bulky: ClassVar[bool] = False
    """True if a row can take megabytes. Such rows are read a few at a time, and not published."""
    public: ClassVar[bool] = True
    """False for working data, which is not queried, published or stamped with `stored_at`."""
    stored: ClassVar[bool] = True
    """False for a result that has no table, and only goes to its result topic."""
    topic_config: ClassVar[Mapping[str, str]] = {}
    """Kafka's settings for its result topic, if we create that."""
    expires_by: ClassVar[str | None] = None
    """For working data: the time (a datetime, or seconds since 1970) by which it is pruned."""
    migrations: ClassVar[tuple[str, ...]] = ()
    """For a plug-in: one SQL statement for each change to its table since its first release."""


class Withdrawal(Result):
    """Removes rows of `kind`: those stored, and those that the processor gave before this."""

    table = "withdrawals"
    key = ("kind", "bounds")
    public = False
    stored = False

    kind: type[Result]
    bounds: tuple[Any, ...]
    """Values of its key's fields, with an inclusive low and high value for the last."""
    unless: tuple[str, Any] | None = None
    """A field and a value. Rows that have it stay."""

    def covers(self, row: Result) -> bool:
        """For a row of `kind`, whose key starts as `bounds` does."""
        spared = self.unless and getattr(row, self.unless[0]) == self.unless[1]
        return not spared and self.bounds[-2] <= getattr(row, row.key[-1]) <= self.bounds[-1]


class Account(Result):
    """The bot verdict on an account, from its latest posts."""

    table = "accounts"
    key = ("account_id", "platform")
    indexes = (("-score", "account_id", "platform", "verdict"),)
    sort = ("-score",)
    brief = ("account_id", "username", "posts", "score", "verdict", "label", "reasons")

    account_id: str
    platform: str
    username: str | None
    posts: int
    score: float | None
    verdict: str
    reasons: list[str]
    examples: list[int]
    """The `text_digest` of some of its posts. Queries show the texts, while they are stored."""
    fingerprint: str
    model: str


class AccountLabel(Result):
    """An analyst's own label, which no processing changes."""

    table = "account_labels"
    key = ("account_id", "platform")

    account_id: str
    platform: str
    label: str
    note: str | None = None


class Reject(Result):
    """A record that could not be read or processed, kept whole."""

    table = "rejects"
    key = ("reject_id",)
    indexes = (("post_id",),)
    sort = ("source", "position")
    brief = ("source", "position", "reason")
    bulky = True

    reject_id: str
    source: str
    position: str
    reason: str
    payload: bytes
    kind: str = "posts"
    platform: str | None = None
    post_id: str | None = None
    """Set if the record names a post, so that deleting the post removes this copy too."""


class Gap(Result):
    """Input that is gone for good: expired records, a recreated topic, a feed's downtime."""

    table = "gaps"
    key = ("source", "start", "end")
    sort = ("noticed_at",)

    source: str
    start: str
    end: str
    reason: str
    noticed_at: datetime
