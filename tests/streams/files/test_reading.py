import gzip
import lzma
import os
import random
import tracemalloc

import pytest

from clamor.errors import ClamorError
from clamor.streams.files import Unreadable, find_files, read_file, source_name
from tests.streams.files.test_layouts import LAYOUTS, archive
from tests.streams.formats.samples import flat, line, v1


def lines(*numbers):
    return b"".join(line(flat(number)) + b"\n" for number in numbers)


class Database:
    """Applies batches by the pipeline's rules."""

    def __init__(self, path):
        self.path, self.position, self.posts, self.rejects = path, None, {}, {}

    def read(self, content, batches=None):
        """The ids of the posts read, or None if there was no batch."""
        self.path.write_bytes(content)
        taken = list(read_file(self.path, self.position))[:batches]
        for batch in taken:
            [move] = batch.moves
            assert (move.source, move.old) == (source_name(self.path), self.position)
            self.position = move.new
            self.posts = {post.post_id: post for post in batch.events} | self.posts
            self.rejects = {k: r for k, r in self.rejects.items() if k not in batch.resolved}
            self.rejects |= {reject.reject_id: reject for reject in batch.rejects}
        return [int(post.post_id) for batch in taken for post in batch.events] if taken else None


@pytest.fixture
def database(tmp_path, monkeypatch):
    monkeypatch.setattr("clamor.streams.files.reading.BATCH_RECORDS", 2)
    return Database(tmp_path / "posts")


def test_a_killed_run_resumes_and_an_unchanged_file_gives_no_batch(database):
    assert database.read(lines(1, 2, 3, 4, 5), batches=1) == [1, 2]
    assert database.read(lines(1, 2, 3, 4, 5)) == [3, 4, 5]
    assert database.read(lines(1, 2, 3, 4, 5)) is None


def test_a_grown_file_gives_only_what_is_new(database):
    database.read(lines(1, 2, 3).strip())
    assert database.read(lines(1, 2, 3, 4)) == [4]


@pytest.mark.parametrize("other", [(9, 2, 3), (9, 2, 3, 4), (1, 2), (9,)])
def test_another_file_under_the_same_name_is_read_whole(database, other):
    database.read(lines(1, 2, 3))
    assert database.read(lines(*other)) == list(other)


def test_a_half_written_line_is_a_reject_until_it_is_whole(database):
    assert database.read(lines(1, 2)[:-10]) == [1]
    assert [reject.position for reject in database.rejects.values()] == ["2"]
    assert database.read(lines(1, 2)[:-10]) is None
    assert database.read(lines(1, 2, 3)) == [2, 3]
    assert not database.rejects


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress])
def test_a_truncated_download_keeps_what_it_has_until_it_is_whole(database, compress):
    whole = compress(lines(*range(300)))
    first = database.read(whole[: len(whole) // 2])
    assert 0 < len(first) < 300
    assert any("cut short" in reject.reason for reject in database.rejects.values())
    assert database.read(whole[: len(whole) // 2]) is None
    assert first + database.read(whole) == list(range(300))
    assert not database.rejects


GROWING = LAYOUTS | {"archive": archive(v1(1), v1(2), v1(3)), "gzip": gzip.compress(lines(1, 2, 3))}


@pytest.mark.parametrize("layout", GROWING)
def test_a_file_read_while_it_is_written_ends_up_as_if_read_once(database, layout):
    content, chance = GROWING[layout], random.Random(layout)
    once = Database(database.path)
    once.read(content)
    for _ in range(30):
        growing = Database(database.path)
        for size in sorted(chance.sample(range(len(content)), 4)):
            try:
                growing.read(content[:size])
            except Unreadable:
                assert growing.position is None
        growing.read(content)
        assert (growing.posts, growing.rejects) == (once.posts, {})


def test_progress_adds_up_to_the_files_size(database):
    database.read(lines(9))
    database.path.write_bytes(gzip.compress(lines(1, 2, 3)))
    steps = []
    list(read_file(database.path, database.position._replace(next=2), progress=steps.append))
    assert sum(steps) == database.path.stat().st_size


@pytest.mark.parametrize("start", [lines(1), b"author_id,id,text\n7,1,a\n\n", b"[" + lines(1)])
def test_a_quiet_pipe_gives_what_has_arrived(start, monkeypatch):
    out, into = os.pipe()
    with os.fdopen(out) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        os.write(into, start)
        batches = read_file(*find_files(["-"]))
        batch = next(batches)
        assert ([post.post_id for post in batch.events], batch.moves) == (["1"], [])
        assert batch.locate(0).source == "-"
        os.close(into)
        assert list(batches) == []


@pytest.mark.parametrize("form", [b"%s\n", b"[%s],"])
def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch, form):
    monkeypatch.setattr("clamor.streams.files.reading.BATCH_RECORDS", 100)
    (path := tmp_path / "posts").write_bytes(form % line(flat(text="a" * 5000)) * 4000)
    tracemalloc.start()
    count = sum(len(batch.events) for batch in read_file(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 4000
    assert peak < path.stat().st_size / 4


def test_folders_are_walked_once_in_sorted_order(tmp_path):
    for name in ("b/2", "b/1", "a", "c"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b/loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    found = find_files([str(tmp_path), str(tmp_path / "a")])
    assert [str(path.relative_to(tmp_path)) for path in found] == ["a", "b/1", "b/2", "c"]


def test_a_missing_path_is_an_error_and_a_dead_link_is_unreadable(tmp_path):
    with pytest.raises(ClamorError, match="no file or folder"):
        find_files([str(tmp_path / "missing")])
    (tmp_path / "link").symlink_to(tmp_path / "missing")
    with pytest.raises(Unreadable, match="cannot open"):
        list(read_file(*find_files([str(tmp_path)])))


def test_a_name_that_is_not_utf8_can_be_stored(tmp_path):
    (path := tmp_path / os.fsdecode(b"caf\xe9")).write_bytes(b'{"author_id": "7", "text": "a"}')
    [batch] = read_file(path)
    assert batch.events[0].post_id.startswith("caf\\xe9:1:")


def test_what_programs_hide_in_a_folder_is_passed_over(tmp_path):
    for name in (".git/config", "__MACOSX/a.csv", "~$a.docx", ".DS_Store", "a.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_files([str(tmp_path)]) == [tmp_path / "a.csv"]
    assert find_files([str(tmp_path / ".git")]) == [tmp_path / ".git/config"]
