"""Deleting calls, whole: their events, records, marks and kept audio."""

import time
from collections.abc import Iterator, Sequence

from supafone_sidecar.audit.kept_audio import Span, purge_audio
from supafone_sidecar.audit.rows import Row
from supafone_sidecar.audit.sql import SqlStore, delete_calls
from supafone_sidecar.audit.store import log_key_at
from supafone_sidecar.schema.errors import UnknownCallError

# Small transactions, so that the writer of live calls gets its turn between them.
_CALLS_AT_ONCE = 100
_OLDER = "FROM calls WHERE tenant = ? AND log < ? AND updated < ?"
_UNDER_THE_ID = (
    "SELECT log, started, updated FROM calls"
    " WHERE tenant = ? AND (call_id = ? OR call_id = CAST(? AS text) || '~' || log)"
)
# A file is written until its stream closes, and a live call's until it is deleted.
_AUDIO_LAG_SECONDS = 5.0


def calls_under(store: SqlStore, tenant: str, call_ids: Sequence[str]) -> dict[int, Span]:
    """Each id's call and the earlier ones under it, by key, with the audio that is theirs."""
    found: dict[int, Span] = {}
    for call_id in call_ids:
        with store.reading() as execute:
            rows = [] if "\0" in call_id else execute(_UNDER_THE_ID, (tenant, call_id, call_id))
        if not rows:
            raise UnknownCallError(call_id)
        found |= {row[0]: _audio_of(call_id, row) for row in rows}
    return found


def purge_calls(store: SqlStore, tenant: str, call_ids: Sequence[str]) -> int:
    """All of them, or none if one is unknown. What a live one says later is not stored."""
    try:
        calls = calls_under(store, tenant, call_ids)
    except UnknownCallError:
        store.scrub()  # This may be the second try of a purge that could not finish.
        raise
    # First, so that a file which cannot be deleted leaves its call there to be purged again.
    purge_audio(store, tenant, list(calls.values()))
    with store.writing() as execute:
        for key in sorted(calls):
            # Held first, or a write in flight could land after its call's events are deleted.
            execute(f"SELECT 1 FROM calls WHERE log = ?{store.row_lock}", (key,))
            delete_calls(execute, [key])
    store.scrub()
    return len(calls)


def _audio_of(asked: str, row: Row) -> Span:
    key, started, updated = row
    if asked.endswith(f"~{key}"):
        return Span(asked.removesuffix(f"~{key}"), started, updated + _AUDIO_LAG_SECONDS)
    return Span(asked, 0.0, time.time() + _AUDIO_LAG_SECONDS)


def count_older(store: SqlStore, tenant: str, before: float) -> int:
    with store.reading() as execute:
        return int(execute(f"SELECT count(*) {_OLDER}", (tenant, log_key_at(before), before))[0][0])


def purge_older(store: SqlStore, tenant: str, before: float) -> Iterator[int]:
    """Delete the calls last heard of before then. Yields how many went in each transaction."""
    purge_audio(store, tenant, [Span(None, 0.0, before)])
    values = tenant, log_key_at(before), before, _CALLS_AT_ONCE
    oldest = f"SELECT log {_OLDER} ORDER BY log LIMIT ?{store.row_lock}"
    while True:
        with store.writing() as execute:
            keys = [key for (key,) in execute(oldest, values)]
            delete_calls(execute, keys)
        if not keys:
            break
        yield len(keys)
    store.scrub()
