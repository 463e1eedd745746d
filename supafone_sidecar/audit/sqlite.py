"""The default store: one SQLite file, which several processes can share."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from supafone_sidecar.audit.sql import CALL_TABLES, Execute, Row, SqlStore
from supafone_sidecar.audit.store import Entry
from supafone_sidecar.schema.errors import StoreError

APPLICATION_ID = 0x53464F4E
MEMORY_KEEPS_CALLS = 10_000
_BUSY_SECONDS = 5.0

# One tuple of statements for each format version. A released one never changes.
MIGRATIONS = (
    (
        "CREATE TABLE setups (hash TEXT PRIMARY KEY, body TEXT NOT NULL)",
        """CREATE TABLE calls (
            log INTEGER PRIMARY KEY, tenant TEXT NOT NULL, call_id TEXT NOT NULL,
            setup TEXT NOT NULL, started REAL NOT NULL, updated REAL NOT NULL,
            ended INTEGER NOT NULL DEFAULT 0, needs_person INTEGER NOT NULL DEFAULT 0,
            clean INTEGER NOT NULL DEFAULT 1, report TEXT NOT NULL,
            owner INTEGER NOT NULL DEFAULT 0, UNIQUE (tenant, call_id))""",
        "CREATE INDEX calls_by_time ON calls (tenant, log)",
        "CREATE INDEX calls_live ON calls (tenant, needs_person, log) WHERE ended = 0",
        "CREATE INDEX calls_for_a_person ON calls (tenant, log) WHERE needs_person = 1",
        "CREATE INDEX calls_unresolved ON calls (tenant, log) WHERE clean = 0",
        """CREATE TABLE events (
            log INTEGER NOT NULL, seq INTEGER NOT NULL, body TEXT NOT NULL, UNIQUE (log, seq))""",
        """CREATE TABLE records (
            log INTEGER NOT NULL, n INTEGER NOT NULL, seq INTEGER NOT NULL, id TEXT NOT NULL,
            tenant TEXT NOT NULL, at INTEGER NOT NULL, source TEXT NOT NULL, findings TEXT NOT NULL,
            alert INTEGER NOT NULL, outcome TEXT NOT NULL, reason TEXT, latency_ms REAL NOT NULL,
            delivery TEXT, delivery_detail TEXT, effect TEXT NOT NULL, body TEXT NOT NULL,
            UNIQUE (log, n))""",
        # It holds all that the overview counts, which therefore reads no record's body.
        """CREATE INDEX records_by_time ON records (
            tenant, at, source, findings, alert, reason, latency_ms, delivery, effect)""",
        """CREATE TABLE tags (
            log INTEGER NOT NULL, tenant TEXT NOT NULL, tag TEXT NOT NULL,
            PRIMARY KEY (log, tag)) WITHOUT ROWID""",
        "CREATE INDEX tags_by_name ON tags (tenant, tag, log)",
        """CREATE TABLE model_replies (
            log INTEGER NOT NULL, seq INTEGER NOT NULL, tenant TEXT NOT NULL, at INTEGER NOT NULL,
            input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL,
            latency_ms REAL NOT NULL, PRIMARY KEY (log, seq)) WITHOUT ROWID""",
        "CREATE INDEX model_replies_by_time ON model_replies (tenant, at)",
        """CREATE TABLE marks (
            log INTEGER NOT NULL, record_id TEXT NOT NULL, finding TEXT NOT NULL,
            tenant TEXT NOT NULL, verdict TEXT NOT NULL, author TEXT, at INTEGER NOT NULL,
            PRIMARY KEY (log, record_id, finding)) WITHOUT ROWID""",
        "CREATE INDEX marks_by_call ON marks (tenant, log)",
        """CREATE TRIGGER events_are_append_only BEFORE UPDATE ON events
            BEGIN SELECT RAISE(ABORT, 'events are append-only'); END""",
        """CREATE TRIGGER decisions_are_append_only
            BEFORE UPDATE OF log, n, seq, id, tenant, at, source, findings, alert, outcome, reason,
                latency_ms, body ON records
            BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END""",
    ),
)


class _Connection:
    """One connection, used by one thread at a time."""

    def __init__(self, target: str, name: str, busy_seconds: float = _BUSY_SECONDS) -> None:
        self._name, self._is_closed = name, False
        self._lock = threading.RLock()
        self.raw = sqlite3.connect(
            target, timeout=busy_seconds, isolation_level=None, check_same_thread=False, uri=True
        )

    def execute(self, query: str, values: Sequence[Any] = ()) -> list[Row]:
        return self.raw.execute(query, values).fetchall()

    @contextmanager
    def locked(self) -> Iterator[Execute]:
        with self._lock:
            if self._is_closed:
                raise StoreError(f"{self._name}: the store is closed")
            try:
                yield self.execute
            except sqlite3.Error as error:
                raise StoreError(f"{self._name}: {error}") from None

    @contextmanager
    def transaction(self) -> Iterator[Execute]:
        with self.locked() as execute:
            execute("BEGIN IMMEDIATE", ())
            try:
                yield execute
                execute("COMMIT", ())
            finally:
                if self.raw.in_transaction:
                    self.raw.rollback()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self.raw.close()


class SqliteStore(SqlStore):
    def __init__(self, path: Path, create: bool = True) -> None:
        self.name = str(path)
        self._idle_readers: list[_Connection] = []
        self._closed = False
        if not create and not path.is_file():
            raise StoreError(f"{path}: no such audit file")
        try:
            if not path.exists():
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
            self._path = path.absolute()
            self._check_owner(create)
            self._writer = _Connection(str(self._path), self.name)
            self._prepare(create)
            self._probe = _Connection(self._path.as_uri() + "?mode=rw", self.name, 0)
        except (OSError, sqlite3.Error) as error:
            raise StoreError(f"{path}: {getattr(error, 'strerror', None) or error}") from None

    def writing(self) -> Any:
        return self._writer.transaction()

    def reading(self) -> Any:
        return self._any_reader()

    def surely_lacks(self, tenant: str, call_id: str) -> bool:
        # One step of an index, which waits for no lock. A thread would cost a busy loop 50 ms.
        query = "SELECT 1 FROM calls WHERE tenant = ? AND call_id = ?"
        with suppress(StoreError), self._probe.locked() as execute:
            return not execute(query, (tenant, call_id))
        return False

    def scrub(self) -> None:
        # Deleted pages are zeroed, but their earlier versions are still in the write-ahead log.
        with self._writer.locked() as execute:
            execute("PRAGMA wal_checkpoint(TRUNCATE)", ())

    def close(self) -> None:
        self._closed = True
        while self._idle_readers:
            self._idle_readers.pop().close()
        self._probe.close()
        self._writer.close()

    @contextmanager
    def _any_reader(self) -> Iterator[Execute]:
        """A connection for each reading thread, so that a search holds up no arriving call."""
        if self._closed:
            raise StoreError(f"{self.name}: the store is closed")
        try:
            reader = self._idle_readers.pop()
        except IndexError:
            try:
                reader = _Connection(self._path.as_uri() + "?mode=rw", self.name)
            except sqlite3.Error as error:
                raise StoreError(f"{self.name}: {error}") from None
        try:
            with reader.locked() as execute:
                yield execute
        finally:
            if self._closed:
                reader.close()
            else:
                self._idle_readers.append(reader)

    def _check_owner(self, create: bool) -> None:
        """Look at the header alone. Merely opening another program's database can rewrite it."""
        if self._path.is_file() and self._path.stat().st_size == 0 and create:
            return
        if not self._path.is_file():
            raise self._not_ours()
        with closing(sqlite3.connect(self._path.as_uri() + "?immutable=1", uri=True)) as header:
            try:
                # Or a file that another process is growing would be taken for a damaged one.
                header.execute("PRAGMA writable_schema = ON")
                (owner,) = header.execute("PRAGMA application_id").fetchone()
            except sqlite3.DatabaseError:
                owner = None
        if owner != APPLICATION_ID:
            raise self._not_ours()

    def _prepare(self, create: bool) -> None:
        try:
            version = self._version()
            if version == 0 and not create:
                raise self._not_ours()
            if version < len(MIGRATIONS):
                # Before the switch, so that the mark is in the file itself and not in its log.
                self._writer.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                self._use_wal()
                self._migrate()
            self._writer.execute("PRAGMA secure_delete = ON")
        except BaseException:
            self._writer.close()
            raise

    def _version(self) -> int:
        try:
            ((owner, version, objects),) = self._writer.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_master)"
                " FROM pragma_application_id, pragma_user_version"
            )
        except sqlite3.DatabaseError as error:
            raise self._not_ours() if error.sqlite_errorname == "SQLITE_NOTADB" else error from None
        if owner != APPLICATION_ID and (owner or version or objects):
            raise self._not_ours()
        if version > len(MIGRATIONS):
            raise StoreError(f"{self.name}: format {version} is from a newer release; upgrade")
        return int(version)

    def _use_wal(self) -> None:
        # The switch does not wait for a lock, and processes that start together all try it.
        give_up = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                self._writer.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if "locked" not in str(error) or time.monotonic() > give_up:
                    raise
                time.sleep(0.01)

    def _migrate(self) -> None:
        with self._writer.transaction() as execute:
            for statements in MIGRATIONS[self._version() :]:
                for statement in statements:
                    execute(statement, ())
            execute(f"PRAGMA user_version = {len(MIGRATIONS)}", ())

    def _not_ours(self) -> StoreError:
        return StoreError(f"{self.name}: not a Supafone Sidecar audit file; it was left untouched")


class MemoryStore(SqliteStore):
    """Nothing on disk. It forgets the oldest ended calls, so that memory stays bounded."""

    def __init__(self) -> None:
        self.name = "memory"
        self._writer = _Connection(":memory:", self.name)
        self._migrate()
        self._ended = 0

    def reading(self) -> Any:
        return self._writer.locked()

    def surely_lacks(self, tenant: str, call_id: str) -> bool:
        return False  # Its one connection may be the writer's just now.

    def close(self) -> None:
        self._writer.close()

    def append(self, entries: Sequence[Entry], now: float | None = None) -> None:
        super().append(entries, now)
        self._ended += sum(entry.event.type == "call_end" for entry in entries)
        if self._ended > MEMORY_KEEPS_CALLS * 1.1:
            self._ended = MEMORY_KEEPS_CALLS
            oldest = "SELECT log FROM calls WHERE ended = 1 ORDER BY log DESC LIMIT -1 OFFSET ?"
            with self.writing() as execute:
                for table in CALL_TABLES:
                    execute(f"DELETE FROM {table} WHERE log IN ({oldest})", (MEMORY_KEEPS_CALLS,))
