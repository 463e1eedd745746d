"""Finding calls: by finding, outcome, time and words, a page at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from supafone_sidecar.audit.metadata import HAS_VALUE, check_key
from supafone_sidecar.audit.search import Line, Search, shown
from supafone_sidecar.audit.sql import (
    CALL_COLUMNS,
    Execute,
    Row,
    SqlStore,
    call_summary,
    cursor,
    log_key,
    value_list,
)
from supafone_sidecar.audit.store import LAST_KEY, Page, log_key_at
from supafone_sidecar.audit.waiting import waits
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.findings import FINDINGS
from supafone_sidecar.schema.settings import unknown

SENT = ("sent", "acknowledged")
WAS_SENT = f"EXISTS (SELECT 1 FROM records r WHERE r.log = calls.log AND r.delivery IN {SENT})"
_STANDINGS = {
    "live": "ended = 0",
    "needs_person": "needs_person = 1",
    "unresolved": "clean = 0",
    "clean": "ended = 1 AND clean = 1",
    "sent": WAS_SENT,
}
OUTCOMES = (*_STANDINGS, "accepted", "suppressed", "followed", "ignored", "leaked")

# Words have no index, which would slow every write. One page reads at most this many calls.
SEARCHED_PER_PAGE = 2000
_SEARCHED_AT_ONCE = 100
_NEEDS_A_PERSON = "ended = 0 AND needs_person = 1"
_URGENT_FIRST = (_NEEDS_A_PERSON, "ended = 0 AND needs_person = 0", "ended = 1")
_ANY = "1 = 1"
_TRANSCRIPT = '{"type":"transcript"%'
_LAST_LINE_WITHIN = 200

Summary = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Filter:
    finding: str | None = None
    outcome: str | None = None
    since: float | None = None
    until: float | None = None
    """Both are seconds since 1970, and bound when a call started."""
    search: str | None = None
    """Words of a call's id, metadata, speech or whispers, as `Search` compares them."""
    metadata: tuple[tuple[str, str], ...] = ()
    """Keys and values that a call must all have. `metadata.check_key` catches a misspelt key."""

    def __post_init__(self) -> None:
        if self.outcome and self.outcome not in OUTCOMES:
            raise EventError("outcome: " + unknown("outcome", self.outcome, OUTCOMES))
        if "\0" in f"{self.finding}{self.search}{''.join(map(''.join, self.metadata))}":
            raise EventError("a filter cannot hold a NUL character")


class Count(NamedTuple):
    calls: int
    among: int | None = None
    """How many calls a search read, if it did not read them all."""


def board(
    store: SqlStore, tenant: str, wanted: Filter, after: str | None = None, limit: int = 50
) -> Page[Summary]:
    return Board(store, tenant, wanted).page(after, limit)


