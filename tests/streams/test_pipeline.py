import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from random import Random
from threading import Event

import pytest
from msgspec.structs import replace
from sqlalchemy.event import listens_for

from clamor.errors import ClamorError
from clamor.events import Delete, Departure
from clamor.processors import Changes, Stage
from clamor.results import Result
from clamor.settings import Settings
from clamor.storage.positions import Move, Position, PositionMoved
from clamor.storage.store import Store
from clamor.streams.batch import Batch, Origin
from clamor.streams.commit import Tally
from clamor.streams.pipeline import Pipeline
from clamor.streams.work import TooManyFailures
from tests.posts import START, Diarist, Diary, eventually, post, rows


@pytest.fixture
def store(db):
    with Store.open(db) as store:
        yield store


def pipeline(store, processor=Diarist, stages=(), settings=None, **options):
    settings = settings or Settings()
    return Pipeline(store, settings, [processor(settings)], list(stages), **options)


def submit(store, *events, **options):
    return pipeline(store, **options).submit(Batch(events=list(events)))


def diaries(store):
    return {row["account_id"]: row["texts"] for row in rows(store, "diaries", Diary)}


def delete(n):
    return Delete(platform="x", post_id=f"p{n}")


def test_a_post_counts_once_within_a_batch_and_across_batches(store):
    assert submit(store, post(1), post(1), post(2)) == Tally(stored=2, known=1)
    assert submit(store, post(2), post(3)) == Tally(stored=1, known=1)
    assert diaries(store) == {"ann": ["post 1", "post 2", "post 3"]}


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(
    ("post_id", "account", "text", "rejected"),
    [
        ("7", "ann", "another text", 1),
        ("7", "@ann", "post 1", 0),
        ("1448625568998321234", "bob", "another text", 1),
        ("1448625568998321234", "ann", "post 1, in full", 0),
    ],
)
def test_another_post_with_a_taken_id_is_rejected(
    store, together, post_id, account, text, rejected
):
    first, second = (replace(p, post_id=post_id) for p in (post(1), post(2, account, text)))
    batches = [[first, second]] if together else [[first], [second]]
    tally = sum((submit(store, *events) for events in batches), Tally())
    assert tally == Tally(stored=1, known=1 - rejected, rejected=rejected)
    assert diaries(store) == {"ann": ["post 1"]}
    assert [text in row["payload"] for row in rows(store, "rejects")] == [True] * rejected


def test_one_id_on_two_platforms_is_two_posts_and_two_accounts(store):
    submit(store, post(1), post(1, platform="mastodon"))
    assert [row["platform"] for row in rows(store, "diaries", Diary)] == ["mastodon", "x"]


def test_a_stored_post_comes_back_whole(store):
    full = post(1, text="'\"\\ %s {rows} 🙂\n", lang="ar", username="u", links=("a", "b"))
    full = replace(full, edited_at=START + timedelta(microseconds=1), reply_to="r", repost_of="o")
    bare = replace(post(2), text=None, created_at=None)
    submit(store, full, bare)
    with store.reading() as session:
        assert session.posts.get([("p1", "x"), ("p2", "x")]) == [full, bare]


def test_a_batch_that_begins_at_a_stale_position_writes_nothing(store):
    job = pipeline(store)
    job.submit(Batch(events=[post(1)], moves=[Move("s", None, Position(1))]))
    for old in (None, Position(0), Position(1, "another topic")):
        with pytest.raises(PositionMoved):
            job.submit(Batch(events=[post(2), delete(1)], moves=[Move("s", old, Position(2))]))
    assert diaries(store) == {"ann": ["post 1"]}
    assert [row["post_id"] for row in rows(store, "posts")] == ["p1"]
    assert store.position("s") == Position(1)


@pytest.mark.parametrize("earlier", [[], [post(0)]])
def test_state_that_another_writer_changed_meanwhile_is_not_overwritten(store, earlier):
    submit(store, *earlier)
    intrusions = [post(1)]

    class Overtaken(Diarist):
        def process(self, batch, states):
            if intrusions:
                submit(store, intrusions.pop())
            return super().process(batch, states)

    submit(store, post(2), processor=Overtaken)
    assert diaries(store)["ann"] == [each.text for each in (*earlier, post(1), post(2))]


