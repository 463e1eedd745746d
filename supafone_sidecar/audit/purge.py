"""Deleting calls, whole: their events, records and marks."""

from collections.abc import Iterator

from supafone_sidecar.audit.sql import SqlStore, delete_calls, log_key
from supafone_sidecar.audit.store import log_key_at

# Small transactions, so that the writer of live calls gets its turn between them.
_CALLS_AT_ONCE = 100
_OLDER = "FROM calls WHERE tenant = ? AND log < ? AND updated < ?"


def purge_calls(store: SqlStore, tenant: str, call_ids: list[str]) -> int:
    """All of them, or none if one is unknown. What a live one says later is not stored."""
    with store.writing() as execute:
        keys = sorted({log_key(execute, tenant, call_id) for call_id in call_ids})
        for key in keys:
            # Held first, or a write in flight could land after its call's events are deleted.
            execute(f"SELECT 1 FROM calls WHERE log = ?{store.row_lock}", (key,))
            delete_calls(execute, [key])
    store.scrub()
    return len(keys)


def count_older(store: SqlStore, tenant: str, before: float) -> int:
    with store.reading() as execute:
        return int(execute(f"SELECT count(*) {_OLDER}", (tenant, log_key_at(before), before))[0][0])


def purge_older(store: SqlStore, tenant: str, before: float) -> Iterator[int]:
    """Delete the calls last heard of before then. Yields how many went in each transaction."""
    values, has_deleted = (tenant, log_key_at(before), before, _CALLS_AT_ONCE), False
    oldest = f"SELECT log {_OLDER} ORDER BY log LIMIT ?{store.row_lock}"
    while True:
        with store.writing() as execute:
            keys = [key for (key,) in execute(oldest, values)]
            delete_calls(execute, keys)
        if not keys:
            break
        has_deleted = True
        yield len(keys)
    if has_deleted:
        store.scrub()
