"""Reads labelled accounts: from a folder of posts with a labels.csv, or from analysts' labels."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from clamor.errors import ClamorError
from clamor.events import Delete, Departure, Event, Post
from clamor.processors.bots.labelled import Labelled
from clamor.storage.query import labelled_timelines
from clamor.storage.store import Store
from clamor.streams.files import Unreadable, find_files, read_file
from clamor.streams.tabular import Row, exact_id, read_table

LABELS = "labels.csv"
_ID = ("account_id", "author_id", "user_id")
_IS_BOT = {"bot": True, "human": False}
SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
SPLITS |= dict.fromkeys(("dev", "val", "valid", "validation"), "dev")
_EARLIEST = datetime.min.replace(tzinfo=UTC)

Note = Callable[[str], None]


def read_folder(folder: Path, split: str, note: Note) -> dict[str, Labelled]:
    """The accounts of one split, or of `all`, by id. Without a split column, all are in each."""
    table = next((path for path in _files(folder) if path.name.lower() == LABELS), None)
    if table is None:
        raise ClamorError(f"{folder} has no {LABELS}, with the columns account_id and label.")
    labels = read_labels(table, split)
    files = [path for path in find_files([str(folder)]) if path.name.lower() != LABELS]
    timelines = _timelines(_events(files, note), labels)
    if not timelines:
        raise ClamorError(f"No post in {folder} is by an account in {table.name}. Check the ids.")
    if missing := [account for account in labels if account not in timelines]:
        note(f"{table}: left out {len(missing):,} accounts with no posts, such as {missing[0]}.")
    return {
        account: Labelled(labels[account], _oldest_first(timelines[account]), folder.resolve().name)
        for account in sorted(timelines)
    }


def read_database(db: str) -> list[tuple[str, Labelled]]:
    """The accounts that analysts labelled, with their ids."""
    with Store.open(db, create=False) as store:
        accounts = [
            (label.account_id, Labelled(label.label == "bot", _oldest_first(posts), "analysts"))
            for label, posts in labelled_timelines(store)
        ]
    if not accounts:
        raise ClamorError("The database has no labelled accounts. `clamor label` adds them.")
    return accounts


def read_labels(path: Path, split: str) -> dict[str, bool]:
    """Whether each account of the split is a bot."""
    found: dict[str, tuple[bool, str | None]] = {}
    for row in read_table(path, _ID, "label"):
        try:
            account, label = exact_id(row.get(*_ID)), _label(row)
            if not account:
                raise ValueError("the account's id is missing.")
            if found.setdefault(account, label) != label:
                raise ValueError(f"{account} has another label or split above. Keep one.")
        except ValueError as error:
            raise ClamorError(f"{path}, line {row.line}: {error}") from None
    labels = {a: bot for a, (bot, part) in found.items() if split in ("all", part or split)}
    if not labels:
        cause = f"no accounts in the split `{split}`. Try --split all" if found else "no rows"
        raise ClamorError(f"{path} has {cause}.")
    return labels


def _label(row: Row) -> tuple[bool, str | None]:
    label, split = row.get("label"), row.get("split")
    if label.lower() not in _IS_BOT:
        raise ValueError(f"the label is {label[:40]!r}, but must be `bot` or `human`.")
    if "split" in row.cells and split.lower() not in SPLITS:
        raise ValueError(f"the split is {split[:40]!r}, but must be `train`, `dev` or `test`.")
    return _IS_BOT[label.lower()], SPLITS.get(split.lower())


def _files(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise ClamorError(
            f"Cannot read {folder}: {error.strerror}. Give a folder of posts with a {LABELS}."
        ) from None


def _events(files: list[Path], note: Note) -> Iterator[Event]:
    for path in files:
        rejected = 0
        try:
            for batch in read_file(path):
                rejected += len(batch.rejects)
                yield from batch.events
        except Unreadable as error:
            note(f"Not read: {path}: {error}")
        if rejected:
            note(f"{path}: left out {rejected:,} records that could not be read.")


def _timelines(events: Iterable[Event], labels: dict[str, bool]) -> dict[str, list[Post]]:
    """As when they are stored, a post counts once, and not at all if it was deleted."""
    posts: dict[tuple[str, str], Post | None] = {}
    departed: dict[str, datetime] = {}
    for event in events:
        if isinstance(event, Departure):
            departed[event.account_id] = max(event.at, departed.get(event.account_id, event.at))
        elif isinstance(event, Delete):
            posts[event.platform, event.post_id] = None
        elif event.account_id in labels:
            posts.setdefault((event.platform, event.post_id), event)
    timelines: dict[str, list[Post]] = {}
    for post in filter(None, posts.values()):
        if not (at := departed.get(post.account_id)) or (post.created_at or at) > at:
            timelines.setdefault(post.account_id, []).append(post)
    return timelines


def _oldest_first(posts: list[Post]) -> list[Post]:
    return sorted(posts, key=lambda post: post.created_at or _EARLIEST)
