"""A CSV file, such as labels.csv."""

from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from clamor.errors import ClamorError
from clamor.streams.labelled import read_labels


def seeds() -> list[bytes]:
    return [
        b'account_id,label,split\n7,bot,train\n"8",human,test\n',
        b'\xef\xbb\xbfLabels\r\n\r\nUser ID; Label\r\n="0012"; Bot\r\n1.234.567; human\r\n',
        b'author_id\tlabel\tnote\n1.2E+3\tbot\t"a\n""b"""\nauthor_id\tlabel\tnote\n',
    ]


def check(data: bytes) -> None:
    with NamedTemporaryFile() as file, suppress(ClamorError):
        Path(file.name).write_bytes(data)
        assert all(read_labels(Path(file.name), "all"))
