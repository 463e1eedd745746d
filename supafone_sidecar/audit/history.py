"""A stored call's events, each with what was made of it at the time.

A page of events is fetched as one text. Row by row, a reading thread would have to win the
interpreter lock back from a busy loop for each. Nothing is parsed until it is asked for.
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

# `{join}` is the engine's function that joins texts.
_PAGE = """SELECT
    (SELECT {join}('[' || seq || ',' || body || ','
        || coalesce(judgment, CASE WHEN release IS NULL THEN 'null' ELSE '{{}}' END) || ']', ',')
        FROM events WHERE log = ? AND seq > ? AND seq <= ?),
    (SELECT {join}('[' || n || ',' || seq || ',"' || effect || '",' || body || ']', ',')
        FROM records WHERE log = ? AND seq > ? AND seq <= ?)"""

Page = tuple[str | None, str | None]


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
    """As a sequence it is the events alone."""

    def __init__(self, pages: list[Page], length: int, report: str) -> None:
        self._pages, self._length, self._report = pages, length, report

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

    @cached_property
    def _first(self) -> Event:
        return next(self.steps()).event

    @cached_property
    def _events(self) -> list[Event]:
        return [past.event for past in self.steps()]


def fetch(execute: Execute, join: str, key: int, after: int, last: int) -> list[Page]:
    """The call's events from the one that follows `after`, to `last`."""
    query, pages = _PAGE.format(join=join), []
    for start in range(after, last, PAGE_EVENTS):
        span = key, start, min(start + PAGE_EVENTS, last)
        ((events, records),) = execute(query, span * 2)
        pages.append((events, records))
    return pages


def steps_of(pages: list[Page], effects: dict[str, str]) -> Iterator[Past]:
    """`effects` is filled as they are read."""
    for events, records in pages:
        decided = defaultdict(list)
        for _, seq, effect, body in _in_order(records):
            decided[seq].append(body)
            effects[body["id"]] = effect
        for seq, body, judgment in _in_order(events):
            made = [Record.model_validate(each) for each in decided[seq]] if seq in decided else ()
            yield Past(parse_event(body, STORED_EVENTS), judgment, made, effects)


def _in_order(joined: str | None) -> list[Any]:
    return sorted(orjson.loads(f"[{joined or ''}]"), key=lambda row: row[0])