class Board:
    """One look at the calls that a filter lets through."""

    def __init__(self, store: SqlStore, tenant: str, wanted: Filter) -> None:
        self._store, self._tenant, self._wanted = store, tenant, wanted
        self._text = (wanted.search or "").strip()
        self._search, self._searched = Search(self._text), 0

    def page(self, after: str | None, limit: int) -> Page[Summary]:
        """Live calls that need a person, the other live ones, then the ended.

        Emergencies lead, then the longest wait; the rest are newest first. A search may give a
        short or empty page that still has a `next`.
        """
        with self._store.reading() as execute:
            rows, following = self.rows(execute, _URGENT_FIRST, after, limit)
            calls = {row[0]: call_summary(row) for row in rows}
            lines = {key: self._search.found.get(key) for key in calls}
            lines |= _last_lines(execute, [key for key, line in lines.items() if line is None])
            sent = _steers_sent(execute, list(calls))
            for key, wait in waits(execute, rows).items():
                calls[key]["waiting"] = wait.shown()
        items = [call | {"line": lines[key], "sent": sent[key]} for key, call in calls.items()]
        return Page(items, following)

    def count(self) -> Count:
        with self._store.reading() as execute:
            if self._text:
                rows, following = self.rows(execute, _URGENT_FIRST, None, LAST_KEY)
                return Count(len(rows), self._searched if following else None)
            source, values, _ = self._source(_ANY, LAST_KEY)
            return Count(execute(f"SELECT count(*) FROM {source}", values)[0][0])

    def rows(
        self, execute: Execute, sections: tuple[str, ...], after: str | None, limit: int
    ) -> tuple[list[Row], str | None]:
        found: list[Row] = []
        if self._text and not after:
            # A whole id has an index, so that call comes first however old it is.
            found += self._select(execute, _ANY, LAST_KEY, 1, self._text)
        self._searched, last = 0, after or "0"
        count = _SEARCHED_AT_ONCE if self._text else limit + 1
        for batch in self._batches(execute, sections, after or "", count):
            if self._text and batch and self._searched >= SEARCHED_PER_PAGE:
                return found, last
            if self._text:
                self._search.read(execute, [row for _, row in batch])
            for place, row in batch:
                if not self._text or (row[1] != self._text and row[0] in self._search.found):
                    if len(found) >= limit:
                        return found, last
                    found.append(row)
                last = place
            self._searched += len(batch)
        return found, None

    def _batches(
        self, execute: Execute, sections: tuple[str, ...], after: str, count: int
    ) -> Iterator[list[tuple[str, Row]]]:
        """The calls in order, each with the cursor that goes on after it."""
        given_section, _, given_place = after.partition("-")
        for number in range(cursor(given_section, 0), len(sections)):
            if sections[number] == _NEEDS_A_PERSON:
                # These are few, so they are sorted here, and a place among them is a count.
                rows = self._select(execute, _NEEDS_A_PERSON, LAST_KEY, LAST_KEY)
                wait = waits(execute, rows)
                rows.sort(key=lambda row: (row[0] not in wait, wait.get(row[0], ())))
                placed = [(f"{number}-{at}", row) for at, row in enumerate(rows, 1)]
                for start in range(cursor(given_place, 0), len(rows), count):
                    yield placed[start : start + count]
            else:
                below = cursor(given_place, LAST_KEY)
                while rows := self._select(execute, sections[number], below, count):
                    yield [(f"{number}-{row[0]}", row) for row in rows]
                    below = rows[-1][0]
            given_place = ""

    def _select(
        self, execute: Execute, section: str, below: int, count: int, call_id: str | None = None
    ) -> list[Row]:
        both = f"{section} AND {_STANDINGS.get(self._wanted.outcome or '')}"
        if any(f"{it} = 0" in both and f"{it} = 1" in both for it in ("ended", "needs_person")):
            return []
        source, values, key = self._source(section, below, call_id)
        query = f"SELECT {CALL_COLUMNS} FROM {source} ORDER BY {key} DESC LIMIT ?"
        return execute(query, [*values, count])

    def _source(
        self, section: str, below: int, call_id: str | None = None
    ) -> tuple[str, list[Any], str]:
        """A query's tables and conditions, their values, and the column that orders the calls."""
        wanted, tenant = self._wanted, self._tenant
        both = f"{section} AND {_STANDINGS.get(wanted.outcome or '', _ANY)}"
        tags = [f"finding:{wanted.finding}"] if wanted.finding else []
        if wanted.outcome and wanted.outcome not in _STANDINGS:
            tags.append(f"outcome:{wanted.outcome}")
        tables, lead, where, values = "calls", "calls", [both], list[Any]()
        if call_id is not None:
            where, values = [both, "call_id = ?"], [call_id]
        elif tags and "ended = 0" not in both:
            # Live calls are few. Among the rest, a rare tag is found from its own index.
            tables, lead = "tags CROSS JOIN calls", "tags"
            where, values = [both, "tag = ? AND calls.log = tags.log"], [tags.pop(0)]
        where += ["EXISTS (SELECT 1 FROM tags t WHERE t.log = calls.log AND t.tag = ?)"] * len(tags)
        where += [HAS_VALUE] * len(wanted.metadata)
        where += [f"{lead}.tenant = ? AND {lead}.log >= ? AND {lead}.log < ?"]
        pairs = [each for pair in wanted.metadata for each in (tenant, *pair)]
        below = below if wanted.until is None else min(below, log_key_at(wanted.until))
        values += [*tags, *pairs, tenant, log_key_at(wanted.since or 0), below]
        return f"{tables} WHERE {' AND '.join(where)}", values, f"{lead}.log"


