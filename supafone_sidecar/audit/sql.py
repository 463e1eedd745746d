"""The store's queries, in the SQL that SQLite and PostgreSQL share. Placeholders are `?`."""

import time
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, TypeVar

import orjson

from supafone_sidecar.audit.store import MAX_PAGE, Entry, Log, Page, Store
from supafone_sidecar.schema.errors import EventError, UnknownCallError
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.parse import event_json, stored_event
from supafone_sidecar.schema.record import CallReport, Record
from supafone_sidecar.schema.setup import Setup

Row = tuple[Any, ...]
Execute = Callable[[str, Sequence[Any]], list[Row]]

_Item = TypeVar("_Item")
_ROWS_PER_INSERT = 256
_CALL_COLUMNS = "log, call_id, started, updated, report"


class SqlStore(Store):
    @abstractmethod
    def writing(self) -> AbstractContextManager[Execute]:
        """One transaction. Any failure of the engine is raised as `StoreError`."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[Execute]:
        """A connection that does not wait for the writer."""

    def append(self, entries: Sequence[Entry]) -> None:
        now = time.time()
        new_logs = dict.fromkeys(entry.log for entry in entries if not entry.log.is_stored)
        reports = {entry.log.key: entry.report for entry in entries if entry.report}
        events = [(e.log.key, e.seq, event_json(e.event).decode()) for e in entries]
        records = [
            _record_row(entry, number, record, body, now)
            for entry in entries
            for number, record, body in entry.records
        ]
        with self.writing() as execute:
            for log in new_logs:
                _add_call(execute, log)
            insert(execute, "events (log, seq, body)", events)
            insert(execute, f"records ({_RECORD_COLUMNS})", records)
            for entry in entries:
                for record in entry.updated:
                    _update_record(execute, entry.log, record)
            _update_calls(execute, reports, now)
        for log in new_logs:
            log.is_stored = True

    def load(self, tenant: str, call_id: str) -> tuple[Log, list[Event]] | None:
        with self.reading() as execute:
            found = execute(
                "SELECT log, started, body, (SELECT max(n) FROM records WHERE log = calls.log)"
                " FROM calls JOIN setups ON hash = setup WHERE tenant = ? AND call_id = ?",
                (tenant, call_id),
            )
            if not found:
                return None
            key, started, setup, records = found[0]
            bodies = execute("SELECT body FROM events WHERE log = ? ORDER BY seq", (key,))
        log = Log(tenant, call_id, _setup(setup), key, started, records or 0, is_stored=True)
        return log, [stored_event(body) for (body,) in bodies]

    def calls(
        self, tenant: str, after: str | None = None, limit: int = 100
    ) -> Page[dict[str, Any]]:
        with self.reading() as execute:
            rows = execute(
                f"SELECT {_CALL_COLUMNS} FROM calls WHERE tenant = ? AND log < ?"
                " ORDER BY log DESC LIMIT ?",
                (tenant, cursor(after, 2**63 - 1), limit + 1),
            )
        return page(rows, limit, call_summary)

    def call(self, tenant: str, call_id: str) -> dict[str, Any]:
        with self.reading() as execute:
            key = log_key(execute, tenant, call_id)
            rows = execute(f"SELECT {_CALL_COLUMNS} FROM calls WHERE log = ?", (key,))
        return call_summary(rows[0])

    def events(
        self, tenant: str, call_id: str, after: str | None = None, limit: int = MAX_PAGE
    ) -> Page[dict[str, Any]]:
        with self.reading() as execute:
            rows = execute(
                "SELECT seq, body FROM events WHERE log = ? AND seq > ? ORDER BY seq LIMIT ?",
                (log_key(execute, tenant, call_id), cursor(after, 0), limit + 1),
            )
        return page(rows, limit, lambda row: orjson.loads(row[1]))

    def records(
        self, tenant: str, call_id: str, after: str | None = None, limit: int = MAX_PAGE
    ) -> Page[Record]:
        with self.reading() as execute:
            rows = execute(
                "SELECT n, body, delivery, delivery_detail, effect FROM records"
                " WHERE log = ? AND n > ? ORDER BY n LIMIT ?",
                (log_key(execute, tenant, call_id), cursor(after, 0), limit + 1),
            )
        return page(rows, limit, stored_record)


def insert(execute: Execute, table: str, rows: Sequence[Row]) -> None:
    # Many rows to a statement: each statement has to win the interpreter lock back from the loop.
    for start in range(0, len(rows), _ROWS_PER_INSERT):
        chunk = rows[start : start + _ROWS_PER_INSERT]
        execute(
            f"INSERT INTO {table} VALUES {_placeholders(chunk)} ON CONFLICT DO NOTHING",
            [value for row in chunk for value in row],
        )


def log_key(execute: Execute, tenant: str, call_id: str) -> int:
    query = "SELECT log FROM calls WHERE tenant = ? AND call_id = ?"
    found = execute(query, (tenant, call_id)) if "\0" not in call_id else []
    if not found:
        raise UnknownCallError(call_id)
    return int(found[0][0])


def cursor(after: str | None, first: int) -> int:
    if not after:
        return first
    if not (after.isascii() and after.isdigit() and len(after) < 20 and int(after) < 2**63):
        raise EventError("after: should be the `next` of an earlier page")
    return int(after)


def page(rows: list[Row], limit: int, item: Callable[[Row], _Item]) -> Page[_Item]:
    """`rows` begin with their cursor, and hold one more than `limit` if a page follows."""
    following = str(rows[limit - 1][0]) if len(rows) > limit else None
    return Page([item(row) for row in rows[:limit]], following)


def call_summary(row: Row) -> dict[str, Any]:
    _, call_id, started, updated, report = row
    times = {"started_at": _iso(started), "updated_at": _iso(updated)}
    return {**orjson.loads(report), "call_id": call_id, **times}


def stored_record(row: Row) -> Record:
    record = Record.model_validate_json(row[1])
    record.delivery, record.delivery_detail, record.effect = row[2:5]
    return record


_RECORD_COLUMNS = (
    "log, n, seq, id, tenant, at, findings, outcome, reason, body,"
    " delivery, delivery_detail, effect"
)


def _record_row(entry: Entry, number: int, record: Record, body: str, now: float) -> Row:
    log = entry.log
    decision = " ".join(record.findings), record.outcome, record.reason, body
    return log.key, number, entry.seq, record.id, log.tenant, now, *decision, *_follow_up(record)


def _follow_up(record: Record) -> Row:
    detail = record.delivery_detail
    return record.delivery, detail and detail.replace("\0", ""), record.effect


def _add_call(execute: Execute, log: Log) -> None:
    insert(execute, "setups (hash, body)", [(log.setup.hash, log.setup.stored)])
    # An id used again names the new call; the earlier one is kept as `id~key`.
    execute(
        "UPDATE calls SET call_id = call_id || '~' || log"
        " WHERE tenant = ? AND call_id = ? AND log <> ?",
        (log.tenant, log.call_id, log.key),
    )
    report = CallReport(call_id=log.call_id).model_dump_json()
    insert(
        execute,
        "calls (log, tenant, call_id, setup, started, updated, report)",
        [(log.key, log.tenant, log.call_id, log.setup.hash, log.started, log.started, report)],
    )


def _update_record(execute: Execute, log: Log, record: Record) -> None:
    execute(
        "UPDATE records SET delivery = ?, delivery_detail = ?, effect = ? WHERE log = ? AND id = ?",
        (*_follow_up(record), log.key, record.id),
    )


def _update_calls(execute: Execute, reports: dict[int, CallReport], now: float) -> None:
    rows = [
        (
            key,
            int(report.ended),
            int(report.needs_person),
            int(report.clean),
            report.model_dump_json(),
        )
        for key, report in reports.items()
    ]
    for start in range(0, len(rows), _ROWS_PER_INSERT):
        chunk = rows[start : start + _ROWS_PER_INSERT]
        execute(
            "UPDATE calls SET updated = ?, ended = v.column2, needs_person = v.column3,"
            f" clean = v.column4, report = v.column5 FROM (VALUES {_placeholders(chunk)}) AS v"
            " WHERE log = v.column1",
            [now, *(value for row in chunk for value in row)],
        )


def _placeholders(rows: Sequence[Row]) -> str:
    return ",".join(["(" + ",".join("?" * len(rows[0])) + ")"] * len(rows))


@lru_cache(maxsize=256)
def _setup(body: str) -> Setup:
    return Setup.model_validate_json(body)


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
