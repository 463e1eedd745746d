"""Finding calls: by finding, outcome, time and words, a page at a time."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from supafone_sidecar.audit.metadata import HAS_VALUE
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
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.findings import FINDINGS
from supafone_sidecar.schema.settings import unknown

_STANDINGS = {
    "live": "ended = 0",
    "needs_person": "needs_person = 1",
    "unresolved": "clean = 0",
    "clean": "ended = 1 AND clean = 1",
}
OUTCOMES = (*_STANDINGS, "accepted", "suppressed", "followed", "ignored", "leaked")

# Words have no index, which would slow every write. One page reads at most this many calls.
SEARCHED_PER_PAGE = 2000
_SEARCHED_AT_ONCE = 100
_URGENT_FIRST = ("ended = 0 AND needs_person = 1", "ended = 0 AND needs_person = 0", "ended = 1")
_ANY = "1 = 1"
_TRANSCRIPT = '{"type":"transcript"%'
_LINE_CHARS = 160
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
    """Part of a call's id, or of something said or whispered on it, in any case."""
    metadata: tuple[tuple[str, str], ...] = ()
    """Keys and values that a call must all have. `metadata.check_key` catches a misspelt key."""

    def __post_init__(self) -> None:
        if self.outcome and self.outcome not in OUTCOMES:
            raise EventError("outcome: " + unknown("outcome", self.outcome, OUTCOMES))
        if "\0" in f"{self.finding}{self.search}{''.join(map(''.join, self.metadata))}":
            raise EventError("a filter cannot hold a NUL character")


def board(
    store: SqlStore, tenant: str, wanted: Filter, after: str | None = None, limit: int = 50
) -> Page[Summary]:
    """Live calls that need a person, the other live ones, then the ended; newest first in each.

    A search may give a short or empty page that still has a `next`.
    """
    with store.reading() as execute:
        rows, following = _page(execute, tenant, wanted, _URGENT_FIRST, after, limit)
        lines = _last_lines(execute, [row[0] for row, line in rows if line is None])
    calls = [{**call_summary(row), "line": line or lines.get(row[0])} for row, line in rows]
    return Page(calls, following)


def each_call(store: SqlStore, tenant: str, wanted: Filter) -> Iterator[tuple[int, Summary]]:
    """Every such call's key and summary, newest first, in flat memory."""
    after = None
    while True:
        with store.reading() as execute:
            rows, after = _page(execute, tenant, wanted, (_ANY,), after, 200)
        yield from ((row[0], call_summary(row)) for row, _ in rows)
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
        query = "SELECT count(*), sum(needs_person) FROM calls WHERE tenant = ? AND ended = 0"
        ((live, needs_person),) = execute(query, (tenant,))
    return {"live": live, "needs_person": int(needs_person or 0)}


def _page(
    execute: Execute,
    tenant: str,
    wanted: Filter,
    sections: tuple[str, ...],
    after: str | None,
    limit: int,
) -> tuple[list[tuple[Row, Summary | None]], str | None]:
    given_section, _, given_key = (after or "").partition("-")
    section, below = cursor(given_section, 0), cursor(given_key, LAST_KEY)
    search = (wanted.search or "").strip()
    found: list[tuple[Row, Summary | None]] = []
    if search:
        # A whole id has an index, so that call comes first however old it is.
        for where in sections if not after else ():
            found += [
                (row, None) for row in _rows(execute, tenant, wanted, where, below, 1, search)
            ]
    searched, last = 0, f"{section}-{below}"
    while section < len(sections):
        count = _SEARCHED_AT_ONCE if search else limit + 1 - len(found)
        rows = _rows(execute, tenant, wanted, sections[section], below, count)
        lines = _matching_lines(execute, [row[0] for row in rows], search) if search else {}
        for row in rows:
            is_in_id = search.casefold() in row[1].casefold()
            if row[1] != search and (is_in_id or row[0] in lines):
                if len(found) >= limit:
                    return found, last
                found.append((row, lines.get(row[0])))
            below, last = row[0], f"{section}-{row[0]}"
        searched += len(rows)
        if len(rows) < count:
            section, below = section + 1, LAST_KEY
        elif searched >= SEARCHED_PER_PAGE:
            return found, last
    return found, None


