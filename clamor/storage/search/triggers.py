"""The SQL that indexes a view's entries, and keeps them in step with its table."""

from collections.abc import Sequence
from typing import NamedTuple

from clamor.storage.views import View

BLOCK = 2048
INDEXED = f"""(string_to_array(search_terms COLLATE "C", ' ') || (search_id / {BLOCK})::text)"""
"""What PostgreSQL indexes, since its tsvector has no room for the words of a book.

GIN knows no order. The number of an entry's block lets a search ask for recent entries alone.
"""


class Triggers(NamedTuple):
    view: View
    queue: str
    entries: str

    def on_sqlite(self, words: str) -> list[str]:
        table, entries = self.view.name, self.entries
        forget = f"""
            INSERT INTO {words} ({words}, rowid, search_terms)
                SELECT 'delete', search_id, search_terms FROM {entries} WHERE {self._is_old};
            {self._forget}"""
        triggers = {
            "INSERT": f"BEGIN {self._enqueue} END",
            "UPDATE": f"WHEN {self._changed('IS NOT')} BEGIN {forget} {self._enqueue} END",
            "DELETE": f"BEGIN {forget} END",
        }
        return [
            f"DROP TABLE IF EXISTS {words}",
            f"""CREATE VIRTUAL TABLE {words} USING fts5(search_terms, content = {entries},
                content_rowid = search_id, tokenize = ascii, columnsize = 0)""",
            *(f"DROP TRIGGER IF EXISTS {entries}_{event}" for event in triggers),
            *(
                f'CREATE TRIGGER {entries}_{event} AFTER {event} ON "{table}" {action}'
                for event, action in triggers.items()
            ),
        ]

    def on_postgresql(self) -> list[str]:
        triggers = {
            "INSERT": (
                "REFERENCING NEW TABLE AS added FOR EACH STATEMENT",
                f"INSERT INTO {self.queue} SELECT {_listed(self._key, 'added')} FROM added;",
            ),
            "UPDATE": (
                f"FOR EACH ROW WHEN ({self._changed('IS DISTINCT FROM')})",
                self._forget + self._enqueue,
            ),
            "DELETE": ("FOR EACH ROW", self._forget),
        }
        statements = [
            # Each search reads the whole pending list.
            f"""CREATE INDEX ON {self.entries} USING gin ({INDEXED})
                WITH (gin_pending_list_limit = 512)"""
        ]
        for event, (when, action) in triggers.items():
            name = f"{self.entries}_{event}"
            statements += [
                f"DROP FUNCTION IF EXISTS {name} CASCADE",
                f"""CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql
                    SET enable_seqscan = off AS $$ BEGIN {action} RETURN NULL; END $$""",
                f"""CREATE TRIGGER {name} AFTER {event} ON "{self.view.name}" {when}
                    EXECUTE FUNCTION {name}()""",
            ]
        return statements

    @property
    def _key(self) -> list[str]:
        return self.view.table.primary_key.columns.keys()

    @property
    def _enqueue(self) -> str:
        return f"INSERT INTO {self.queue} VALUES ({_listed(self._key, 'new')});"

    @property
    def _forget(self) -> str:
        return "".join(f"DELETE FROM {t} WHERE {self._is_old};" for t in (self.queue, self.entries))

    @property
    def _is_old(self) -> str:
        return " AND ".join(f'"{name}" = old."{name}"' for name in self._key)

    def _changed(self, differs: str) -> str:
        names = (*self._key, *self.view.searched)
        return f"({_listed(names, 'old')}) {differs} ({_listed(names, 'new')})"


def _listed(names: Sequence[str], row: str) -> str:
    return ", ".join(f'{row}."{name}"' for name in names)
