"""Totals for the calls that started within a span: the very calls that the board lists for it."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from supafone_sidecar.audit.board import SENT, WAS_SENT
from supafone_sidecar.audit.rows import Execute, Row
from supafone_sidecar.audit.sql import SqlStore
from supafone_sidecar.audit.store import LAST_KEY, log_key_at
from supafone_sidecar.schema.errors import EventError

# Upper bounds. One more bucket takes whatever is slower.
REFLEX_LATENCY_MS = (0.25, 0.5, 1, 2, 5, 10, 25, 50)
MODEL_LATENCY_MS = (100, 250, 500, 750, 1000, 2000, 4000, 8000)
MAX_COLUMNS, MAX_GROUPS = 100, 20
COUNTS = "raised", "calls", "sent", "followed", "ignored", "leaked", "wrong"

_IN_SPAN = "calls.tenant = ? AND calls.log >= ? AND calls.log < ?"
_GROUP = "(SELECT value FROM metadata WHERE metadata.log = calls.log AND key = ?)"
_CALLS_AT_ONCE = 2000


class Columns:
    """A chart's columns. The reader gives their edges, as only it knows when its days begin."""

    def __init__(self, edges: Sequence[int]) -> None:
        steps = [after - before for before, after in pairwise(edges)]
        if not 0 < len(steps) <= MAX_COLUMNS or min(steps) <= 0 or edges[0] < 0 or edges[-1] > 1e11:
            raise EventError(f"edges: should be 2 to {MAX_COLUMNS + 1} times that increase")
        self._edges = edges

    def zeros(self) -> list[int]:
        return [0] * (len(self._edges) - 1)

    def of(self, milliseconds: int) -> int:
        return bisect_right(self._edges, milliseconds / 1000, 1, len(self._edges) - 1) - 1


def overview(
    store: SqlStore,
    tenant: str,
    since: float,
    until: float | None,
    edges: Sequence[int],
    by: str | None = None,
) -> dict[str, Any]:
    """`by` is a key of the calls' metadata, to count each of its values apart."""
    totals = _Totals(Columns(edges))
    first, end = log_key_at(since), LAST_KEY if until is None else log_key_at(until)
    while first < end:
        # A part at a time, so that memory stays flat and other readers get their turn.
        with store.reading() as execute:
            query = f"SELECT log FROM calls WHERE {_IN_SPAN} ORDER BY log LIMIT 1 OFFSET ?"
            found = execute(query, (tenant, first, end, _CALLS_AT_ONCE))
            following = found[0][0] if found else end
            totals.add(execute, (tenant, first, following), by)
        first = following
    return totals.result(by)


class _Totals:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._calls = Counter(all=0, unresolved=0, needs_person=0, sent=0)
        self._group_sizes: Counter[str | None] = Counter()
        self._by_group: dict[str | None, dict[str, Counter[str]]] = defaultdict(_by_finding)
        self._findings: dict[str, list[int]] = defaultdict(columns.zeros)
        self._effects = {
            name: columns.zeros() for name in ("followed", "ignored", "leaked", "unknown")
        }
        self._tokens = {"input": columns.zeros(), "output": columns.zeros()}
        self._reasons: Counter[str] = Counter()
        self._deliveries: Counter[str] = Counter()
        self._reflex_latency = [0] * (len(REFLEX_LATENCY_MS) + 1)
        self._model_latency = [0] * (len(MODEL_LATENCY_MS) + 1)

    def add(self, execute: Execute, span: Row, by: str | None) -> None:
        def of_calls(table: str, columns: str) -> list[Row]:
            joined = f"calls CROSS JOIN {table} t WHERE {_IN_SPAN} AND t.log = calls.log"
            return execute(f"SELECT {columns} FROM {joined}", span)

        groups: dict[int, str | None] = {}
        for key, clean, needs_person, was_sent, group in execute(
            f"SELECT log, clean, needs_person, {WAS_SENT}, {_GROUP} FROM calls WHERE {_IN_SPAN}",
            (by, *span),
        ):
            self._calls["all"] += 1
            self._calls["unresolved"] += not clean
            self._calls["needs_person"] += needs_person
            self._calls["sent"] += was_sent
            groups[key] = group
        self._group_sizes.update(groups.values())
        marks = of_calls("marks", "t.log, record_id, finding, verdict")
        wrong = {mark[:3] for mark in marks if mark[3] == "wrong"}
        raised_on: set[tuple[int, str]] = set()
        for key, record_id, names, alert, at, source, reason, delivery, effect, ms in of_calls(
            "records",
            "t.log, id, findings, alert, at, source, reason, delivery, effect, latency_ms",
        ):
            column, is_sent = self._columns.of(at), delivery in SENT
            right = [name for name in names.split() if (key, record_id, name) not in wrong]
            for name in names.split() if alert or is_sent else ():
                counts = self._by_group[groups.get(key)][name]
                if name not in right:
                    counts["wrong"] += 1
                    continue
                if alert:
                    counts["raised"] += 1
                    counts["calls"] += (key, name) not in raised_on
                    raised_on.add((key, name))
                    self._findings[name][column] += 1
                if is_sent:
                    counts["sent"] += 1
                    counts[effect] += 1
            if reason:
                self._reasons[reason] += 1
            else:
                self._deliveries[delivery] += 1
            if is_sent and (right or not names):
                self._effects[effect][column] += 1
            if source == "reflex":
                self._reflex_latency[bisect_left(REFLEX_LATENCY_MS, ms)] += 1
        for at, ms, given, made in of_calls(
            "model_replies", "at, latency_ms, input_tokens, output_tokens"
        ):
            self._model_latency[bisect_left(MODEL_LATENCY_MS, ms)] += 1
            self._tokens["input"][self._columns.of(at)] += given
            self._tokens["output"][self._columns.of(at)] += made

    def result(self, by: str | None) -> dict[str, Any]:
        whole = _by_finding()
        for findings in self._by_group.values():
            for name, counts in findings.items():
                whole[name].update(counts)
        largest = self._group_sizes.most_common(MAX_GROUPS) if by else []
        return {
            "calls": dict(self._calls),
            "by_finding": _table(whole),
            "groups": [
                {"value": value, "calls": calls, "by_finding": _table(self._by_group[value])}
                for value, calls in sorted(largest, key=lambda it: (it[0] is None, it[0]))
            ],
            "groups_left_out": max(0, len(self._group_sizes) - MAX_GROUPS),
            "findings": dict(self._findings),
            "reasons": dict(self._reasons.most_common()),
            "deliveries": dict(self._deliveries.most_common()),
            "effects": self._effects,
            "latency": {
                "reflex": {"bounds_ms": REFLEX_LATENCY_MS, "counts": self._reflex_latency},
                "model": {"bounds_ms": MODEL_LATENCY_MS, "counts": self._model_latency},
            },
            "tokens": self._tokens,
        }


def _by_finding() -> dict[str, Counter[str]]:
    return defaultdict(Counter)


def _table(findings: dict[str, Counter[str]]) -> dict[str, dict[str, int]]:
    return {name: {each: counts[each] for each in COUNTS} for name, counts in findings.items()}
