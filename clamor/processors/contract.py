"""What the pipeline asks of a processor, and of a second stage."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Generic, Protocol

from msgspec import Struct
from typing_extensions import TypeVar

from clamor.events import Key, Post
from clamor.results import Result
from clamor.settings import Settings

S = TypeVar("S")
E = TypeVar("E", default=Post)
R = TypeVar("R", bound=Result)


class Processor(ABC, Generic[S, E]):
    """Turns a batch of events, and the state of their keys, into results.

    Results must depend on a key's events alone, never on where a batch ended. `process` may be
    called again for the same events, so it must have no effect beyond its states and results.
    """

    name: ClassVar[str]
    kind: ClassVar[str] = "posts"
    """The events it takes. Posts come keyed by account, and each once."""
    results: ClassVar[tuple[type[Result], ...]]
    state_type: ClassVar[Any] = None
    """The type of a key's state, which msgspec must be able to encode. None: no state."""
    version: str = ""
    """Names the model and options. State of another version is dropped, and for posts rebuilt."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def process(self, batch: Mapping[Key, Sequence[E]], states: dict[Key, S]) -> Iterable[Result]:
        """Take each key's new events, in order of arrival, and update `states` in place.

        A key seen for the first time is missing from `states`.
        """


class Message(Struct):
    """Something to deliver at least once, through the outbox."""

    destination: str
    payload: bytes


class Changes(Struct, kw_only=True):
    """What one transaction writes. Removals are applied before additions."""

    posts: Sequence[Post] = ()
    """Posts stored. A stage may be shown one twice, as when the user reprocesses a file."""
    retracted: Sequence[Post] = ()
    """Stored posts that were deleted or edited, as they were. An edit is also in `posts`."""
    results: Sequence[Result] = ()
    removed: Sequence[Result] = ()
    messages: Sequence[Message] = ()


class Rows(Protocol):
    """Reads committed results. `fields` should lead the result's key or one of its indexes."""

    def find(
        self, kind: type[R], fields: Sequence[str], values: Collection[tuple[Any, ...]]
    ) -> list[R]:
        """The rows whose `fields` equal one of the tuples in `values`, in no set order."""

    def find_between(
        self, kind: type[R], fields: Sequence[str], ranges: Collection[tuple[Any, ...]]
    ) -> list[R]:
        """Like `find`, but a tuple ends in an inclusive low and high value for the last field."""


class Stage(ABC):
    """Work across accounts, done after their posts are committed, by one process at a time.

    A note is stored with the transaction that it describes. It is removed by the transaction
    that stores what `process` made of it, so each note takes effect exactly once.
    """

    name: ClassVar[str]
    kind: ClassVar[str] = "posts"
    """The events whose transactions it is shown."""
    results: ClassVar[tuple[type[Result], ...]]
    version: str = ""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def note(self, changes: Changes) -> bytes | None:
        """What to remember of a transaction, another stage's included. Never a post's text.

        Another thread may be in `process` meanwhile.
        """

    @abstractmethod
    def process(self, notes: Sequence[bytes], rows: Rows) -> Changes:
        """Turn notes, oldest first, into results, removals and messages."""