def _rows(
    execute: Execute,
    tenant: str,
    wanted: Filter,
    section: str,
    below: int,
    count: int,
    call_id: str | None = None,
) -> list[Row]:
    standing = _STANDINGS.get(wanted.outcome or "", _ANY)
    both = f"{section} AND {standing}"
    if any(f"{flag} = 0" in both and f"{flag} = 1" in both for flag in ("ended", "needs_person")):
        return []
    tags = [f"finding:{wanted.finding}"] if wanted.finding else []
    if wanted.outcome and wanted.outcome not in _STANDINGS:
        tags.append(f"outcome:{wanted.outcome}")
    source, lead, where, values = "calls", "calls", [both], list[Any]()
    if call_id is not None:
        where, values = [both, "call_id = ?"], [call_id]
    elif tags and "ended = 0" not in both:
        # Live calls are few. Among the rest, a rare tag is found from its own index.
        source, lead = "tags CROSS JOIN calls", "tags"
        where, values = [both, "tag = ? AND calls.log = tags.log"], [tags.pop(0)]
    where += ["EXISTS (SELECT 1 FROM tags t WHERE t.log = calls.log AND t.tag = ?)"] * len(tags)
    where += [HAS_VALUE] * len(wanted.metadata)
    pairs = [each for pair in wanted.metadata for each in (tenant, *pair)]
    first = log_key_at(wanted.since or 0)
    below = below if wanted.until is None else min(below, log_key_at(wanted.until))
    return execute(
        f"SELECT {CALL_COLUMNS} FROM {source} WHERE {' AND '.join(where)} AND {lead}.tenant = ?"
        f" AND {lead}.log >= ? AND {lead}.log < ? ORDER BY {lead}.log DESC LIMIT ?",
        [*values, *tags, *pairs, tenant, first, below, count],
    )


def _matching_lines(execute: Execute, keys: list[int], search: str) -> dict[int, Summary]:
    if not keys:
        return {}
    # SQL only narrows it down: it sees JSON escapes, and SQLite folds the case of ASCII alone.
    pattern = re.sub("[^a-z0-9 ]+", "%", "".join(c if c.isascii() else "%" for c in search).lower())
    words = re.compile(re.escape(search), re.IGNORECASE)
    lines: dict[int, Summary] = {}
    for key, body in execute(
        f"SELECT log, body FROM events WHERE log IN {value_list(keys)} AND lower(body) LIKE ?"
        " ORDER BY log, seq",
        [*keys, f'%"text":"%{pattern}%'],
    ):
        event = orjson.loads(body)
        if match := words.search(event.get("text", "")):
            lines[key] = _line(event, match.start())
    return lines


def _last_lines(execute: Execute, keys: list[int]) -> dict[int, Summary]:
    if not keys:
        return {}
    rows = execute(
        "SELECT log, (SELECT body FROM events WHERE log = calls.log AND body LIKE ?"
        " AND seq > (SELECT max(seq) FROM events WHERE log = calls.log) - ?"
        f" ORDER BY seq DESC LIMIT 1) FROM calls WHERE log IN {value_list(keys)}",
        [_TRANSCRIPT, _LAST_LINE_WITHIN, *keys],
    )
    return {key: _line(orjson.loads(body)) for key, body in rows if body}


def _line(event: dict[str, Any], around: int = 0) -> Summary:
    start = max(0, around - _LINE_CHARS // 4)
    text = event["text"][start : start + _LINE_CHARS]
    return {"speaker": event.get("speaker", event["type"]), "text": "…" * (start > 0) + text}
