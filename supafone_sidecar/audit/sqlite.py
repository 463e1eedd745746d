"""The default store: one SQLite file, which several processes can share."""

import errno
import logging
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from supafone_sidecar.audit.migrations import migrate
from supafone_sidecar.audit.sql import Execute, SqlStore
from supafone_sidecar.audit.sqlite_connection import MEMORY, Connection
from supafone_sidecar.audit.store import Entry
from supafone_sidecar.audit.tables import CALL_TABLES, FORMAT
from supafone_sidecar.schema.errors import StoreError

logger = logging.getLogger(__name__)

APPLICATION_ID = 0x53464F4E
MEMORY_KEEPS_CALLS = 10_000
_BUSY_SECONDS = 5.0
_SCRUB_SECONDS, _SCRUB_STEP_SECONDS = 5.0, 0.05
# What says that the disk is full or busy, and not that the path is wrong.
_OUTAGE_CODES = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY)
_OUTAGE_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class OutageError(StoreError):
    """The file cannot be opened for now."""


class SqliteStore(SqlStore):
    def __init__(self, path: Path, create: bool = True, outlasts_outage: bool = False) -> None:
        """With `outlasts_outage`, a full disk is no error here: each later use tries again."""
        super().__init__()
        self.name, self._path, self._create = str(path), path.absolute(), create
        self._idle_readers: list[Connection] = []
        self._closed = self._is_ready = False
        if not create and not path.is_file():
            raise StoreError(f"{path}: no such audit file")
        self._writer, self._probe = self._connection(), self._connection(busy_seconds=0)
        try:
            self._make_ready()
        except OutageError as error:
            if not outlasts_outage:
                raise
            logger.error(
                "calls are supervised, and will be stored once that is possible: %s", error
            )

    def writing(self) -> Any:
        self._make_ready()
        return self._writer.transaction()

    def reading(self) -> Any:
        self._make_ready()
        return self._any_reader()

    def surely_lacks(self, tenant: str, call_id: str) -> bool:
        # One step of an index, which waits for no lock. A thread would cost a busy loop 50 ms.
        query = "SELECT 1 FROM calls WHERE tenant = ? AND call_id = ?"
        if self._is_ready:
            with suppress(StoreError), self._probe.locked() as execute:
                return not execute(query, (tenant, call_id))
        return False

    def scrub(self) -> None:
        # Deleted pages are zeroed, but their earlier versions are still in the write-ahead log.
        # Each try is short, because it keeps every writer waiting.
        give_up = time.monotonic() + _SCRUB_SECONDS
        with closing(self._connection(_SCRUB_STEP_SECONDS)) as connection:
            while time.monotonic() < give_up:
                with connection.locked() as execute:
                    ((is_blocked, *_),) = execute("PRAGMA wal_checkpoint(TRUNCATE)", ())
                if not is_blocked:
                    return
                time.sleep(_SCRUB_STEP_SECONDS)
        raise StoreError(
            f"{self.name}: another program is reading the file, so the words of deleted calls are"
            " still on disk. Close it and purge again"
        )

    def close(self) -> None:
        self._closed = True
        while self._idle_readers:
            self._idle_readers.pop().close()
        self._probe.close()
        self._writer.close()

    def _connection(self, busy_seconds: float = _BUSY_SECONDS) -> Connection:
        return Connection(self._path.as_uri() + "?mode=rw", self.name, busy_seconds)

    @contextmanager
    def _any_reader(self) -> Iterator[Execute]:
        """A connection for each reading thread, so that a search holds up no arriving call."""
        if self._closed:
            raise StoreError(f"{self.name}: the store is closed")
        try:
            reader = self._idle_readers.pop()
        except IndexError:
            reader = self._connection()
        try:
            with reader.locked() as execute:
                yield execute
        finally:
            if self._closed:
                reader.close()
            else:
                self._idle_readers.append(reader)

    def _make_ready(self) -> None:
        if self._is_ready:
            return
        with self._writer.locked():
            try:
                if not self._path.exists():
                    self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    os.close(os.open(self._path, os.O_CREAT | os.O_RDWR, 0o600))
                self._check_owner()
                self._prepare()
            except (OSError, sqlite3.Error) as error:
                cause = getattr(error, "strerror", None) or error
                kind = OutageError if _is_outage(error) else StoreError
                raise kind(f"{self.name}: {cause}") from None
            self._is_ready = True

    def _check_owner(self) -> None:
        """Look at the header alone. Merely opening another program's database can rewrite it."""
        if self._path.is_file() and self._path.stat().st_size == 0 and self._create:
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

    def _prepare(self) -> None:
        try:
            version = self._version()
            if version == 0 and not self._create:
                raise self._not_ours()
            if version < FORMAT:
                # Before the switch, so that the mark is in the file itself and not in its log.
                self._writer.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                self._use_wal()
                self._migrate()
        except BaseException:
            self._writer.disconnect()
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
        if version > FORMAT:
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
        execute = self._writer.execute
        execute("BEGIN IMMEDIATE")
        migrate(execute, "sqlite", self._version())
        execute(f"PRAGMA user_version = {FORMAT}")
        execute("COMMIT")

    def _not_ours(self) -> StoreError:
        return StoreError(f"{self.name}: not a Supafone Sidecar audit file; it was left untouched")


class MemoryStore(SqliteStore):
    """Nothing on disk. It forgets the oldest ended calls, so that memory stays bounded."""

    def __init__(self) -> None:
        SqlStore.__init__(self)
        self.name, self._is_ready = "memory", True
        self._writer = Connection(MEMORY, self.name)
        self._migrate()
        self._ended = 0

    def reading(self) -> Any:
        return self._writer.locked()

    def surely_lacks(self, tenant: str, call_id: str) -> bool:
        return False  # Its one connection may be the writer's just now.

    def scrub(self) -> None:
        pass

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


def _is_outage(error: OSError | sqlite3.Error) -> bool:
    if isinstance(error, OSError):
        return error.errno in _OUTAGE_ERRNOS
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _OUTAGE_CODES
