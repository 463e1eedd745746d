"""One call for the console, from a cursor on: its events, what they led to, and what came of it."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import orjson

from supafone_sidecar.audit import metadata
from supafone_sidecar.audit.history import fetch, steps_of
from supafone_sidecar.audit.marks import marks_of
from supafone_sidecar.audit.sql import (
    CALL_COLUMNS,
    Row,
    SqlStore,
    call_summary,
    log_key,
    stored_setup,
)
from supafone_sidecar.audit.waiting import waits
from supafone_sidecar.live.history.timeline import Note, Timeline
from supafone_sidecar.schema.errors import UnknownCallError

PAGE_EVENTS = 500
_KEPT_CALLS, _KEPT_EVENTS = 32, 200_000
_EVENTS = "SELECT seq, body FROM events WHERE log = ? AND seq > ? ORDER BY seq LIMIT ?"


@dataclass(slots=True)
class _Replayed:
    timeline: Timeline
    notes: list[Note] = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)


class CallPages:
    """Keeps the replay of the calls being watched, so that a poll replays only what is new."""

    def __init__(self) -> None:
        self._replayed: OrderedDict[tuple[str, int], _Replayed] = OrderedDict()
        self._lock = threading.Lock()

    def page(
        self,
        store: SqlStore,
        tenant: str,
        call_id: str,
        after: int,
    ) -> dict[str, Any]:
        with store.reading() as execute:
            key = log_key(execute, tenant, call_id)
            # Before the events, so that a page which says "ended" also holds the end.
            calls = execute(
                f"SELECT {CALL_COLUMNS}, body FROM calls JOIN setups ON hash = setup WHERE log = ?",
                (key,),
            )
            events = execute(_EVENTS, (key, after, PAGE_EVENTS))
            last = events[-1][0] if events else after
            records = execute(
                "SELECT seq, body FROM records WHERE log = ? AND seq > ? AND seq <= ? ORDER BY n",
                (key, after, last),
            )
            follow_ups = execute(
                "SELECT id, delivery, delivery_detail, effect FROM records"
                " WHERE log = ? AND outcome = 'accepted' ORDER BY n",
                (key,),
            )
            marks = marks_of(execute, key)
            given = metadata.of_calls(execute, [key])[key]
            wait = waits(execute, [row[:5] for row in calls]).get(key)
        if not calls:
            raise UnknownCallError(call_id)
        setup = stored_setup(calls[0][-1])
        notes = []
        if events:
            replayed = self._replay_of((tenant, key), lambda: Timeline(call_id, setup))
            notes = _notes(replayed, store, key, events)
        names = "id", "delivery", "delivery_detail", "effect"
        return {
            "log": str(key),
            "report": call_summary(calls[0]) | {"waiting": wait and wait.shown()},
            "setup": {
                "scenario": setup.scenario.name,
                "runtime": setup.runtime,
                "mode": setup.mode,
            },
            "events": [
                {"seq": seq, "event": orjson.Fragment(body), **note}
                for (seq, body), note in zip(events, notes, strict=False)
            ],
            "records": [{"seq": seq, "record": orjson.Fragment(body)} for seq, body in records],
            "follow_ups": [dict(zip(names, row, strict=True)) for row in follow_ups],
            "marks": marks,
            "metadata": given,
            "after": last,
            "more": len(events) == PAGE_EVENTS,
        }

    def _replay_of(self, which: tuple[str, int], begin: Callable[[], Timeline]) -> _Replayed:
        with self._lock:
            kept = self._replayed
            replayed = kept[which] = kept.pop(which) if which in kept else _Replayed(begin())
            while len(kept) > _KEPT_CALLS or (
                len(kept) > 1 and sum(len(each.notes) for each in kept.values()) > _KEPT_EVENTS
            ):
                kept.popitem(last=False)
            return replayed


def _notes(replayed: _Replayed, store: SqlStore, key: int, events: list[Row]) -> list[Note]:
    first, last, notes = events[0][0], events[-1][0], replayed.notes
    with replayed.lock:
        with store.reading() as execute:
            pages = fetch(execute, store.join, key, len(notes), last)
        notes += (note for _, note in replayed.timeline.notes(steps_of(pages, {})))
        return notes[first - 1 : last]
