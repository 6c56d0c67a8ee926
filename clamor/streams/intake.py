"""Sorts a batch's events against the stored posts: new, known, edited, deleted or clashing."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from clamor.events import Delete, Event, Post, text_digest
from clamor.storage.posts import PostKey, Posts, Seen, post_key

CLASH = (
    "another post already has this id. If two sources each number their own posts, remove the ids "
    "or give each source a `platform`"
)
_ROW_NUMBER_DIGITS = 8


@dataclass
class Intake:
    new: list[Post]
    known: list[PostKey] = field(default_factory=list)
    """Posts that were stored before, and are unchanged."""
    retracted: list[Post] = field(default_factory=list)
    """Stored posts that are now deleted or revised, as they were."""
    revised: list[Post] = field(default_factory=list)
    """Those revised, as they now are: the `edited`, and reposts that lost a deleted text."""
    edited: list[Post] = field(default_factory=list)
    deleted: Collection[PostKey] = ()
    """New tombstones."""
    clashing: list[Post] = field(default_factory=list)
    """Posts that have the id of a different one. Dropping them as repeats would lose them."""


def rewrites_history(events: Iterable[Event]) -> bool:
    """Whether `take_in` may write. If so it needs a transaction with no other writer beside it."""
    return any(not isinstance(event, Post) or event.edited_at for event in events)


def take_in(stored: Posts, events: Sequence[Event]) -> Intake:
    """Apply deletes and edits, and find the new posts, which the caller has yet to store.

    Whatever order a post, its edits and its delete come in, the outcome is the same.
    """
    intake = Intake(new=[])
    if deletes := {post_key(event) for event in events if isinstance(event, Delete)}:
        _delete(stored, deletes, intake)
    posts, repeats = _by_key(event for event in events if isinstance(event, Post))
    found = stored.seen(posts)
    for key, seen in found.items():
        versions = [posts.pop(key), *repeats.pop(key, ())]
        if seen.account_id is None:
            continue
        if edit := _latest_edit(seen, versions, intake):
            intake.edited.append(edit)
        else:
            intake.known.append(key)
    for key, versions in repeats.items():
        first = posts[key]
        seen = Seen(first.account_id, text_digest(first.text), first.edited_at)
        posts[key] = _latest_edit(seen, versions, intake) or first
    _revise(stored, _without_deleted_text(stored, intake.edited), intake)
    intake.new = _without_deleted_text(stored, list(posts.values()))
    return intake


def deleted_originals(stored: Posts, posts: Iterable[Post]) -> set[PostKey]:
    """The deleted posts whose text one of `posts` repeats, being a repost."""
    return stored.deleted(
        {(post.repost_of, post.platform) for post in posts if post.repost_of and post.text}
    )


def _by_key(posts: Iterable[Post]) -> tuple[dict[PostKey, Post], dict[PostKey, list[Post]]]:
    """The first post with each key, and any that follow it."""
    firsts: dict[PostKey, Post] = {}
    repeats = defaultdict(list)
    for post in posts:
        key = post.post_id, post.platform
        if firsts.setdefault(key, post) is not post:
            repeats[key].append(post)
    return firsts, repeats


def _latest_edit(seen: Seen, versions: Iterable[Post], intake: Intake) -> Post | None:
    latest, edited_at = None, seen.edited_at
    for post in versions:
        if _clashes(post, seen):
            intake.clashing.append(post)
        elif post.edited_at and (edited_at is None or post.edited_at > edited_at):
            latest, edited_at = post, post.edited_at
    return latest


def _clashes(post: Post, seen: Seen) -> bool:
    """Formats differ in how they name an author and where they cut a text, so one difference
    proves nothing, unless the id looks like a row's number."""
    numbered = len(post.post_id) <= _ROW_NUMBER_DIGITS and post.post_id.isdigit()
    if post.account_id == seen.account_id and (not numbered or post.edited_at or seen.edited_at):
        return False
    return bool(post.text and seen.digest) and text_digest(post.text) != seen.digest


def _delete(stored: Posts, keys: set[PostKey], intake: Intake) -> None:
    intake.deleted = keys - stored.deleted(keys)
    intake.retracted += stored.get(intake.deleted)
    stored.bury(intake.deleted)
    copies = [post for post in stored.reposts_of(intake.deleted) if post.text]
    _revise(stored, list(map(_blank, copies)), intake)


def _revise(stored: Posts, posts: Sequence[Post], intake: Intake) -> None:
    intake.retracted += stored.get(list(map(post_key, posts)))
    intake.revised += posts
    stored.replace(posts)


def _without_deleted_text(stored: Posts, posts: list[Post]) -> list[Post]:
    if not (gone := deleted_originals(stored, posts)):
        return posts
    return [_blank(p) if p.text and (p.repost_of, p.platform) in gone else p for p in posts]


def _blank(repost: Post) -> Post:
    return replace(repost, text=None, links=())
