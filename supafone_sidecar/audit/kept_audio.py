"""The files that `serve --keep-audio` writes, and how a purge reaches them.

The store lists the folders. A purge deletes from those that it can see, and leaves a note for
nodes on other machines, which delete from their own. A file's time is when its call was last heard.
"""

import hashlib
import re
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from supafone_sidecar.audit.rows import Execute, insert
from supafone_sidecar.audit.sql import SqlStore
from supafone_sidecar.schema.errors import StoreError

_NOTES_KEPT_SECONDS = 30 * 86_400
# Release 0.1 wrote no digest.
_FILE = re.compile(r"(?P<name>[\w-]+)\.(?:(?P<digest>[0-9a-f]{16})-)?[0-9a-f]{8}\.wav")


class Span(NamedTuple):
    """Audio last written between these times: one call's, or with no id every call's."""

    call_id: str | None
    since: float
    until: float


def new_file(folder: Path, tenant: str, call_id: str) -> Path:
    name = f"{_plain(call_id)}.{_digest(call_id)}-{uuid.uuid4().hex[:8]}.wav"
    return folder / _plain(tenant) / name


def list_folder(store: SqlStore, folder: Path) -> None:
    with store.writing() as execute:
        insert(execute, "audio_folders (path)", [(str(folder.resolve()),)])


def unseen_folders(store: SqlStore) -> list[Path]:
    with store.reading() as execute:
        return [folder for folder in _folders(execute) if not folder.is_dir()]


def purge_audio(store: SqlStore, tenant: str, spans: Sequence[Span]) -> None:
    with store.reading() as execute:
        folders = _folders(execute)
    if not folders:
        return
    notes = [(tenant, _digest(call_id), since, until) for call_id, since, until in spans]
    with store.writing() as execute:
        stale = time.time() - _NOTES_KEPT_SECONDS
        execute("DELETE FROM audio_purges WHERE digest <> '' AND until < ?", (stale,))
        for _, _, until in (span for span in spans if span.call_id is None):
            earlier = "tenant = ? AND digest = '' AND until < ?"
            execute(f"DELETE FROM audio_purges WHERE {earlier}", (tenant, until))
        insert(execute, "audio_purges (tenant, digest, since, until)", notes)
    names = [(_plain(span.call_id), *span[1:]) for span in spans if span.call_id]
    for folder in folders:
        _delete(folder / _plain(tenant), [note[1:] for note in notes] + names)


def follow_purges(store: SqlStore, tenant: str, folder: Path) -> None:
    """Delete from this node's folder what was purged elsewhere."""
    with store.reading() as execute:
        notes = execute("SELECT digest, since, until FROM audio_purges WHERE tenant = ?", (tenant,))
    _delete(folder / _plain(tenant), notes)


def _delete(folder: Path, notes: Sequence[tuple[str, float, float]]) -> None:
    """Each note has a digest, or the name of a file that has none, or nothing for any file."""
    spans: dict[str, list[tuple[float, float]]] = {}
    for which, since, until in notes:
        spans.setdefault(which, []).append((since, until))
    try:
        for path in folder.iterdir() if notes and folder.is_dir() else ():
            if parts := _FILE.fullmatch(path.name):
                due = spans.get(parts["digest"] or parts["name"], []) + spans.get("", [])
                _delete_if_within(path, due)
    except OSError as error:
        raise StoreError(
            f"{error.filename}: kept audio was not deleted: {error.strerror}"
        ) from None


def _delete_if_within(path: Path, spans: list[tuple[float, float]]) -> None:
    with suppress(FileNotFoundError):  # Another node may share the folder.
        if spans and any(since <= path.stat().st_mtime <= until for since, until in spans):
            path.unlink()


def _folders(execute: Execute) -> list[Path]:
    return [Path(path) for (path,) in execute("SELECT path FROM audio_folders", ())]


def _plain(name: str) -> str:
    """An id is the client's text, so it gives a file's name only its plain letters."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:100]


def _digest(call_id: str | None) -> str:
    """Tells apart ids with the same plain letters, and keeps a purged id out of the store."""
    return hashlib.sha256(call_id.encode()).hexdigest()[:16] if call_id else ""
