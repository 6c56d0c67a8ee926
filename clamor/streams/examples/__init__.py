"""Reads what the analysers are trained and evaluated on."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from clamor.errors import ClamorError
from clamor.events import SAMPLE_RATE
from clamor.processors.analysers.examples import (
    Case,
    Component,
    Essay,
    Labelled,
    Recording,
    Tagged,
    titled,
)
from clamor.processors.analysers.results import UNKNOWN
from clamor.streams.documents.forms import RECORD_SUFFIXES
from clamor.streams.documents.records import COLUMNS
from clamor.streams.examples.brat import read_brat, role
from clamor.streams.examples.records import (
    AUDIO,
    SPEAKER,
    MissingColumn,
    Names,
    Record,
    files_of,
    read_records,
)
from clamor.streams.files import Unreadable

log = logging.getLogger(__name__)

_TEXT = (*COLUMNS["text"], "utterance", "query", "sentence")
_LABEL = ("label", "intent", "topic", "category", "class")
_AUTHOR = ("author", "label")
_LANGUAGE = ("language", "label", "lang", "dialect")
_DIACRITIZED = ("diacritized", "diacritised", "text")
_ROLE = ("role", "label")
_OUT_OF_SCOPE = (UNKNOWN, "oos", "out_of_scope", "out of scope")
_TRUTH = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "0"), False
)
_WHOLE = re.compile(r"^(-?\d+)\.0$")
"""pandas writes the label 1 as 1.0 in a column that once had a gap."""
_LONGEST_LABEL = 200
_LONGEST_CLIP = 2 * SAMPLE_RATE * 300


class _Unit(Struct):
    text: str
    role: str


def read_examples(
    task: str, paths: Sequence[Path], split: str, columns: Mapping[str, str] = {}
) -> list[Any]:
    """`split` picks among a folder's files, and among rows that have a `split` column."""
    header, convert = _SHAPES[task]
    suffixes = (*RECORD_SUFFIXES, ".ann") if task == "arguments" else RECORD_SUFFIXES
    examples: list[Any] = []
    for path in paths:
        before = len(examples)
        for file in files_of(path, split, suffixes):
            if file.suffix.lower() == ".ann" and task == "arguments":
                examples.append(read_brat(file))
                continue
            try:
                examples += convert(read_records(file, split, header, columns))
            except MissingColumn as error:
                raise ClamorError(
                    f"{error} Give your own names with --column FIELD=NAME."
                ) from None
        if len(examples) == before:
            raise ClamorError(
                f"{path} has no CSV or JSON Lines with examples of the split `{split}`."
            )
    return _in_one_spelling(examples)


def _label(record: Record, names: Names) -> str:
    label = " ".join(unicodedata.normalize("NFKC", record.text(names)).split())
    label = _WHOLE.sub(r"\1", label)
    if len(label) > _LONGEST_LABEL:
        raise record.fault(f"`{names[0]}` has over {_LONGEST_LABEL} characters. Is it the text?")
    return UNKNOWN if label.lower() in _OUT_OF_SCOPE else label


def _in_one_spelling(examples: list[Any]) -> list[Any]:
    """`Sport` and `sport` are one label, spelled as it most often is."""
    labels = Counter(e.label for e in examples if isinstance(e, Labelled | Recording))
    spelling = {label.casefold(): label for label in sorted(labels, key=lambda n: (labels[n], n))}
    return [
        e._replace(label=spelling[e.label.casefold()]) if isinstance(e, Labelled | Recording) else e
        for e in examples
    ]


def _filled(records: Sequence[Record], *columns: Names) -> Sequence[Record]:
    """A sheet is often labelled only in part. If no row is whole, reading one will say why."""
    whole = [all(record.text(names, required=False) for names in columns) for record in records]
    if all(whole) or not any(whole):
        return records
    first, names = records[whole.index(False)], " or ".join(f"`{c[0]}`" for c in columns)
    message = "%s: left out %d of %d rows, which have no %s. The first is on line %d."
    log.warning(message, first.path, whole.count(False), len(whole), names, first.line)
    return list(compress(records, whole))


