"""From one format to the next, inside a transaction that the engine has opened and locked."""

import orjson

from supafone_sidecar.audit import metadata, standing
from supafone_sidecar.audit.rows import Execute, insert
from supafone_sidecar.audit.tables import FORMAT, Engine, statements

_CALLS_AT_ONCE = 1000
# An adapter may send a second `call_start` soon after the first event. None comes late.
_STARTS_WITHIN = 20


def migrate(execute: Execute, engine: Engine, version: int) -> None:
    for following in range(version + 1, FORMAT + 1):
        for statement in statements(engine, following):
            execute(statement, ())
        if following == 2:
            _index_metadata(execute)
            marked = execute("SELECT DISTINCT log FROM marks", ())
            standing.recount_marked(execute, [key for (key,) in marked])


def _index_metadata(execute: Execute) -> None:
    after = 0
    while keys := execute(
        "SELECT log FROM calls WHERE log > ? ORDER BY log LIMIT ?", (after, _CALLS_AT_ONCE)
    ):
        starts = execute(
            "SELECT calls.log, tenant, body FROM calls CROSS JOIN events"
            " WHERE calls.log > ? AND calls.log <= ? AND events.log = calls.log AND seq <= ?"
            " AND body LIKE ? ORDER BY 1, seq",
            (after, keys[-1][0], _STARTS_WITHIN, '{"type":"call_start"%'),
        )
        rows = [
            row
            for key, tenant, body in starts
            for row in metadata.rows(key, tenant, orjson.loads(body).get("metadata"))
        ]
        insert(execute, metadata.TABLE, rows)
        after = keys[-1][0]
