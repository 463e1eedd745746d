"""One SQLite connection, used by one thread at a time. It opens on first use, and after a fork."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from supafone_sidecar.audit import forks
from supafone_sidecar.audit.rows import Execute, Row
from supafone_sidecar.schema.errors import StoreError

MEMORY = ":memory:"
_FORK_SECONDS = 6.0


class Connection:
    def __init__(self, target: str, name: str, busy_seconds: float = 0.0) -> None:
        self._target, self._name, self._busy_seconds = target, name, busy_seconds
        self._lock = threading.RLock()
        self._raw: sqlite3.Connection | None = None
        self._is_closed = self._is_paused = False
        forks.guard(self)

    def execute(self, query: str, values: Sequence[Any] = ()) -> list[Row]:
        if self._raw is None:
            raw = sqlite3.connect(
                self._target,
                timeout=self._busy_seconds,
                isolation_level=None,
                check_same_thread=False,
                uri=True,
            )
            raw.execute("PRAGMA secure_delete = ON")
            self._raw = raw
        return self._raw.execute(query, values).fetchall()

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
                if self._raw and self._raw.in_transaction:
                    self._raw.rollback()

    def disconnect(self) -> None:
        with self._lock:
            if self._raw:
                self._raw.close()
            self._raw = None

    def close(self) -> None:
        self._is_closed = True
        self.disconnect()

    def before_fork(self) -> None:
        self._is_paused = self._lock.acquire(timeout=_FORK_SECONDS)
        if self._is_paused and self._target != MEMORY:
            self.disconnect()

    def after_fork(self, is_child: bool) -> None:
        if is_child:
            self._lock = threading.RLock()
        elif self._is_paused:
            self._lock.release()
