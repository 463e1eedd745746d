"""The store's tables, defined once for SQLite and PostgreSQL.

Everything names the format that brought it, and `statements` gives what takes a store from the
format before. What a release has shipped never changes, and a later column may be null: during a
rolling upgrade, nodes of the earlier release go on writing rows without it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

FORMAT = 2

Engine = Literal["sqlite", "postgresql"]

_TYPES = {
    "sqlite": {
        "big": "INTEGER",
        "int": "INTEGER",
        "real": "REAL",
        "text": "TEXT",
        "name": "TEXT",
        "bytes": "BLOB",
    },
    "postgresql": {
        "big": "bigint",
        "int": "integer",
        "real": "float8",
        "text": "text",
        "name": 'text COLLATE "C"',
        "bytes": "bytea",
    },
}


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    columns: str
    """`name type`, with commas between. A type ends in `?` if it may be null, or `=DEFAULT`."""
    key: str
    since: int = 1
    added: dict[int, str] = field(default_factory=dict)
    """Columns that later formats brought."""
    unique: str = ""
    indexes: dict[str, str] = field(default_factory=dict)
    is_narrow: bool = False
    """Its rows are small, so SQLite keeps them in the key's own tree."""

    @property
    def names(self) -> list[str]:
        every = ",".join([self.columns, *self.added.values()])
        return [column.split()[0] for column in every.split(",")]


TABLES = (
    Table("setups", "hash text, body text", "hash"),
    Table(
        "events",
        "log big, seq int, body text",
        "log, seq",
        added={2: "judgment text?, release text?"},
    ),
    Table(
        "records",
        "log big, n int, seq int, id text, tenant text, at big, source text, findings text,"
        " alert int, outcome text, reason text?, latency_ms real, delivery text?,"
        " delivery_detail text?, effect text, body text",
        "log, n",
        # It holds all that the overview counts, which therefore reads no record's body.
        indexes={
            "records_by_time": "(tenant, at, source, findings, alert, reason, latency_ms,"
            " delivery, effect)"
        },
    ),
    Table(
        "tags",
        "log big, tenant text, tag name",
        "log, tag",
        indexes={"tags_by_name": "(tenant, tag, log)"},
        is_narrow=True,
    ),
    Table(
        "model_replies",
        "log big, seq int, tenant text, at big, input_tokens int, output_tokens int,"
        " latency_ms real",
        "log, seq",
        indexes={"model_replies_by_time": "(tenant, at)"},
        is_narrow=True,
    ),
    Table(
        "marks",
        "log big, record_id text, finding text, tenant text, verdict text, author text?, at big",
        "log, record_id, finding",
        indexes={"marks_by_call": "(tenant, log)"},
        is_narrow=True,
    ),
    Table(
        "metadata",
        "log big, key name, value name, tenant text",
        "log, key",
        since=2,
        indexes={"metadata_by_value": "(tenant, key, value, log)"},
        is_narrow=True,
    ),
    Table(
        "alerts",
        "log big, id text, tenant text, destination text, is_urgent int, held_until real,"
        " body text",
        "id",
        since=2,
        indexes={"alerts_by_call": "(log)", "alerts_due": "(destination, held_until)"},
    ),
    Table("checkpoints", "log big, seq int, stamp text, state bytes", "log", since=2),
    Table(
        "calls",
        "log big, tenant text, call_id text, setup text, started real, updated real, ended int=0,"
        " needs_person int=0, clean int=1, report text, owner big=0",
        "log",
        added={2: "replaces big?"},
        unique="tenant, call_id",
        indexes={
            "calls_by_time": "(tenant, log)",
            "calls_live": "(tenant, needs_person, log) WHERE ended = 0",
            "calls_for_a_person": "(tenant, log) WHERE needs_person = 1",
            "calls_unresolved": "(tenant, log) WHERE clean = 0",
        },
    ),
    Table("audio_folders", "path text", "path", since=2),
    Table(
        "audio_purges",
        "tenant text, digest text, since real, until real",
        "tenant, digest, until",
        since=2,
    ),
)

# Every table that holds something of a call, keyed by `log`. `calls` itself comes last.
CALL_TABLES = tuple(table.name for table in TABLES if table.names[0] == "log")

# What is never updated, by the name that its error gives it.
_APPEND_ONLY = {
    "events": "ON events",
    "decisions": "OF log, n, seq, id, tenant, at, source, findings, alert, outcome, reason,"
    " latency_ms, body ON records",
}
_REFUSE_CHANGE = """CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN RAISE EXCEPTION USING MESSAGE = TG_ARGV[0] || '' are append-only''; END'"""


def statements(engine: Engine, version: int) -> Iterator[str]:
    for table in TABLES:
        if table.since == version:
            yield _create(engine, table)
            for name, columns in table.indexes.items():
                yield f"CREATE INDEX {name} ON {table.name} {columns}"
        elif version in table.added:
            for column in _columns(engine, table.added[version]):
                yield f"ALTER TABLE {table.name} ADD COLUMN {column}"
    if version == 1:
        yield from _triggers(engine)


def _create(engine: Engine, table: Table) -> str:
    parts = [*_columns(engine, table.columns), f"PRIMARY KEY ({table.key})"]
    parts += [f"UNIQUE ({table.unique})"] if table.unique else []
    if engine == "sqlite":
        options = " WITHOUT ROWID" if table.is_narrow else ""
    else:
        # A call's row is rewritten all through the call, best within its own page.
        options = " WITH (fillfactor = 80)" if table.name == "calls" else ""
    return f"CREATE TABLE {table.name} ({', '.join(parts)}){options}"


def _columns(engine: Engine, columns: str) -> Iterator[str]:
    for column in columns.split(","):
        name, kind = column.split()
        kind, _, default = kind.partition("=")
        required = "" if kind.endswith("?") else " NOT NULL"
        default = default and f" DEFAULT {default}"
        yield f"{name} {_TYPES[engine][kind.rstrip('?')]}{required}{default}"


def _triggers(engine: Engine) -> Iterator[str]:
    if engine == "postgresql":
        yield _REFUSE_CHANGE
    for what, target in _APPEND_ONLY.items():
        if engine == "postgresql":
            action = f"FOR EACH ROW EXECUTE FUNCTION refuse_change('{what}')"
        else:
            action = f"BEGIN SELECT RAISE(ABORT, '{what} are append-only'); END"
        yield f"CREATE TRIGGER {what}_are_append_only BEFORE UPDATE {target} {action}"
