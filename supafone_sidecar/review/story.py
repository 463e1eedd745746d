"""One call as the page tells it: masked lines, with each finding beside its evidence."""

from dataclasses import dataclass, field

import orjson

from supafone_sidecar.core.decisions import Step
from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.render import HEADER, render
from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.review.marks import write_behind
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.record import Record

_TEXT_CHARS, _VALUE_CHARS = 3000, 600


@dataclass(slots=True)
class Found:
    name: str
    record_id: str
    steer: str
    """Empty where none would have been sent."""
    why_not: str
    evidence: list[int]
    """Positions among the call's lines."""


@dataclass(slots=True)
class Line:
    who: str
    """`caller`, `agent` or `tool`."""
    ts: float
    text: str = ""
    arguments: str = ""
    result: str = ""
    verdict: str = ""
    after: str = ""
    """For the agent's turn, the write that had just succeeded."""
    found: list[Found] = field(default_factory=list)


class Story:
    """A watcher of one call."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self._keys: dict[tuple[str, str], int] = {}
        self._events: dict[str, int] = {}

    def __call__(self, call: LiveCall, event: Event, step: Step) -> None:
        state = call.core.state
        turn, use = state.turn, state.tool
        if event.type == "transcript" and turn and turn.event_id == event.id:
            line = self._line(turn.speaker, turn.key, state.event_id, turn.ts)
            line.text = _short(turn.text, _TEXT_CHARS)
            line.after = (write_behind(state) or "") if turn.speaker == "agent" else ""
        elif use and event.id in (use.call_event, use.result_event):
            _describe(self._line("tool", use.call_event, state.event_id, use.called_at), use)
        for record in step.records:
            if record.alert and self.lines:
                self._place(record)

    def _line(self, who: str, key: str, event_id: str, ts: float) -> Line:
        position = self._events[event_id] = self._keys.setdefault((who, key), len(self.lines))
        if position == len(self.lines):
            self.lines.append(Line(who, ts))
        return self.lines[position]

    def _place(self, record: Record) -> None:
        evidence = [self._events[each] for each in record.evidence if each in self._events]
        # What a timer or the call's end raised belongs with what it is about.
        at = self._events.get(record.trigger, max(evidence, default=len(self.lines) - 1))
        if "unkept_promise" in record.findings:
            at = min(evidence, default=at)
        steer = render(record.directive).removeprefix(HEADER).strip() if record.directive else ""
        others = sorted(set(evidence) - {at})
        self.lines[at].found += [
            Found(name, record.id, steer, record.detail or "", others) for name in record.findings
        ]


def _describe(line: Line, use: ToolUse) -> None:
    line.text, line.verdict = use.name, use.state
    line.arguments = _value(use.arguments) if use.arguments else ""
    line.result = _value(use.result) if use.result_event else ""


def _value(value: object) -> str:
    return _short(value if isinstance(value, str) else orjson.dumps(value).decode(), _VALUE_CHARS)


def _short(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit] + "…"