def _labelled(records: Sequence[Record]) -> Iterator[Labelled]:
    for record in _filled(records, _TEXT, _LABEL):
        text = titled(record.text(COLUMNS["title"], required=False), record.text(_TEXT))
        yield Labelled(text, _label(record, _LABEL))


def _authored(records: Sequence[Record]) -> Iterator[Labelled | Case]:
    for record in records:
        if not record.has(("known",)):
            yield Labelled(record.text(_TEXT), _label(record, _AUTHOR))
            continue
        listed = str(record.cells["known"]).lstrip().startswith(('["', "['"))
        known = record.typed(("known",), list[str]) if listed else [record.text(("known",))]
        if (same := _TRUTH.get(record.text(("sameauthor",)).lower())) is None:
            raise record.fault("`same_author` must be true or false.")
        name = record.text(("id",), required=False) or f"{record.path.name}:{record.line}"
        yield Case(name, known, record.text(("unknown", "questioned")), same)


def _argued(records: Sequence[Record]) -> Iterator[Essay | Tagged]:
    """A record is a text with its units, a tagged sentence, or one unit of the text `id`."""
    texts: dict[str, list[_Unit]] = {}
    for record in records:
        if record.has(("units",)):
            yield _essay(record.typed(("units",), list[_Unit]))
        elif record.has(("tokens",)):
            tagged = Tagged(*(record.typed((name,), list[str]) for name in Tagged._fields))
            if len(set(map(len, tagged))) > 1 or not tagged.tokens:
                raise record.fault("`tokens`, `pos` and `chunks` must be equally long, not empty.")
            yield tagged
        elif record.has(_ROLE):
            unit = _Unit(record.text(_TEXT), record.text(_ROLE, required=False))
            texts.setdefault(record.text(COLUMNS["id"]), []).append(unit)
        else:
            record.text(("units",))
    yield from map(_essay, texts.values())


def _essay(units: Sequence[_Unit]) -> Essay:
    """A unit with no role is text between components."""
    components, at = [], 0
    for unit in units:
        if (name := role(unit.role)) not in ("", "none"):
            components.append(Component(at, at + len(unit.text), name))
        at += len(unit.text) + 1
    return Essay(" ".join(unit.text for unit in units), components)


def _diacritized(records: Sequence[Record]) -> Iterator[str]:
    return (record.text(_DIACRITIZED) for record in records)


def _clips(records: Sequence[Record]) -> Iterator[Recording]:
    speakers = [record.text(SPEAKER, False) for record in records]
    if nameless := speakers.count(""):
        log.warning("%d clips name no `speaker`, so each is taken to have its own.", nameless)
    for record, speaker in zip(records, speakers, strict=True):
        label, path = _label(record, _LANGUAGE), record.file(AUDIO)
        try:
            yield Recording(_sound(path), label, speaker or None, str(path))
        except (Unreadable, ValueError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise record.fault(f"cannot read {path}: {cause}") from None


def _sound(path: Path) -> bytes:
    from clamor.streams.audio.sound import open_sound

    pcm = bytearray()
    with path.open("rb") as file, open_sound(path, file) as sound:
        for piece in sound.pieces:
            pcm += piece
            if len(pcm) >= _LONGEST_CLIP:
                break
    return bytes(pcm)


class _Shape(NamedTuple):
    header: tuple[Names, ...]
    convert: Callable[[Sequence[Record]], Iterator[Any]]


_SHAPES = {
    "topics": _Shape((_TEXT, _LABEL), _labelled),
    "intents": _Shape((_TEXT, _LABEL), _labelled),
    "authorship": _Shape(((*_TEXT, "known"), (*_AUTHOR, "sameauthor")), _authored),
    "arguments": _Shape(((*_TEXT, "units", "tokens"), (*_ROLE, "units", "tokens")), _argued),
    "diacritics": _Shape((_DIACRITIZED,), _diacritized),
    "spoken-language": _Shape((AUDIO, _LANGUAGE), _clips),
}
