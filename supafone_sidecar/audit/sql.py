"""The store's queries, in the SQL that SQLite and PostgreSQL share. Placeholders are `?`."""

import os
import secrets
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from functools import cache, lru_cache
from importlib.metadata import version
from typing import Any, TypeVar

import orjson

from supafone_sidecar.audit import checkpoints, history, metadata, standing
from supafone_sidecar.audit.history import History
from supafone_sidecar.audit.ownership import add_calls, not_ours
from supafone_sidecar.audit.rows import Execute as Execute
from supafone_sidecar.audit.rows import Row as Row
from supafone_sidecar.audit.rows import batches
from supafone_sidecar.audit.rows import insert as insert
from supafone_sidecar.audit.rows import value_list as value_list
from supafone_sidecar.audit.store import LAST_KEY, MAX_PAGE, Entry, Log, Page, Store
from supafone_sidecar.audit.tables import CALL_TABLES as CALL_TABLES
from supafone_sidecar.schema.errors import ConfigError, EventError, UnknownCallError
from supafone_sidecar.schema.large_json import LARGE, to_write
from supafone_sidecar.schema.parse import event_json
from supafone_sidecar.schema.record import CallReport, ModelUse, Record
from supafone_sidecar.schema.setup import Setup

CALL_COLUMNS = "calls.log, call_id, started, updated, report"
# How long a stored message is left to the process that is sending it, unless that asks for more.
HELD_SECONDS = 10.0

_Item = TypeVar("_Item")


