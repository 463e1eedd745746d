"""Only one process writes a call's log, whatever the leases say.

A call's row names its owner, and resuming the call takes it over. A write checks the owner inside
its own transaction, so a process that was replaced stores, and so acknowledges, nothing more.
"""

from collections.abc import Sequence

from supafone_sidecar.audit.rows import Execute, Row, insert, value_list
from supafone_sidecar.audit.store import Log
from supafone_sidecar.schema.record import CallReport

_KEYS_PER_QUERY = 4096
_RENAME = "UPDATE calls SET call_id = call_id || '~' || log WHERE tenant = ? AND call_id = ?"


def add_calls(execute: Execute, logs: Sequence[Log], owner: int) -> None:
    """An id used again names the new call; the earlier one is kept as `id~key`."""
    insert(execute, "setups (hash, body)", sorted({(x.setup.hash, x.setup.stored) for x in logs}))
    rows: list[Row] = []
    for log in logs:
        if log.replaces != 0:
            # The call that it replaces may be in this very batch.
            insert(execute, _CALLS, rows)
            rows = []
            which, key = (
                (" AND log = ?", log.replaces) if log.replaces else (" AND log <> ?", log.key)
            )
            execute(_RENAME + which, (log.tenant, log.call_id, key))
        report = CallReport(call_id=log.call_id).model_dump_json()
        place = log.key, log.tenant, log.call_id, log.setup.hash
        rows.append((*place, log.started, log.started + log.age, report, owner, log.replaces))
    insert(execute, _CALLS, rows)


def not_ours(execute: Execute, logs: Sequence[Log], ours: list[int], lock: str) -> dict[Log, bool]:
    """The logs that may not be written: True if another process has the call, False if purged.

    `ours` is this process's mark, and those of the processes that it was forked from.
    """
    refused = {}
    for start in range(0, len(logs), _KEYS_PER_QUERY):
        chunk = logs[start : start + _KEYS_PER_QUERY]
        keys = [log.key for log in chunk]
        among = f"FROM calls WHERE log IN {value_list(keys)}"
        # Counted first: fetching a row for each call would cost the loop as many lock handovers.
        owned = f"SELECT 1 {among} AND owner IN {value_list(ours)} ORDER BY log{lock}"
        if execute(f"SELECT count(*) FROM ({owned}) AS ours", [*keys, *ours])[0][0] < len(chunk):
            owners = {row[0]: row[1] for row in execute(f"SELECT log, owner {among}", keys)}
            for log in chunk:
                if owners.get(log.key) not in ours:
                    refused[log] = log.key in owners or not log.is_stored
    return refused


_CALLS = "calls (log, tenant, call_id, setup, started, updated, report, owner, replaces)"