def test_a_delete_that_lands_while_a_repost_is_processed_still_blanks_it(store):
    intrusions = [delete(1)]

    class Overtaken(Diarist):
        def process(self, batch, states):
            if intrusions:
                submit(store, intrusions.pop())
            return super().process(batch, states)

    submit(store, post(2, "bob", "RT @ann: secret", repost_of="p1"), processor=Overtaken)
    assert diaries(store) == {"bob": [None]}


def test_racing_writers_keep_every_count_exact(store):
    posts = [post(n, f"a{n % 7}") for n in range(600)]
    pipeline(store)

    def write(seed):
        mine, job = random.Random(seed).sample(posts, len(posts)), pipeline(store)
        return sum(job.submit(Batch(events=mine[n : n + 20])).stored for n in range(0, 600, 20))

    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(write, range(3))) == 600
    assert sorted(t for texts in diaries(store).values() for t in texts) == sorted(
        each.text for each in posts
    )


@pytest.mark.parametrize("seed", range(8))
def test_posts_edits_and_deletes_give_one_outcome_in_any_order_and_batching(store, seed):
    rng = random.Random(seed)
    edits = [post(2, text=f"edit {n}", edited_at=START + timedelta(n)) for n in (1, 2)]
    events = [post(1, text="secret"), delete(1), post(2), *edits, post(3, "gone"), delete(3)]
    events += [post(4, "bob", "RT @ann: secret", repost_of="p1"), delete(99)]
    events += rng.sample(events, 4)
    rng.shuffle(events)
    job = pipeline(store)
    while events:
        size = rng.randint(1, 5)
        job.submit(Batch(events=events[:size]))
        del events[:size]
    assert diaries(store) == {"ann": ["edit 2"], "bob": [None]}
    assert {r["post_id"]: r["text"] for r in rows(store, "posts")} == {"p2": "edit 2", "p4": None}


def test_a_deleted_text_leaves_the_sqlite_file(tmp_path):
    secret = "a very private matter " * 500
    with Store.open(str(tmp_path / "a.db")) as store:
        submit(store, post(1, text=secret), post(2))
    with Store.open(str(tmp_path / "a.db")) as store:
        submit(store, delete(1))
    assert not any(b"private matter" in file.read_bytes() for file in tmp_path.iterdir())


@pytest.mark.parametrize("delete_first", [False, True])
def test_a_delete_also_removes_the_post_from_the_rejects(store, delete_first):
    steps = [post(1, text="poison"), delete(1)]
    for event in reversed(steps) if delete_first else steps:
        submit(store, event)
    broken = Origin("file", "1").reject("bad time", b"secret", "x", "p1")
    pipeline(store).submit(Batch(rejects=[broken]))
    assert rows(store, "rejects") == []


def test_a_post_that_makes_a_processor_raise_is_rejected_alone(store):
    posts = [post(n, f"a{n % 2}", "poison" if n in (3, 4, 11) else None) for n in range(12)]
    batch = Batch(lambda n: Origin("file", str(n + 1)), events=posts)
    assert pipeline(store).submit(batch) == Tally(stored=9, rejected=3)
    assert diaries(store)["a1"] == ["post 1", "post 5", "post 7", "post 9"]
    rejects = rows(store, "rejects")
    assert [reject["position"] for reject in rejects] == ["4", "5", "12"]
    assert rejects[0]["reason"] == "diarist raised ValueError('poisoned')"
    assert '"id":"p3"' in rejects[0]["payload"]
    assert len(rows(store, "posts")) == 9


def test_a_run_of_failures_stops_the_pipeline_even_across_batches(store):
    job = pipeline(store, settings=Settings(max_failures=3))
    job.submit(Batch(events=[post(1, text="poison"), post(2, text="poison"), post(3)]))
    job.submit(Batch(events=[post(4, text="poison"), post(5, text="poison")]))
    with pytest.raises(TooManyFailures, match="3 events in a row"):
        job.submit(Batch(events=[post(6, text="poison")], moves=[Move("s", None, Position(1))]))
    assert store.position("s") is None
    assert len(rows(store, "rejects")) == 4


def test_state_of_another_version_is_rebuilt_from_the_stored_posts(store):
    class Shouting(Diarist):
        version = "2"

        def process(self, batch, states):
            loud = {k: [replace(p, text=p.text.upper()) for p in ps] for k, ps in batch.items()}
            return super().process(loud, states)

    submit(store, post(1), post(2, "bob"))
    submit(store, post(3), processor=Shouting)
    assert diaries(store) == {"ann": ["POST 1", "POST 3"], "bob": ["post 2"]}
    submit(store, post(2, "bob"), processor=Shouting, again=True)
    assert diaries(store)["bob"] == ["POST 2"]


