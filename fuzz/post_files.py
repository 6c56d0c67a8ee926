"""A file of posts, in any layout or compression."""

import bz2
import gzip
import json
import lzma
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from clamor.streams.files import Unreadable, read_file

_POST = {"id": "1", "author_id": "7", "text": 'a } " \\ b'}


def seeds() -> list[bytes]:
    lines = (json.dumps(_POST) + "\r\n").encode() * 2
    return [
        lines,
        *(module.compress(lines) for module in (gzip, lzma, bz2)),
        json.dumps([_POST] * 2, indent=2).encode(),
        b'window.YTD.tweets.part0 = [{"tweet": {"id_str": "1", "full_text": "a"}}]',
        b':\nevent: update\ndata: {"id": "1", "content": "a", "account": {"id": 7}}\n\n',
        b'Title\nAuthor ID;id;Text;Date\n7;1448625568998320000;"a\nb";01/02/24\n7;2;c;25/02/24\n',
    ]


def check(data: bytes) -> None:
    """A file that was read to its end has nothing more."""
    with TemporaryDirectory() as folder, suppress(Unreadable):
        path = Path(folder, "posts")
        path.write_bytes(data)
        moves = [move for batch in read_file(path) for move in batch.moves]
        assert not list(read_file(path, moves[-1].new))
