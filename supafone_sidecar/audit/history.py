"""A stored call's events, each with what was made of it at the time.

A page of events is fetched as one text. Row by row, a reading thread would have to win the
interpreter lock back from a busy loop for each. A row is parsed only when it is asked for, so
that it is freed young and brings on no full garbage collection.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import orjson

from supafone_sidecar.audit.rows import Execute
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.parse import STORED_EVENTS, parse_event
from supafone_sidecar.schema.record import CallReport, Record

PAGE_EVENTS = 400

# Two columns. `{join}` is the engine's function that joins texts, and `{span}` picks the rows.
# Rows are parted by a control character, which JSON never holds as it is.
PAGE_COLUMNS = """
    (SELECT {join}('[' || seq || ',' || body || ','
        || coalesce(judgment, CASE WHEN release IS NULL THEN 'null' ELSE '{{}}' END) || ']', '\x1e')
        FROM events WHERE {span}),
    (SELECT {join}('[' || n || ',' || seq || ',"' || effect || '",' || body || ']', '\x1e')
        FROM records WHERE {span})"""

Page = tuple[str | None, str | None]


class Checkpoint(NamedTuple):
    """A call's state after one of its events, as a cache of what its log would rebuild."""

    seq: int
    stamp: str
    """Names the code that can read it."""
    state: bytes


class Past(NamedTuple):
    """One stored event."""

    event: Event
    judgment: dict[str, Any] | None
    """`None` for an event written in format 1, which kept only its records."""
    records: Sequence[Record]
    """As they were decided: before any delivery or effect."""
    effects: Mapping[str, str]
    """The effect that each of the call's records so far had in the end, by its id."""


class History(Sequence[Event]):
    """As a sequence it is the events alone. With a `checkpoint`, only those after it are here."""

    def __init__(
        self, pages: list[Page], length: int, report: str, checkpoint: Checkpoint | None = None
    ) -> None:
        self._pages, self._length, self._report = pages, length, report
        self.checkpoint = checkpoint

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, position: Any) -> Any:
        return self._first if position == 0 and self._length else self._events[position]

    def __iter__(self) -> Iterator[Event]:
        return iter(self._events)

    @property
    def report(self) -> CallReport:
        return CallReport.model_validate_json(self._report)

    def steps(self) -> Iterator[Past]:
        return steps_of(self._pages, {})

    def steps_that_count(self) -> Iterator[Past | str]:
        """Of a partial that led to nothing, and that the next event replaces, only the id."""
        effects: dict[str, str] = {}
        for page in self._pages:
            rows, decided = _rows(page, effects)
            before, row = None, next(rows, None)
            while row:
                after, is_idle = next(rows, None), not row[2] and row[0] not in decided
                if is_idle and before and after and _is_replaced(before, row, after):
                    yield row[1]["id"]
                else:
                    yield _past(row, decided, effects)
                before, row = row, after

    @cached_property
    def _first(self) -> Event:
        return next(self.steps()).event

    @cached_property
    def _events(self) -> list[Event]:
        return [past.event for past in self.steps()]


def fetch(execute: Execute, join: str, key: int, after: int, last: int) -> list[Page]:
    """The call's events from the one that follows `after`, to `last`."""
    query = "SELECT" + PAGE_COLUMNS.format(join=join, span="log = ? AND seq > ? AND seq <= ?")
    pages = []
    for start in range(after, last, PAGE_EVENTS):
        span = key, start, min(start + PAGE_EVENTS, last)
        ((events, records),) = execute(query, span * 2)
        pages.append((events, records))
    return pages


def steps_of(pages: list[Page], effects: dict[str, str]) -> Iterator[Past]:
    """`effects` is filled as they are read."""
    for page in pages:
        rows, decided = _rows(page, effects)
        yield from (_past(row, decided, effects) for row in rows)


def _rows(page: Page, effects: dict[str, str]) -> tuple[Iterator[Any], dict[int, list[Any]]]:
    decided = defaultdict(list)
    for _, seq, effect, body in _in_order(page[1]):
        decided[seq].append(body)
        effects[body["id"]] = effect
    return _in_order(page[0]), decided


def _past(row: list[Any], decided: dict[int, list[Any]], effects: dict[str, str]) -> Past:
    seq, body, judgment = row
    made = [Record.model_validate(each) for each in decided[seq]] if seq in decided else ()
    return Past(parse_event(body, STORED_EVENTS), judgment, made, effects)


def _is_replaced(before: list[Any], row: list[Any], after: list[Any]) -> bool:
    """It neither begins its turn nor ends it."""
    first, event, last = before[1], row[1], after[1]
    return (
        first.get("final") is event.get("final") is False
        and first["type"] == event["type"] == last["type"] == "transcript"
        and first["speaker"] == event["speaker"] == last["speaker"]
        and first.get("item_id") == event.get("item_id") == last.get("item_id")
        and event.get("language") == last.get("language")
        and len(first["text"].strip()) > 1
    )


def _in_order(joined: str | None) -> Iterator[Any]:
    lines = joined.split("\x1e") if joined else []
    return map(orjson.loads, sorted(lines, key=lambda line: int(line[1 : line.index(",")])))
