"""The store for several nodes. Its tables live in a schema of their own, `supafone`."""

import itertools
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool

from supafone_sidecar.audit.rows import Execute, Row
from supafone_sidecar.audit.sql import SqlStore
from supafone_sidecar.schema.errors import StoreError

_MIGRATION_LOCK = 0x53464F4E
_WAIT_SECONDS = 3
_DEFAULTS = {
    "application_name": "supafone-sidecar",
    "client_encoding": "UTF8",
    "connect_timeout": str(_WAIT_SECONDS),
    "keepalives_idle": "10",
    "tcp_user_timeout": "15000",
}
# A node that is paused inside a transaction must not keep its calls locked from their next owner.
_SESSION = (
    "SET search_path = supafone; SET statement_timeout = '60s';"
    " SET idle_in_transaction_session_timeout = '3s'"
)

# One tuple of statements for each format version. A released one never changes.
MIGRATIONS = (
    (
        "CREATE TABLE setups (hash text PRIMARY KEY, body text NOT NULL)",
        """CREATE TABLE calls (
            log bigint PRIMARY KEY, tenant text NOT NULL, call_id text NOT NULL,
            setup text NOT NULL, started float8 NOT NULL, updated float8 NOT NULL,
            ended integer NOT NULL DEFAULT 0, needs_person integer NOT NULL DEFAULT 0,
            clean integer NOT NULL DEFAULT 1, report text NOT NULL,
            owner bigint NOT NULL DEFAULT 0, UNIQUE (tenant, call_id)) WITH (fillfactor = 80)""",
        "CREATE INDEX calls_by_time ON calls (tenant, log)",
        "CREATE INDEX calls_live ON calls (tenant, needs_person, log) WHERE ended = 0",
        "CREATE INDEX calls_for_a_person ON calls (tenant, log) WHERE needs_person = 1",
        "CREATE INDEX calls_unresolved ON calls (tenant, log) WHERE clean = 0",
        """CREATE TABLE events (
            log bigint, seq integer, body text NOT NULL, PRIMARY KEY (log, seq))""",
        """CREATE TABLE records (
            log bigint, n integer, seq integer NOT NULL, id text NOT NULL, tenant text NOT NULL,
            at bigint NOT NULL, source text NOT NULL, findings text NOT NULL,
            alert integer NOT NULL, outcome text NOT NULL, reason text, latency_ms float8 NOT NULL,
            delivery text, delivery_detail text, effect text NOT NULL, body text NOT NULL,
            PRIMARY KEY (log, n))""",
        "CREATE INDEX records_by_time ON records (tenant, at)",
        """CREATE TABLE tags (
            log bigint, tenant text NOT NULL, tag text COLLATE "C", PRIMARY KEY (log, tag))""",
        "CREATE INDEX tags_by_name ON tags (tenant, tag, log)",
        """CREATE TABLE model_replies (
            log bigint, seq integer, tenant text NOT NULL, at bigint NOT NULL,
            input_tokens integer NOT NULL, output_tokens integer NOT NULL,
            latency_ms float8 NOT NULL, PRIMARY KEY (log, seq))""",
        "CREATE INDEX model_replies_by_time ON model_replies (tenant, at)",
        """CREATE TABLE marks (
            log bigint, record_id text, finding text, tenant text NOT NULL, verdict text NOT NULL,
            author text, at bigint NOT NULL, PRIMARY KEY (log, record_id, finding))""",
        "CREATE INDEX marks_by_call ON marks (tenant, log)",
        """CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN RAISE EXCEPTION USING MESSAGE = TG_ARGV[0] || '' are append-only''; END'""",
        """CREATE TRIGGER events_are_append_only BEFORE UPDATE ON events
            FOR EACH ROW EXECUTE FUNCTION refuse_change('events')""",
        """CREATE TRIGGER decisions_are_append_only
            BEFORE UPDATE OF log, n, seq, id, tenant, at, source, findings, alert, outcome, reason,
                latency_ms, body ON records
            FOR EACH ROW EXECUTE FUNCTION refuse_change('decisions')""",
    ),
)

# It would log a warning for every retry of an outage that the writer reports once.
logging.getLogger("psycopg.pool").setLevel(logging.ERROR)


