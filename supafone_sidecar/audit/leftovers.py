"""Calls whose process stopped before they ended, which nothing else would take off the board."""

import orjson

from supafone_sidecar.audit.sql import SqlStore

_CALLS_AT_ONCE = 100
_QUIET = "FROM calls WHERE tenant = ? AND ended = 0 AND updated < ?"


def end_leftovers(store: SqlStore, tenant: str, before: float) -> int:
    """Report as ended some of the live calls last heard of before then. Returns how many.

    Their events and their owner stay as they are, so one that speaks again carries on.
    """
    with store.reading() as execute:
        if not execute(f"SELECT 1 {_QUIET} LIMIT 1", (tenant, before)):
            return 0
    with store.writing() as execute:
        query = f"SELECT log, report {_QUIET} ORDER BY log LIMIT ?{store.row_lock}"
        rows = execute(query, (tenant, before, _CALLS_AT_ONCE))
        for key, report in rows:
            ended = orjson.dumps({**orjson.loads(report), "ended": True}).decode()
            execute("UPDATE calls SET ended = 1, report = ? WHERE log = ?", (ended, key))
            execute("DELETE FROM checkpoints WHERE log = ?", (key,))
    return len(rows)
