"""Brings a database to this release's tables, and refuses one that is not ours to change."""

from collections.abc import Iterable
from pathlib import Path

import sqlalchemy as sa

from clamor.errors import ClamorError
from clamor.results import Result
from clamor.storage import tables
from clamor.storage.database import Database

VERSION_TABLE = "clamor_version"
MIGRATIONS = Path(__file__).parent / "migrations"


def formats() -> list[str]:
    """The versions of the tables, oldest first."""
    return sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def upgrade(database: Database, create: bool) -> None:
    known = formats()
    with database.reading() as connection:
        version = _version(database, connection, known)
        if version == known[-1]:
            return
        if version is None and not create:
            raise no_database(database)
        if database.sqlite:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    migrate(database, known[-1])


def migrate(database: Database, version: str) -> None:
    from alembic import command, config  # slow to import, and seldom needed

    with database.writing(alone=True) as connection:
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, version)


def no_database(database: Database) -> ClamorError:
    return ClamorError(
        f"Nothing is stored in {database.name} yet. Fill it with `clamor run`, `clamor worker` "
        "or `clamor follow`, or name another database with --db."
    )


def upgrade_plugins(database: Database, kinds: Iterable[type[Result]]) -> None:
    """Create the tables of plug-ins, or run the `migrations` that they have added since."""
    for kind in kinds:
        with database.reading() as connection:
            if _plugin_version(connection, kind) == len(kind.migrations):
                _check_columns(connection, kind)
                continue
        with database.writing(alone=True) as connection:
            _upgrade_plugin(connection, kind)
            _check_columns(connection, kind)


def _version(database: Database, connection: sa.Connection, known: list[str]) -> str | None:
    names = sa.inspect(connection).get_table_names()
    if not names:
        return None
    if VERSION_TABLE not in names:
        raise ClamorError(
            f"{database.name} is not a Clamor database: it has other tables, such as "
            f"{names[0]!r}. It was left untouched. Name an empty one with --db."
        )
    version = connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar()
    if version not in known:
        raise ClamorError(
            f"{database.name} was made by a newer Clamor (its format is {version}, ours is "
            f"{known[-1]}). It was left untouched. Upgrade Clamor to open it."
        )
    return str(version)


def _plugin_version(connection: sa.Connection, kind: type[Result]) -> int | None:
    versions = tables.plugin_tables
    query = sa.select(versions.c.version).where(versions.c.name == kind.table)
    version: int | None = connection.scalar(query)
    return version


def _upgrade_plugin(connection: sa.Connection, kind: type[Result]) -> None:
    versions, version = tables.plugin_tables, _plugin_version(connection, kind)
    if version is None:
        if sa.inspect(connection).has_table(kind.table):
            raise ClamorError(f"{kind.__name__} cannot have the table {kind.table!r}: it is taken.")
        tables.table_of(kind).create(connection)
    elif version > len(kind.migrations):
        raise ClamorError(f"A newer {kind.__name__} made the table {kind.table!r}. Upgrade it.")
    else:
        for statement in kind.migrations[version:]:
            connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
    connection.execute(versions.delete().where(versions.c.name == kind.table))
    connection.execute(versions.insert().values(name=kind.table, version=len(kind.migrations)))


def _check_columns(connection: sa.Connection, kind: type[Result]) -> None:
    stored = {column["name"] for column in sa.inspect(connection).get_columns(kind.table)}
    if differing := stored ^ set(tables.table_of(kind).c.keys()):
        raise ClamorError(
            f"{kind.__name__} and its table {kind.table!r} differ in {', '.join(sorted(differing))}"
            f". Add the ALTER TABLE statement to {kind.__name__}.migrations."
        )
