"""Reads documents with people's summaries, for training and evaluation."""

from pathlib import Path

from clamor.errors import ClamorError
from clamor.processors.summaries.examples import Example
from clamor.streams.documents.records import COLUMNS
from clamor.streams.examples.records import Record, files_of, read_records

_TEXT = COLUMNS["text"]
_SUMMARIES = ("summaries", "summary", "highlights", "abstract")


def read_examples(path: Path, split: str) -> list[Example]:
    """From a file, or from a folder's files of that split. Rows with no text are left out."""
    examples = [
        _example(record)
        for file in files_of(path, split)
        for record in read_records(file, split, (_TEXT, _SUMMARIES))
        if record.text(_TEXT, required=not record.has(_TEXT))
    ]
    if not examples:
        raise ClamorError(f"{path} has no CSV or JSON Lines with documents of the split `{split}`.")
    return examples


def _example(record: Record) -> Example:
    given = record.value(_SUMMARIES)
    is_list = isinstance(given, list) or str(given).startswith('["')
    summaries = record.typed(_SUMMARIES, list[str]) if is_list else [record.text(_SUMMARIES)]
    if not summaries:
        raise record.fault("`summaries` is empty.")
    title = record.text(COLUMNS["title"], required=False)
    return Example(text=record.text(_TEXT), summaries=summaries, title=title or None)
