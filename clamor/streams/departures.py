"""Removes the posts of deleted accounts, in whatever order the two arrive."""

from collections.abc import Sequence
from datetime import datetime
from itertools import chain
from operator import attrgetter

from clamor.events import Delete, Departure, Event, Post
from clamor.results import Reject
from clamor.storage.store import Session

_PLATFORM = "bluesky"
"""No other tells of departures, so no other's posts pay for looking them up."""


def without_departed(session: Session, events: Sequence[Event]) -> tuple[Sequence[Event], int]:
    """The events less the posts that a departure covers, and with a delete of each such post that
    is stored. Also how many deletes were added. It writes if there is a departure.
    """
    if _PLATFORM not in set(map(attrgetter("platform"), events)):
        return events, 0
    accounts = {event.account_id for event in events if not isinstance(event, Delete)}
    departed = session.posts.departed(_PLATFORM, accounts)
    latest: dict[str, datetime] = {}
    for event in events:
        if isinstance(event, Departure):
            at = max(event.at, departed.get(event.account_id, event.at))
            latest[event.account_id] = departed[event.account_id] = at
    session.posts.depart(_PLATFORM, latest)

    def covered(post: Post) -> bool:
        at = departed.get(post.account_id) if post.platform == _PLATFORM else None
        return at is not None and (post.created_at or at) <= at

    stored = chain.from_iterable(session.posts.history([(_PLATFORM, name) for name in latest]))
    # A post's id is a path under its account's, and "0" is the character after "/".
    paths = [(f"at://{name}/", f"at://{name}0") for name in latest]
    rejected = session.find_between(Reject, ["post_id"], paths)
    doomed = {post.post_id for post in stored if covered(post)} | {r.post_id for r in rejected}
    deletes = [Delete(platform=_PLATFORM, post_id=post_id) for post_id in doomed if post_id]
    kept = [e for e in events if type(e) is Delete or (isinstance(e, Post) and not covered(e))]
    return [*kept, *deletes], len(deletes)
