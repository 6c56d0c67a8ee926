"""All that comes of one batch: worked out first, then written in one transaction."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from operator import attrgetter
from typing import Any

from clamor.errors import TooLarge
from clamor.events import Delete, Departure, Key, Post
from clamor.processors import Changes, Processor
from clamor.results import Reject, Result
from clamor.storage.database import Conflict
from clamor.storage.posts import post_key
from clamor.storage.store import Session
from clamor.streams.batch import Batch, Origin
from clamor.streams.departures import without_departed
from clamor.streams.intake import CLASH, Intake, deleted_originals, take_in
from clamor.streams.kind import Kind
from clamor.streams.outbox.dispatch import Dispatch
from clamor.streams.withdrawals import settle
from clamor.streams.work import Streak, Work, grouped

_ACCOUNT = ("platform", "account_id")
_POST = ("post_id", "platform")
_REMOVALS = {Delete, Departure}
STORED_POSTS = Origin("stored posts", "")


@dataclass
class Tally:
    stored: int = 0
    known: int = 0
    """Events that had been stored before, or whose post is deleted."""
    deleted: int = 0
    rejected: int = 0
    seconds: float = 0
    """Of the sound in the stored events."""

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(sum, zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Job:
    """What a pipeline does with every batch."""

    kind: Kind
    processors: Sequence[Processor[Any, Any]]
    dispatch: Dispatch
    setup: str
    """Names the models and options that results depend on."""
    store_posts: bool
    again_since: int | None
    """Rebuild the state of every key met, unless it was written since this stamp."""


class Commit:
    """Making one does the slow work. `write` then fails if anything that it read has changed."""

    def __init__(self, job: Job, session: Session, batch: Batch[Any], streak: Streak) -> None:
        self._job = job
        self._batch = batch
        if job.store_posts:
            events, self._implied = without_departed(session, batch.events)
            self._intake = intake = take_in(session.posts, events)
        else:
            self._implied = 0
            self._intake = intake = Intake([e for e in batch.events if type(e) not in _REMOVALS])
        again = session.posts.get(intake.known) if job.again_since else []
        self._work, rebuilt = self._process(session, again, streak)
        failed = {id(event) for event, _ in self._work.failures}
        self._new = [e for e in intake.new if id(e) not in failed] if failed else intake.new
        shown = [*self._new, *intake.revised, *again] if intake.revised or again else self._new
        results, withdrawn = settle(self._work.results, session)
        self._changes = Changes(
            posts=shown if job.kind.name == "posts" else (),
            retracted=intake.retracted,
            results=results,
            removed=withdrawn + (self._left_over(session, rebuilt) if job.store_posts else []),
        )
        self._messages = job.dispatch.messages(self._changes)

    @property
    def streak(self) -> Streak:
        return self._work.streak

    def write(self, session: Session) -> Tally:
        batch, intake = self._batch, self._intake
        if self._job.again_since:  # a file is read from its top, wherever it stood
            session.positions.forget([move.source for move in batch.moves if move.old is None])
        session.positions.advance(batch.moves, self._job.setup)
        self._work.save(session)
        if self._job.store_posts:
            if deleted_originals(session.posts, self._new):
                raise Conflict("a post was deleted while its repost was being processed")
            session.posts.add(self._new)
        session.remove_where(Reject, Reject.key, [(reject_id,) for reject_id in batch.resolved])
        session.remove_where(Reject, _POST, intake.deleted)
        session.remove(self._changes.removed)
        rejects = self._rejects(session)
        session.put([*self._changes.results, *rejects, *batch.gaps])
        session.outbox.add(self._messages)
        session.log(len(batch.events), len(rejects))
        others = intake.new, intake.edited, intake.deleted, intake.clashing
        known = len(batch.events) + self._implied - sum(map(len, others))
        stored, seconds = len(self._new) + len(intake.edited), self._job.kind.seconds(self._new)
        return Tally(stored, known, len(intake.deleted), len(rejects), seconds)

    def _process(
        self, session: Session, again: Sequence[Post], streak: Streak
    ) -> tuple[Work, set[Key]]:
        """Start the keys afresh that need it, from any stored posts. Then add the new events."""
        job, intake = self._job, self._intake
        key = job.kind.key
        groups = grouped(intake.new, key)
        rebuilt = {*map(key, intake.retracted), *map(key, intake.revised)}
        keys = rebuilt.union(groups, map(key, again))
        work = Work(session, job.processors, key, keys, streak)
        rebuilt |= work.outdated()
        if job.again_since:
            rebuilt |= keys - work.written_since(job.again_since)
        work.forget(rebuilt)
        for posts in session.posts.history(rebuilt) if job.store_posts else ():
            work.run(posts)
        work.run(intake.new, groups)
        return work, rebuilt

    def _left_over(self, session: Session, rebuilt: Collection[Key]) -> list[Result]:
        """Stored results about deleted posts or rebuilt accounts, which nothing now replaces."""
        left: list[Result] = []
        for kind in (kind for processor in self._job.processors for kind in processor.results):
            if not kind.stored:
                continue
            if set(_POST) <= set(kind.__struct_fields__):
                found = session.find(kind, _POST, list(map(post_key, self._intake.retracted)))
            elif set(_ACCOUNT) <= set(kind.key):
                found = session.find(kind, _ACCOUNT, rebuilt)
            else:
                continue
            if found:
                key = attrgetter(*kind.key)
                replaced = {key(result) for result in self._work.results if type(result) is kind}
                left += [result for result in found if key(result) not in replaced]
        return left

    def _rejects(self, session: Session) -> list[Reject]:
        """The batch's own and the processors', less those that would keep a deleted post's text."""
        batch, rejects = self._batch, list(self._batch.rejects)
        if failures := self._work.failures + [(post, CLASH) for post in self._intake.clashing]:
            numbers = batch.records or range(len(batch.events))
            records = dict(zip(map(id, batch.events), numbers, strict=True))
            for event, reason in failures:
                record = records.get(id(event))
                origin = STORED_POSTS if record is None else batch.locate(record)
                post = (event.platform, event.post_id) if isinstance(event, Post) else ()
                payload = b""
                with suppress(TooLarge):  # it came from a file, which the reject points to
                    payload = self._job.kind.encode(event)
                rejects.append(origin.reject(reason, payload, *post))
        for reject in rejects:
            reject.kind = self._job.kind.name
        deleted = session.posts.deleted({post_key(r) for r in rejects if r.post_id and r.platform})
        return [reject for reject in rejects if post_key(reject) not in deleted]