class SqlStore(Store):
    row_lock = ""
    """What makes a SELECT hold its rows until the transaction ends, if the engine needs it."""
    join = "group_concat"
    """The aggregate that joins texts."""

    def __init__(self) -> None:
        self._owners = {os.getpid(): _new_owner()}

    @property
    def owner(self) -> int:
        """This process's mark on the calls that it writes. A forked child has its own."""
        return self._owners.get(pid := os.getpid()) or self._owners.setdefault(pid, _new_owner())

    @abstractmethod
    def writing(self) -> AbstractContextManager[Execute]:
        """One transaction. Any failure of the engine is raised as `StoreError`."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[Execute]:
        """A connection that does not wait for the writer."""

    def scrub(self) -> None:
        """After a purge, drop whatever copies of the deleted rows the engine still holds.

        Raises `StoreError` if some remain.
        """

    def append(self, entries: Sequence[Entry], now: float | None = None) -> None:
        now = time.time() if now is None else now
        logs = list(dict.fromkeys(entry.log for entry in entries))
        rows, saved = _rows(entries, int(now * 1000)), checkpoints.rows(entries)
        with self.writing() as execute:
            add_calls(execute, [log for log in logs if not log.is_stored], self.owner)
            # This leaves out a call purged while it ran too, whose words nothing could find.
            refused = not_ours(execute, logs, list(self._owners.values()), self.row_lock)
            if refused:
                entries = [entry for entry in entries if entry.log not in refused]
                rows, saved = _rows(entries, int(now * 1000)), checkpoints.rows(entries)
            for table, values in rows.items():
                insert(execute, table, values)
            checkpoints.write(execute, saved, entries)
            _update_records(execute, entries)
            _update_calls(execute, {e.log.key: e.report for e in entries if e.report}, now)
        for log in logs:
            if refused.get(log):
                log.has_gap = log.is_taken = True
            else:
                log.is_stored = True

    def stored_among(self, tenant: str, call_ids: Sequence[str]) -> set[str]:
        query = f"SELECT call_id FROM calls {_among(call_ids)}"
        with self.reading() as execute:
            return {call_id for (call_id,) in execute(query, (tenant, *call_ids))}

    def load(self, tenant: str, call_id: str) -> tuple[Log, History] | None:
        return self._load(tenant, [call_id], None).get(call_id)

    def take_over(
        self, tenant: str, call_ids: Sequence[str], stamp: str | None = None
    ) -> dict[str, tuple[Log, History]]:
        # In the order that a writer locks them, which rules out a deadlock.
        theirs = f"SELECT log FROM calls {_among(call_ids)} AND owner <> ? ORDER BY log"
        with self.writing() as execute:
            execute(
                f"UPDATE calls SET owner = ? WHERE log IN ({theirs}{self.row_lock})",
                (self.owner, tenant, *call_ids, self.owner),
            )
        return self._load(tenant, call_ids, stamp)

    def _load(
        self, tenant: str, call_ids: Sequence[str], stamp: str | None
    ) -> dict[str, tuple[Log, History]]:
        """One statement has all of a call, unless it is longer than a page."""
        start, size, loaded = "coalesce(saved.seq, 0)", history.PAGE_EVENTS, {}
        span = f"log = calls.log AND seq > {start} AND seq <= {start} + {size}"
        query = (
            f"SELECT calls.log, call_id, started, replaces, report, setups.body, {start}, state,"
            " (SELECT coalesce(max(n), 0) FROM records WHERE log = calls.log),"
            " (SELECT coalesce(max(seq), 0) FROM events WHERE log = calls.log),"
            f" {history.PAGE_COLUMNS.format(join=self.join, span=span)}"
            " FROM calls JOIN setups ON hash = setup LEFT JOIN checkpoints AS saved"
            f" ON saved.log = calls.log AND stamp = ? {_among(call_ids)}"
        )
        with self.reading() as execute:
            for row in execute(query, (stamp or "", tenant, *call_ids)):
                key, call_id, started, replaces, report, setup, seq, state, records, last = row[:10]
                pages = [row[10:], *history.fetch(execute, self.join, key, seq + size, last)]
                log = Log(tenant, call_id, stored_setup(setup), key, started, records, True)
                log.replaces = replaces
                saved = checkpoints.unpacked(seq, stamp, state) if stamp and seq else None
                loaded[call_id] = log, History(pages, last, report, saved)
        return loaded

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


@cache
def release() -> str:
    return version("supafone-sidecar")


def _among(call_ids: Sequence[str]) -> str:
    return f"WHERE tenant = ? AND call_id IN {value_list(call_ids)}"


def _new_owner() -> int:
    return secrets.randbits(62) + 1


def as_sql(store: Store) -> SqlStore:
    if not isinstance(store, SqlStore):
        raise ConfigError(f"{store.name}: searching and purging need a SQLite or PostgreSQL store")
    return store


def delete_calls(execute: Execute, keys: Sequence[int]) -> None:
    for table in CALL_TABLES if keys else ():
        execute(f"DELETE FROM {table} WHERE log IN {value_list(keys)}", keys)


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
    return {**standing.current(report), "call_id": call_id, **times}


def stored_record(row: Row) -> Record:
    record = Record.model_validate_json(row[1])
    record.delivery, record.delivery_detail, record.effect = row[2:5]
    return record


_RECORD_COLUMNS = (
    "log, n, seq, id, tenant, at, source, findings, alert, outcome, reason, latency_ms, body,"
    " delivery, delivery_detail, effect"
)
_REPLY_COLUMNS = "log, seq, tenant, at, input_tokens, output_tokens, latency_ms"


def _rows(entries: Sequence[Entry], at: int) -> dict[str, list[Row]]:
    """What to insert, by table."""
    held = at / 1000 + HELD_SECONDS
    tags = {tag for entry in entries if entry.records or entry.updated for tag in _tags(entry)}
    return {
        "events (log, seq, body, judgment, release)": [
            (e.log.key, e.seq, event_json(e.event).decode(), e.judgment, release()) for e in entries
        ],
        metadata.TABLE: [
            row
            for e in entries
            if e.event.type == "call_start"
            for row in metadata.rows(e.log.key, e.log.tenant, e.event.metadata)
        ],
        "alerts (log, id, tenant, destination, is_urgent, held_until, body)": [
            (e.log.key, m.id, m.tenant, m.destination, int(m.is_urgent), held, m.body.decode())
            for e in entries
            for m in e.messages
            if not m.is_settled
        ],
        f"records ({_RECORD_COLUMNS})": [
            _record_row(entry, number, record, body, at)
            for entry in entries
            for number, record, body in entry.records
        ],
        "tags (log, tenant, tag)": sorted(tags),
        f"model_replies ({_REPLY_COLUMNS})": [
            _reply_row(entry, entry.event.model, at)
            for entry in entries
            if entry.event.type == "model_reply"
        ],
    }


def _record_row(entry: Entry, number: int, record: Record, body: str, at: int) -> Row:
    place = entry.log.key, number, entry.seq, record.id, entry.log.tenant, _own_time(entry, at)
    found = record.source, " ".join(record.findings), int(record.alert)
    decision = record.outcome, record.reason, record.latency_ms, body
    return *place, *found, *decision, *_follow_up(record)


def _reply_row(entry: Entry, use: ModelUse, at: int) -> Row:
    # The counts are a provider's word. One that no column can hold must not fail the batch.
    tokens = (min(max(count, 0), 2**31 - 1) for count in (use.input_tokens, use.output_tokens))
    place = entry.log.key, entry.seq, entry.log.tenant, _own_time(entry, at)
    return *place, *tokens, use.latency_ms


def _own_time(entry: Entry, at: int) -> int:
    return at - int(entry.log.age * 1000)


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


def _follow_up(record: Record) -> Row:
    detail = record.delivery_detail
    return record.delivery, detail and detail.replace("\0", ""), record.effect


def _update_records(execute: Execute, entries: Sequence[Entry]) -> None:
    latest = {(entry.log.key, record.id): record for entry in entries for record in entry.updated}
    for placeholders, values in batches([(*key, *_follow_up(r)) for key, r in latest.items()]):
        execute(
            "UPDATE records SET delivery = v.column3, delivery_detail = v.column4,"
            f" effect = v.column5 FROM (VALUES {placeholders}) AS v"
            " WHERE log = v.column1 AND id = v.column2",
            values,
        )


def _update_calls(execute: Execute, reports: dict[int, CallReport], now: float) -> None:
    rows = [
        (key, int(each.ended), int(each.needs_person), int(each.clean), _report_json(each))
        for key, each in reports.items()
    ]
    for placeholders, values in batches(rows):
        execute(
            "UPDATE calls SET updated = ?, ended = v.column2, needs_person = v.column3,"
            f" clean = v.column4, report = v.column5 FROM (VALUES {placeholders}) AS v"
            " WHERE log = v.column1",
            [now, *values],
        )
    standing.recount_marked(execute, list(reports))


def _report_json(report: CallReport) -> str:
    if not isinstance(report.metadata, LARGE):
        return report.model_dump_json()
    rest = report.model_dump(mode="json", exclude={"metadata"})
    return orjson.dumps({**rest, "metadata": to_write(report.metadata)}).decode()


@lru_cache(maxsize=256)
def stored_setup(body: str) -> Setup:
    return Setup.model_validate_json(body)


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
