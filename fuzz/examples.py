"""What `clamor train` reads: tables of examples, brat's annotations, and manifests of clips.

An input's first byte chooses the reader.
"""

import json
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from clamor.errors import ClamorError
from clamor.processors.analysers.catalogue import TASKS
from clamor.streams.examples import read_examples
from clamor.streams.examples.manifests import read_clips

READERS = (*TASKS, "brat", "manifest")
_ROWS = {
    "topics": {"title": "Rain", "text": "A, b", "label": 1.0, "split": "dev"},
    "intents": {"utterance": "Hello", "intent": "oos"},
    "authorship": {"id": 7, "known": ["a", "b"], "unknown": "c", "same_author": True},
    "arguments": {"units": [{"text": "Go.", "role": "MajorClaim"}]},
    "diacritics": {"diacritized": "كَتَبَ"},
    "spoken-language": {"audio": "data.txt", "language": "en", "speaker": "a"},
    "manifest": {"audio_filepath": "data.txt", "text": "Dr. O’Neil", "split": "calibrate"},
}
_OTHERS = [
    ("topics", 'Our news\r\nText;Label;Split\r\n"a ""b""";c;train\r\n'),
    ("arguments", "id,text,role\n1,Go.,claim\n"),
    ("arguments", 'tokens\tpos\tchunks\n["Go"]\t["VB"]\t["B-VP"]\n'),
    ("brat", "T1\tClaim 3 5;6 10\twe stay\nR1\tsupports Arg1:T1\n"),
    ("manifest", "file,sentence\ndata.txt,Hello\n"),
]


def seeds() -> list[bytes]:
    lines = [(name, json.dumps(row)) for name, row in _ROWS.items()]
    arrays = [("topics", json.dumps([_ROWS["topics"]] * 2, indent=1))]
    return [bytes([READERS.index(n)]) + text.encode() for n, text in (*lines, *arrays, *_OTHERS)]


def check(data: bytes) -> None:
    reader = READERS[sum(data[:1]) % len(READERS)]
    with TemporaryDirectory() as folder, suppress(ClamorError):
        path = Path(folder, "data.ann" if reader == "brat" else "data.csv")
        path.write_bytes(data[1:])
        path.with_suffix(".txt").write_text("So we stay, as it rains.")
        if reader == "manifest":
            read_clips([path])
        else:
            read_examples("arguments" if reader == "brat" else reader, [path], "train")
