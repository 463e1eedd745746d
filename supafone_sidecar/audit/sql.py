"""The store's queries, in the SQL that SQLite and PostgreSQL share. Placeholders are `?`."""

import time
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, TypeVar

import orjson

from supafone_sidecar.audit.store import LAST_KEY, MAX_PAGE, Entry, Log, Page, Store
from supafone_sidecar.schema.errors import ConfigError, EventError, UnknownCallError
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.parse import event_json, stored_event
from supafone_sidecar.schema.record import CallReport, ModelUse, Record
from supafone_sidecar.schema.setup import Setup

Row = tuple[Any, ...]
Execute = Callable[[str, Sequence[Any]], list[Row]]

# Every table that holds something of a call, keyed by `log`.
CALL_TABLES = ("events", "records", "tags", "model_replies", "marks", "calls")
CALL_COLUMNS = "calls.log, call_id, started, updated, report"

_Item = TypeVar("_Item")
_ROWS_PER_INSERT = 256
_KEYS_PER_QUERY = 4096


class SqlStore(Store):
    @abstractmethod
    def writing(self) -> AbstractContextManager[Execute]:
        """One transaction. Any failure of the engine is raised as `StoreError`."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[Execute]:
        """A connection that does not wait for the writer."""

    def scrub(self) -> None:
        """After a purge, drop whatever copies of the deleted rows the engine still holds."""

    def append(self, entries: Sequence[Entry], now: float | None = None) -> None:
        now = time.time() if now is None else now
        at = int(now * 1000)
        logs = dict.fromkeys(entry.log for entry in entries)
        new_logs = [log for log in logs if not log.is_stored]
        reports = {entry.log.key: entry.report for entry in entries if entry.report}
        events = [(e.log.key, e.seq, event_json(e.event).decode()) for e in entries]
        records = [
            _record_row(entry, number, record, body, at)
            for entry in entries
            for number, record, body in entry.records
        ]
        tags = {tag for entry in entries if entry.records or entry.updated for tag in _tags(entry)}
        replies = [
            _reply_row(entry, entry.event.model, at)
            for entry in entries
            if entry.event.type == "model_reply"
        ]
        with self.writing() as execute:
            for log in new_logs:
                _add_call(execute, log)
            insert(execute, "events (log, seq, body)", events)
            insert(execute, f"records ({_RECORD_COLUMNS})", records)
            insert(execute, "tags (log, tenant, tag)", sorted(tags))
            insert(execute, f"model_replies ({_REPLY_COLUMNS})", replies)
            for entry in entries:
                for record in entry.updated:
                    _update_record(execute, entry.log, record)
            _update_calls(execute, reports, now)
            # A call that was purged while it ran must leave no words that nothing can find.
            delete_calls(execute, _purged(execute, [log.key for log in logs if log.is_stored]))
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
        log = Log(tenant, call_id, stored_setup(setup), key, started, records or 0, is_stored=True)
        return log, [stored_event(body) for (body,) in bodies]

    def calls(
        self, tenant: str, after: str | None = None, limit: int = 100
    ) -> Page[dict[str, Any]]:
        with self.reading() as execute:
            rows = execute(
                f"SELECT {CALL_COLUMNS} FROM calls WHERE tenant = ? AND log < ?"
                " ORDER BY log DESC LIMIT ?",
                (tenant, cursor(after, LAST_KEY), limit + 1),
            )
        return page(rows, limit, call_summary)

    def call(self, tenant: str, call_id: str) -> dict[str, Any]:
        with self.reading() as execute:
            key = log_key(execute, tenant, call_id)
            rows = execute(f"SELECT {CALL_COLUMNS} FROM calls WHERE log = ?", (key,))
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


def as_sql(store: Store) -> SqlStore:
    if not isinstance(store, SqlStore):
        raise ConfigError(f"{store.name}: searching and purging need a SQLite or PostgreSQL store")
    return store


def insert(execute: Execute, table: str, rows: Sequence[Row]) -> None:
    # Many rows to a statement: each statement has to win the interpreter lock back from the loop.
    for start in range(0, len(rows), _ROWS_PER_INSERT):
        chunk = rows[start : start + _ROWS_PER_INSERT]
        execute(
            f"INSERT INTO {table} VALUES {_placeholders(chunk)} ON CONFLICT DO NOTHING",
            [value for row in chunk for value in row],
        )


def delete_calls(execute: Execute, keys: Sequence[int]) -> None:
    for table in CALL_TABLES if keys else ():
        execute(f"DELETE FROM {table} WHERE log IN {value_list(keys)}", keys)


def value_list(values: Sequence[Any]) -> str:
    return "(" + ",".join("?" * len(values)) + ")"


def log_key(execute: Execute, tenant: str, call_id: str) -> int:
    query = "SELECT log FROM calls WHERE tenant = ? AND call_id = ?"
    found = execute(query, (tenant, call_id)) if "\0" not in call_id else []
    if not found:
        raise UnknownCallError(call_id)
    return int(found[0][0])


def cursor(after: str | None, first: int) -> int:
    if not after:
        return first
    if not (after.isascii() and after.isdigit() and len(after) < 20 and int(after) <= LAST_KEY):
        raise EventError("after: should be the `next` of an earlier page")
    return int(after)


def page(rows: list[Row], limit: int, item: Callable[[Row], _Item]) -> Page[_Item]:
    """`rows` begin with their cursor, and hold one more than `limit` if a page follows."""
    following = str(rows[limit - 1][0]) if len(rows) > limit else None
    return Page([item(row) for row in rows[:limit]], following)


def call_summary(row: Row) -> dict[str, Any]:
    _, call_id, started, updated, report = row[:5]
    times = {"started_at": iso_time(started), "updated_at": iso_time(updated)}
    return {**orjson.loads(report), "call_id": call_id, **times}


def stored_record(row: Row) -> Record:
    record = Record.model_validate_json(row[1])
    record.delivery, record.delivery_detail, record.effect = row[2:5]
    return record


_RECORD_COLUMNS = (
    "log, n, seq, id, tenant, at, source, findings, alert, outcome, reason, latency_ms, body,"
    " delivery, delivery_detail, effect"
)
_REPLY_COLUMNS = "log, seq, tenant, at, input_tokens, output_tokens, latency_ms"


def _record_row(entry: Entry, number: int, record: Record, body: str, at: int) -> Row:
    place = entry.log.key, number, entry.seq, record.id, entry.log.tenant, at
    found = record.source, " ".join(record.findings), int(record.alert)
    decision = record.outcome, record.reason, record.latency_ms, body
    return *place, *found, *decision, *_follow_up(record)


def _reply_row(entry: Entry, use: ModelUse, at: int) -> Row:
    # The counts are a provider's word. One that no column can hold must not fail the batch.
    tokens = (min(max(count, 0), 2**31 - 1) for count in (use.input_tokens, use.output_tokens))
    return entry.log.key, entry.seq, entry.log.tenant, at, *tokens, use.latency_ms


def _tags(entry: Entry) -> Iterator[Row]:
    """What the board can filter this call by."""
    call = entry.log.key, entry.log.tenant
    for _, record, _ in entry.records:
        yield *call, "outcome:" + record.outcome
        for finding in record.findings if record.alert else ():
            yield *call, "finding:" + finding
    for record in entry.updated:
        if record.effect != "unknown":
            yield *call, "outcome:" + record.effect


def _purged(execute: Execute, keys: list[int]) -> list[int]:
    gone: list[int] = []
    for start in range(0, len(keys), _KEYS_PER_QUERY):
        chunk = keys[start : start + _KEYS_PER_QUERY]
        among = f"FROM calls WHERE log IN {value_list(chunk)}"
        # Counted first: fetching a row for each call would cost the loop as many lock handovers.
        if execute(f"SELECT count(*) {among}", chunk)[0][0] < len(chunk):
            gone += set(chunk) - {key for (key,) in execute(f"SELECT log {among}", chunk)}
    return gone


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
    return ",".join([value_list(rows[0])] * len(rows))


@lru_cache(maxsize=256)
def stored_setup(body: str) -> Setup:
    return Setup.model_validate_json(body)


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
