"""The store for several nodes. Its tables live in a schema of their own, `supafone`."""

import itertools
import logging
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool

from supafone_sidecar.audit.migrations import migrate
from supafone_sidecar.audit.rows import Execute, Row, insert
from supafone_sidecar.audit.sql import SqlStore
from supafone_sidecar.audit.tables import FORMAT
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
# Nothing is set on a session, which a pooler such as PgBouncer lends for one transaction only.
_READ = b"BEGIN; SET LOCAL search_path = supafone; SET LOCAL statement_timeout = '60s'"
# A node that is paused inside a transaction must not keep its calls locked from their next owner.
_WRITE = _READ + b"; SET LOCAL idle_in_transaction_session_timeout = '3s'"

# It would log a warning for every retry of an outage that the writer reports once.
logging.getLogger("psycopg.pool").setLevel(logging.ERROR)


class PostgresStore(SqlStore):
    row_lock = " FOR UPDATE"
    join = "string_agg"

    def __init__(self, url: str, create: bool = True) -> None:
        super().__init__()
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
        self._settings, self._is_closed = settings, False
        self._pools = {os.getpid(): self._new_pool()}

    def writing(self) -> Any:
        return self._transaction(_WRITE)

    def reading(self) -> Any:
        return self._transaction(_READ)

    def close(self) -> None:
        self._is_closed = True
        if pool := self._pools.get(os.getpid()):
            pool.close(timeout=1)

    def _new_pool(self) -> ConnectionPool:
        return ConnectionPool(
            kwargs=self._settings,
            min_size=1,
            max_size=8,
            timeout=_WAIT_SECONDS,
            reconnect_timeout=_WAIT_SECONDS,
            open=True,
        )

    @contextmanager
    def _transaction(self, begin: bytes) -> Iterator[Execute]:
        if self._is_closed:
            raise StoreError(f"{self.name}: the store is closed")
        # A forked child leaves its parent's sockets alone: even closing one would end it for both.
        pool = self._pools.get(pid := os.getpid()) or self._pools.setdefault(pid, self._new_pool())
        with self._errors():
            try:
                # Leaving this block commits, or rolls back after an error.
                with pool.connection() as connection:
                    connection.execute(begin)
                    yield partial(_execute, psycopg.RawCursor(connection))
            except psycopg.OperationalError:
                if not pool.closed:
                    pool.check()  # After a restart, every idle connection is dead too.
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
        with connection.transaction():
            # Nodes that start together take turns.
            execute("SELECT pg_advisory_xact_lock(?)", (_MIGRATION_LOCK,))
            version = self._version(execute)
            if version == 0 and not create:
                raise StoreError(f"{self.name}: there is no audit trail in this database")
            if version > FORMAT:
                raise StoreError(f"{self.name}: format {version} is from a newer release; upgrade")
            if version == FORMAT:
                return
            if not execute("SELECT 1 FROM pg_namespace WHERE nspname = 'supafone'", ()):
                execute("CREATE SCHEMA supafone", ())
            execute("SET LOCAL search_path = supafone", ())
            execute("CREATE TABLE IF NOT EXISTS migrations (version integer PRIMARY KEY)", ())
            if version:
                # In the order that running nodes take them, which rules out a deadlock.
                execute("LOCK TABLE calls, events", ())
            migrate(execute, "postgresql", version)
            insert(execute, "migrations", [(each + 1,) for each in range(version, FORMAT)])

    def _version(self, execute: Execute) -> int:
        tables = execute("SELECT tablename FROM pg_tables WHERE schemaname = 'supafone'", ())
        if not tables:
            return 0
        if not {("migrations",), ("setups",)} <= set(tables):
            raise StoreError(
                f"{self.name}: the schema `supafone` is not ours; it was left untouched"
            )
        return int(execute("SELECT max(version) FROM supafone.migrations", ())[0][0])


def _execute(cursor: psycopg.RawCursor[Any], query: str, values: Sequence[Any]) -> list[Row]:
    numbers = itertools.count(1)
    numbered = re.sub(r"\?", lambda _: f"${next(numbers)}", query)
    cursor.execute(numbered.encode(), values or None)
    return cursor.fetchall() if cursor.description else []
