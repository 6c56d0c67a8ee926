"""A database of each released format opens whole, and work in it goes on."""

import shutil
from pathlib import Path

import pytest
import sqlalchemy as sa
from msgspec.structs import replace

from clamor.api import connect
from clamor.events import Post
from clamor.settings import Settings
from clamor.storage import schema
from clamor.storage.database import Database
from clamor.streams.batch import Batch
from clamor.streams.pipeline import Pipeline
from tests.storage.formats.make import samples

FIXTURES = sorted((Path(__file__).parent / "formats").glob("*.sqlite"))
FIRST_VIEWS = """accounts account_labels alerts calls call_seconds campaigns documents gaps labels
phonemes posts recordings rejects summaries transcripts"""


def contents(engine, names):
    with engine.connect() as connection:
        tables = [sa.Table(name, sa.MetaData(), autoload_with=connection) for name in names]
        return {t: [row._asdict() for row in connection.execute(t.select())] for t in tables}


@pytest.fixture(params=FIXTURES, ids=lambda path: path.stem)
def fixture(request):
    engine = sa.create_engine(f"sqlite:///file:{request.param}?immutable=1&uri=true")
    engine.path = request.param
    yield engine
    engine.dispose()


@pytest.fixture
def old(fixture, db):
    """On PostgreSQL, the fixture's rows in tables as that format's migration makes them."""
    database = Database(db)
    if database.sqlite:
        return str(shutil.copy(fixture.path, db))
    schema.migrate(database, fixture.path.stem)
    with database.writing() as connection:
        names = set(sa.inspect(connection).get_table_names()) - {schema.VERSION_TABLE}
        for table, rows in contents(fixture, names).items():
            target = sa.Table(table.name, sa.MetaData(), autoload_with=connection)
            for column in (c for c in target.c if isinstance(c.type, sa.JSON)):
                column.type.none_as_null = True
            if rows:
                connection.execute(target.insert(), rows)
            if (serial := target.autoincrement_column) is not None:
                sequence = sa.func.pg_get_serial_sequence(target.name, serial.name)
                connection.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))
        # Each kind of database makes its own search index.
        connection.execute(sa.text("DELETE FROM positions WHERE source LIKE 'search:%'"))
    database.engine.dispose()
    return db


def plain(value):
    return value.replace(tzinfo=None) if hasattr(value, "tzinfo") else value


def test_the_current_format_has_a_fixture():
    assert FIXTURES[-1].stem == schema.formats()[-1]


def test_every_row_is_still_there(fixture, old):
    with connect(old) as results:
        after = contents(results.store.database.engine, FIRST_VIEWS.split())
        for (table, rows), now in zip(
            contents(fixture, FIRST_VIEWS.split()).items(), after.values(), strict=True
        ):
            kept = [{name: plain(row[name]) for name in table.c.keys()} for row in now]  # noqa: SIM118
            assert rows and len(kept) == len(rows) and all(row in kept for row in rows), table.name
        assert all(list(results.query(what)) for what in FIRST_VIEWS.split())
        assert results.search("ferries")


def test_work_goes_on_from_its_positions_and_states(old):
    with connect(old) as results:
        for kind, path in samples():
            assert not list(kind.read_file(path, results.store.position(path.source)))
        [campaign] = results.query("campaigns")
        model = results.query(
            "posts", account_id=campaign["accounts"][0], sort="-created_at"
        ).first()
        post = Post(**model | {"links": ()})
        echo = replace(post, post_id="new", account_id="devon_bakes")
        pipeline = Pipeline(results.store, Settings())
        tally = pipeline.submit(Batch(events=[post, echo]))
        pipeline.drain()
        assert (tally.known, tally.stored) == (1, 1)
        account = results.query("accounts", account_id="devon_bakes").first()
        assert (account["posts"], account["label"]) == (15, "human")
        assert results.query("campaigns").first()["accounts"] == campaign["accounts"]
