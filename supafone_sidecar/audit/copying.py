"""Copy one audit trail into another, such as a SQLite file into PostgreSQL."""

from collections.abc import Iterator
from dataclasses import dataclass

from supafone_sidecar.audit.rows import Execute, Row, insert
from supafone_sidecar.audit.sql import SqlStore, delete_calls
from supafone_sidecar.audit.tables import CALL_TABLES, TABLES

# Besides `log`, which comes first in each. Owners, unsent alerts and checkpoints stay behind.
COLUMNS = {
    table.name: ", ".join(name for name in table.names[1:] if name != "owner")
    for table in TABLES
    if table.name in CALL_TABLES and table.name not in ("alerts", "checkpoints")
}
_CALLS_AT_ONCE = 50


@dataclass(slots=True)
class Copied:
    calls: int = 0
    events: int = 0
    already_there: int = 0
    renamed: int = 0
    """Calls whose id the target had given to another call. They are kept as `id~key`."""


def copy_trail(source: SqlStore, target: SqlStore) -> Iterator[Copied]:
    """Every tenant's calls, each whole or not at all. Run again, it copies only what has grown."""
    with source.reading() as execute:
        folders = execute("SELECT path FROM audio_folders", ())
    with target.writing() as execute:
        insert(execute, "audio_folders (path)", folders)
    copied, after = Copied(), 0
    while calls := _next_calls(source, after):
        with target.writing() as execute:
            for tables in calls:
                _write_call(execute, tables, copied)
        after = calls[-1]["calls"][0][0]
        yield copied


def _next_calls(source: SqlStore, after: int) -> list[dict[str, list[Row]]]:
    calls = []
    with source.reading() as execute:
        query = "SELECT log, setup FROM calls WHERE log > ? ORDER BY log LIMIT ?"
        for key, setup in execute(query, (after, _CALLS_AT_ONCE)):
            tables = {
                table: execute(f"SELECT log, {columns} FROM {table} WHERE log = ?", (key,))
                for table, columns in COLUMNS.items()
            }
            tables["setups"] = execute("SELECT hash, body FROM setups WHERE hash = ?", (setup,))
            calls += [tables] if tables["calls"] else []
    return calls


def _write_call(execute: Execute, tables: dict[str, list[Row]], copied: Copied) -> None:
    key, tenant, call_id, *rest = tables["calls"][0]
    # Once a server has resumed the copy, the copy is the call, and has an owner.
    found = execute(
        "SELECT owner, (SELECT count(*) FROM events WHERE log = ?) FROM calls WHERE log = ?",
        (key, key),
    )
    if found and (found[0][0] or found[0][1] >= len(tables["events"])):
        insert(execute, f"marks (log, {COLUMNS['marks']})", tables["marks"])
        copied.already_there += 1
        return
    delete_calls(execute, [key] if found else [])
    if execute("SELECT 1 FROM calls WHERE tenant = ? AND call_id = ?", (tenant, call_id)):
        tables["calls"] = [(key, tenant, f"{call_id}~{key}", *rest)]
        copied.renamed += 1
    insert(execute, "setups (hash, body)", tables["setups"])
    for table, columns in COLUMNS.items():
        insert(execute, f"{table} (log, {columns})", tables[table])
    copied.calls += 1
    copied.events += len(tables["events"])