class Total(Result):
    table = "totals"
    key = ("name",)

    name: str
    posts: int


class Adder(Stage):
    name = "adder"
    results = (Total,)

    def note(self, changes):
        return str(len(changes.posts)).encode() if changes.posts else None

    def process(self, notes, rows):
        before = sum(total.posts for total in rows.find(Total, ["name"], [("all",)]))
        return Changes(results=[Total("all", before + sum(map(int, notes)))])


def test_each_note_reaches_a_stage_once_when_processes_race_for_it(store):
    jobs = [pipeline(store, stages=[Adder(Settings())]) for _ in range(3)]

    def write(n):
        for m in range(15):
            jobs[n].submit(Batch(events=[post(100 * n + m, f"a{n}")]))
            jobs[n].drain()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write, range(3)))
    assert rows(store, "totals", Total) == [{"name": "all", "posts": 45}]


def test_a_live_batch_is_stored_while_a_stage_is_at_work(store):
    began, may_end = Event(), Event()

    class Slow(Adder):
        def process(self, notes, rows):
            began.set()
            assert may_end.wait(60)
            return super().process(notes, rows)

    job = pipeline(store, stages=[Slow(Settings())])
    with job.background():
        job.submit(Batch(events=[post(1)]))
        assert began.wait(60)
        job.submit(Batch(events=[post(2)]))
        assert diaries(store) == {"ann": ["post 1", "post 2"]}
        may_end.set()
    job.drain()
    assert rows(store, "totals", Total) == [{"name": "all", "posts": 2}]


def test_a_delete_does_not_scan_postgresqls_posts(postgres):
    with Store.open(postgres.create_database()) as store:
        submit(store, *(post(n, f"a{n % 2500}") for n in range(5000)))
        with store.database.reading() as connection:
            connection.exec_driver_sql("ANALYZE posts")
        plans = []

        @listens_for(store.database.engine, "before_cursor_execute")
        def explain(connection, cursor, sql, parameters, *_):
            if '"posts"' in sql:
                plans.extend(line for (line,) in cursor.execute(f"EXPLAIN {sql}", parameters))

        assert submit(store, delete(7)) == Tally(deleted=1)
    scans = [line for line in plans if "Scan" in line and " on posts" in line]
    assert scans
    assert [line for line in scans if "Seq Scan" in line] == []


def test_a_stage_that_raises_stops_the_pipeline_and_keeps_its_notes(store):
    class Broken(Adder):
        def process(self, notes, rows):
            raise KeyError("oops")

    job = pipeline(store, stages=[Broken(Settings())])
    with pytest.raises(ClamorError, match="stage:adder failed"), job.background():
        job.submit(Batch(events=[post(1)]))
        eventually(lambda: not job.submit(Batch()))
    pipeline(store, stages=[Adder(Settings())]).drain()
    assert rows(store, "totals", Total) == [{"name": "all", "posts": 1}]


@pytest.mark.parametrize("seed", range(4))
def test_a_departure_covers_earlier_posts_in_any_order_and_when_repeated(store, seed):
    old, new, other = (
        post(n, a, platform="bluesky") for n, a in ((1, "ann"), (9, "ann"), (2, "b"))
    )
    gone = Departure(platform="bluesky", account_id="ann", at=post(5).created_at)
    events = Random(seed).sample([old, new, other, post(3), gone], 5)
    for some in (events[: seed + 1], events[seed + 1 :], events):
        assert submit(store, *some).known >= 0
    assert [row["post_id"] for row in rows(store, "posts")] == ["p2", "p3", "p9"]
    texts = sorted(row["texts"] for row in rows(store, "diaries", Diary))
    assert texts == [["post 2"], ["post 3"], ["post 9"]]


def test_a_departure_takes_the_accounts_rejects_along(store):
    rejects = [
        Origin("f", a).reject("", b"text", "bluesky", f"at://{a}/1") for a in ("ann", "anne")
    ]
    pipeline(store).submit(Batch(rejects=rejects))
    submit(store, Departure(platform="bluesky", account_id="ann", at=post(5).created_at))
    assert [row["position"] for row in rows(store, "rejects")] == ["anne"]