def newest_first(
    store: SqlStore, tenant: str, wanted: Filter, after: str | None, limit: int
) -> Page[Summary]:
    with store.reading() as execute:
        rows, following = Board(store, tenant, wanted).rows(execute, (_ANY,), after, limit)
    return Page([call_summary(row) for row in rows], following)


def check_filter(store: SqlStore, tenant: str, wanted: Filter) -> None:
    """A misspelt finding or key would otherwise look like a filter that no call passes."""
    check_finding(store, tenant, wanted.finding)
    with store.reading() as execute:
        for key, _ in wanted.metadata:
            check_key(execute, tenant, key)


def each_call(store: SqlStore, tenant: str, wanted: Filter) -> Iterator[tuple[int, Summary]]:
    """Every such call's key and summary, newest first, in flat memory."""
    after = None
    while True:
        with store.reading() as execute:
            rows, after = Board(store, tenant, wanted).rows(execute, (_ANY,), after, 200)
        yield from ((row[0], call_summary(row)) for row in rows)
        if after is None:
            return


def named_calls(store: SqlStore, tenant: str, call_ids: Iterable[str]) -> list[tuple[int, Summary]]:
    """The same for calls given by id. Raises `UnknownCallError`."""
    query = f"SELECT {CALL_COLUMNS} FROM calls WHERE log = ?"
    with store.reading() as execute:
        keys = dict.fromkeys(log_key(execute, tenant, call_id) for call_id in call_ids)
        return [(key, call_summary(row)) for key in keys for row in execute(query, (key,))]


def finding_names(store: SqlStore, tenant: str) -> list[str]:
    """The built-in findings, then any of an application's own that are in the store."""
    names, tag = dict.fromkeys(FINDINGS), "finding:"
    query = "SELECT tag FROM tags WHERE tenant = ? AND tag > ? ORDER BY tag LIMIT 1"
    with store.reading() as execute:
        # One step of the index for each name, where DISTINCT would walk all of it.
        while (found := execute(query, (tenant, tag))) and found[0][0].startswith("finding:"):
            tag = found[0][0]
            names[tag.removeprefix("finding:")] = None
    return list(names)


def check_finding(store: SqlStore, tenant: str, name: str | None) -> None:
    """A misspelt finding would otherwise look like good news."""
    if name and name not in FINDINGS and name not in (known := finding_names(store, tenant)):
        raise EventError("finding: " + unknown("finding", name, known))


def live_counts(store: SqlStore, tenant: str) -> dict[str, int]:
    with store.reading() as execute:
        ((live,),) = execute("SELECT count(*) FROM calls WHERE tenant = ? AND ended = 0", (tenant,))
        query = f"SELECT {CALL_COLUMNS} FROM calls WHERE tenant = ? AND {_NEEDS_A_PERSON}"
        return {"live": live, "needs_person": len(waits(execute, execute(query, (tenant,))))}


def _steers_sent(execute: Execute, keys: list[int]) -> Counter[int]:
    query = f"SELECT log FROM records WHERE log IN {value_list(keys)} AND delivery IN {SENT}"
    return Counter(key for (key,) in (execute(query, keys) if keys else ()))


def _last_lines(execute: Execute, keys: list[int]) -> dict[int, Line]:
    if not keys:
        return {}
    rows = execute(
        "SELECT log, (SELECT body FROM events WHERE log = calls.log AND body LIKE ?"
        " AND seq > (SELECT max(seq) FROM events WHERE log = calls.log) - ?"
        f" ORDER BY seq DESC LIMIT 1) FROM calls WHERE log IN {value_list(keys)}",
        [_TRANSCRIPT, _LAST_LINE_WITHIN, *keys],
    )
    return {key: shown(orjson.loads(body)) for key, body in rows if body}