class PostgresStore(SqlStore):
    row_lock = " FOR UPDATE"

    def __init__(self, url: str, create: bool = True) -> None:
        try:
            given: dict[str, Any] = conninfo_to_dict(url)
        except psycopg.Error:
            # Its message would quote the URL, password and all.
            raise StoreError(
                "the PostgreSQL URL cannot be read; percent-encode its password"
            ) from None
        # With an unescaped `@` in the password, the rest of it is taken for the host.
        if "@" in f"{given.get('host')}{given.get('port')}{given.get('dbname')}":
            raise StoreError("the PostgreSQL URL cannot be read; percent-encode its password")
        port = f":{given['port']}" if "port" in given else ""
        self.name = f"postgresql://{given.get('host', '')}{port}/{given.get('dbname', '')}"
        settings = {**_DEFAULTS, **given, "autocommit": True, "prepare_threshold": None}
        with self._errors(), psycopg.connect(**settings) as connection:
            self._prepare(connection, create)
        self._pool = ConnectionPool(
            kwargs=settings,
            min_size=1,
            max_size=8,
            timeout=_WAIT_SECONDS,
            reconnect_timeout=_WAIT_SECONDS,
            configure=_configure,
            open=True,
        )

    def writing(self) -> Any:
        return self._connected(in_transaction=True)

    def reading(self) -> Any:
        return self._connected(in_transaction=False)

    def close(self) -> None:
        self._pool.close(timeout=1)

    @contextmanager
    def _connected(self, in_transaction: bool) -> Iterator[Execute]:
        with self._errors():
            try:
                with self._pool.connection() as connection:
                    execute = partial(_execute, psycopg.RawCursor(connection))
                    if in_transaction:
                        with connection.transaction():
                            yield execute
                    else:
                        yield execute
            except psycopg.OperationalError:
                if not self._pool.closed:
                    self._pool.check()  # After a restart, every idle connection is dead too.
                raise

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            # Only the first line: the detail that follows can quote a row.
            cause = str(error).strip().partition("\n")[0]
            raise StoreError(f"{self.name}: {cause}") from None

    def _prepare(self, connection: psycopg.Connection[Any], create: bool) -> None:
        execute = partial(_execute, psycopg.RawCursor(connection))
        if execute("SHOW server_encoding", ())[0][0] not in ("UTF8", "SQL_ASCII"):
            raise StoreError(f"{self.name}: the database's encoding should be UTF8")
        # Nodes that start together take turns. The lock ends with this connection.
        execute("SELECT pg_advisory_lock(?)", (_MIGRATION_LOCK,))
        version = self._version(execute)
        if version == 0 and not create:
            raise StoreError(f"{self.name}: there is no audit trail in this database")
        if version > len(MIGRATIONS):
            raise StoreError(f"{self.name}: format {version} is from a newer release; upgrade")
        if version == len(MIGRATIONS):
            return
        with connection.transaction():
            if execute("SELECT to_regnamespace('supafone')", ())[0][0] is None:
                execute("CREATE SCHEMA supafone", ())
            execute("SET LOCAL search_path = supafone", ())
            execute("CREATE TABLE IF NOT EXISTS migrations (version integer PRIMARY KEY)", ())
            for number, statements in enumerate(MIGRATIONS[version:], version + 1):
                for statement in statements:
                    execute(statement, ())
                execute("INSERT INTO migrations VALUES (?)", (number,))

    def _version(self, execute: Execute) -> int:
        tables = execute("SELECT tablename FROM pg_tables WHERE schemaname = 'supafone'", ())
        if not tables:
            return 0
        if not {("migrations",), ("setups",)} <= set(tables):
            raise StoreError(
                f"{self.name}: the schema `supafone` is not ours; it was left untouched"
            )
        return int(execute("SELECT max(version) FROM supafone.migrations", ())[0][0])


def _configure(connection: psycopg.Connection[Any]) -> None:
    connection.execute(_SESSION)


def _execute(cursor: psycopg.RawCursor[Any], query: str, values: Sequence[Any]) -> list[Row]:
    numbers = itertools.count(1)
    numbered = re.sub(r"\?", lambda _: f"${next(numbers)}", query)
    cursor.execute(numbered.encode(), values or None)
    return cursor.fetchall() if cursor.description else []
