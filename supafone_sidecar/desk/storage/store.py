"""What a desk keeps between runs, in one SQLite file that only its owner can open.

Every row is keyed by owner and desk, and every query is too. Callers mask what they give it.
"""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from supafone_sidecar.schema.errors import StoreError

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"SFdk")
_TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS messages (
    id INTEGER PRIMARY KEY, owner TEXT NOT NULL, desk TEXT NOT NULL, conversation TEXT NOT NULL,
    at REAL NOT NULL, role TEXT NOT NULL, text TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS messages_of ON messages (owner, desk, conversation, id);
CREATE TABLE IF NOT EXISTS states (
    owner TEXT NOT NULL, desk TEXT NOT NULL, conversation TEXT NOT NULL, at REAL NOT NULL,
    body TEXT NOT NULL, PRIMARY KEY (owner, desk, conversation));
CREATE TABLE IF NOT EXISTS notes (
    owner TEXT NOT NULL, desk TEXT NOT NULL, id INTEGER NOT NULL, at REAL NOT NULL,
    author TEXT NOT NULL, text TEXT NOT NULL, deprecated TEXT, PRIMARY KEY (owner, desk, id));
CREATE TRIGGER IF NOT EXISTS notes_stay BEFORE DELETE ON notes
    BEGIN SELECT RAISE(ABORT, 'a note is deprecated, never deleted'); END;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_OURS = "owner = ? AND desk = ?"


@dataclass(frozen=True, slots=True)
class Note:
    id: int
    author: str
    text: str
    deprecated: str | None
    """Why it is wrong, once it is."""


class DeskStore:
    """Blocking. Each call opens the file, so any thread or process may use it."""

    def __init__(self, path: Path, owner: str, desk: str) -> None:
        self.path, self._key = path, (owner, desk)

    def check(self) -> None:
        with self._open():
            return

    def add_messages(self, conversation: str, lines: list[tuple[str, str]]) -> None:
        rows = [(*self._key, conversation, time.time(), role, text) for role, text in lines]
        with self._open() as db:
            db.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)

    def messages(self, conversation: str, last: int = -1) -> list[tuple[str, str]]:
        query = f"SELECT role, text FROM messages WHERE {_OURS} AND conversation = ?"
        with self._open() as db:
            rows = db.execute(f"{query} ORDER BY id DESC LIMIT ?", (*self._key, conversation, last))
            return rows.fetchall()[::-1]

    def put_state(self, conversation: str, state: dict[str, Any]) -> None:
        row = (*self._key, conversation, time.time(), orjson.dumps(state).decode())
        with self._open() as db:
            db.execute("INSERT OR REPLACE INTO states VALUES (?, ?, ?, ?, ?)", row)

    def state(self, conversation: str) -> str | None:
        query = f"SELECT body FROM states WHERE {_OURS} AND conversation = ?"
        with self._open() as db:
            row = db.execute(query, (*self._key, conversation)).fetchone()
        return str(row[0]) if row else None

    def forget(self, conversation: str) -> None:
        with self._open() as db:
            for table in ("messages", "states"):
                query = f"DELETE FROM {table} WHERE {_OURS} AND conversation = ?"
                db.execute(query, (*self._key, conversation))

    def add_note(self, author: str, text: str) -> int:
        numbered = f"SELECT ?, ?, coalesce(max(id), 0) + 1, ?, ?, ?, NULL FROM notes WHERE {_OURS}"
        values = (*self._key, time.time(), author, text, *self._key)
        with self._open() as db:
            added = db.execute(f"INSERT INTO notes {numbered}", values).lastrowid
            return int(db.execute("SELECT id FROM notes WHERE rowid = ?", (added,)).fetchone()[0])

    def deprecate_note(self, id: int, why: str) -> None:
        query = f"UPDATE notes SET deprecated = coalesce(deprecated, ?) WHERE {_OURS} AND id = ?"
        with self._open() as db:
            db.execute(query, (why, *self._key, id))

    def notes(self) -> list[Note]:
        query = f"SELECT id, author, text, deprecated FROM notes WHERE {_OURS} ORDER BY id"
        with self._open() as db:
            return [Note(*row) for row in db.execute(query, self._key)]

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Only a new file is touched: closing any other handle would drop SQLite's locks.
            with contextlib.suppress(FileExistsError):
                os.close(os.open(self.path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
            with contextlib.closing(sqlite3.connect(self.path, timeout=10)) as db, db:
                self._prepare(db)
                yield db
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"{self.path}: {getattr(error, 'strerror', None) or error}") from None

    def _prepare(self, db: sqlite3.Connection) -> None:
        db.execute("PRAGMA secure_delete = ON")
        kind, version, tables = db.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if not tables:
            self.path.chmod(0o600)
            db.executescript(_TABLES)
        elif kind != _APPLICATION_ID:
            raise StoreError(f"{self.path}: not a desk's store")
        elif version != FORMAT:
            raise StoreError(f"{self.path}: format {version}, but this release reads {FORMAT}")
