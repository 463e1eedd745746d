"""Tells where one call stops and the next begins, when both have the same id.

A `call_start` that the call has not seen begins another call, unless it only adds to this one.

A `call_start` that it has seen proves nothing: a client that numbers each call from `e1` looks
just like one that resends. So the events that follow are compared with the call's own. While they
agree they are repeats. Once one differs, they were all the beginning of another call.
"""

import zlib

import orjson

from supafone_sidecar.core.call import Call
from supafone_sidecar.live.calls.sessions import Session
from supafone_sidecar.redaction.marks import ANY_MARK
from supafone_sidecar.redaction.redactor import Redact, Redactor
from supafone_sidecar.schema.events import SIGNS_OF_LIFE, CallStart, Event
from supafone_sidecar.schema.parse import large_values

MADE_UP = "auto-"
"""Begins the id of an event that came with none, and so cannot come again."""

_COMPARED = ("type", "speaker", "text", "name", "tool_call_id", "arguments", "result", "stage")
_FILLED_IN = ("today", "timezone")


class Reuse:
    __slots__ = ("_digests", "_first_id", "_redact", "_repeats", "has_start")

    def __init__(self, redact: Redact | None) -> None:
        self.has_start = False
        """The call has had its `call_start`, or was resumed and is past having one."""
        self._redact = redact
        self._first_id: str | None = None
        self._digests: dict[str, int] = {}
        self._repeats: list[Event] | None = None

    @property
    def is_in_doubt(self) -> bool:
        """The call's beginning has come again, and may prove to be another call's."""
        return self._repeats is not None

    def remember(self, masked: Event) -> None:
        if masked.type == "call_start" and not masked.continues:
            self.has_start = True
        if masked.id and not masked.id.startswith(MADE_UP):
            self._first_id = self._first_id or masked.id
            # What was masked cannot be compared, and a large value would take too long.
            # A partial need not be, since its final will.
            is_partial = masked.type == "transcript" and not masked.final
            content = masked.type if is_partial or large_values(masked) else _content(masked)
            self._digests[masked.id] = _digest(masked.type if ANY_MARK.search(content) else content)

    def next_call(self, event: Event, call: Call, session: Session | None) -> list[Event] | None:
        """The events that another call begins with, ending in this one. `None`: the same call."""
        if event.id in call.seen:
            return self._after_seen(event, call)
        if event.type == "call_start":
            return [event] if self._opens(event, call, session) else None
        if self._repeats is None or event.type not in SIGNS_OF_LIFE:
            return None
        repeats, self._repeats = self._repeats, None
        return [*repeats, event] if call.state.ended else None

    def _opens(self, start: CallStart, call: Call, session: Session | None) -> bool:
        state = call.state
        if state.ended and not state.idled:
            return True
        if start.continues or (session and session.has_joined):
            return False
        return state.ended or (self.has_start and has_past(call))

    def _after_seen(self, event: Event, call: Call) -> list[Event] | None:
        if event.id == self._first_id and (event.type == "call_start" or call.state.ended):
            self._repeats = []
        if self._repeats is None or event.id not in self._digests:
            return None
        if not self._agrees(event, self._digests[event.id]):
            return [*self._repeats, event]
        if event.type == "call_end" or len(self._repeats) > len(self._digests):
            self._repeats = None
        else:
            self._repeats.append(event)
        return None

    def _agrees(self, event: Event, digest: int) -> bool:
        if digest == _digest(event.type) or digest == _digest(_content(event)):
            return True
        masked = event.model_copy(deep=True)
        Redactor(self._redact).mask(masked)
        return digest == _digest(_content(masked))


def has_past(call: Call) -> bool:
    """Whether there is anything that another call could inherit."""
    state = call.state
    return bool(state.turns.all or state.ledger.uses or _given(state.facts))


def _content(event: Event) -> str:
    fields = [event.__dict__.get(name) for name in _COMPARED]
    if event.type == "call_start":
        fields += _given(event.facts), event.metadata
    return orjson.dumps(fields, option=orjson.OPT_SORT_KEYS).decode()


def _digest(content: str) -> int:
    """The same in every process, since it is stored in a checkpoint."""
    return zlib.crc32(content.encode())


def _given(facts: object) -> object:
    if isinstance(facts, dict):
        return {key: value for key, value in facts.items() if key not in _FILLED_IN} or None
    return facts
