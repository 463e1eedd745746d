"""The tool ledger: the only thing that can confirm that something was done."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from supafone_sidecar.schema.events import ToolCall, ToolResult
from supafone_sidecar.schema.large_json import loads, text_of
from supafone_sidecar.schema.readings import Cause, Reading, ToolKind
from supafone_sidecar.schema.tools import ToolSpec, ToolState

_KEPT_OPEN = 2
_UNDESCRIBED = ToolKind(guessed=True)


@dataclass(slots=True)
class ToolUse:
    tool_call_id: str
    name: str
    arguments: Any
    called_at: float
    call_event: str
    seq: int
    """The position in the call of its latest event."""
    state: ToolState = "pending"
    result_event: str | None = None
    settled_at: float | None = None
    kind: ToolKind = _UNDESCRIBED
    cause: Cause | None = None
    passed: bool = False
    """Its result is a clear yes."""
    backs: dict[str, float] = field(default_factory=dict)
    replaces: list[str] = field(default_factory=list)
    fingerprint: str | None = None
    """Of the real arguments, where they were masked."""
    _result: Any = None

    @property
    def writes(self) -> bool:
        return self.kind.role == "write"

    @property
    def is_done(self) -> bool:
        """Whether the agent may say so. A result that went unread is no ground to accuse it."""
        return self.state == "succeeded" or self.cause in ("already_done", "unread")

    def take(self, reading: Reading | None) -> None:
        if reading and reading.kind:
            self.kind, self.backs, self.replaces = reading.kind, reading.backs, reading.replaces

    @property
    def result(self) -> Any:
        return loads(self._result) if type(self._result) is bytes else self._result

    @result.setter
    def result(self, value: Any) -> None:
        self._result = value

    @property
    def result_json(self) -> bytes:
        return self._result if type(self._result) is bytes else text_of(self._result)

    def pack(self) -> None:
        """As JSON text a result takes a quarter of the memory, and older ones are seldom read."""
        if isinstance(self._result, dict | list):
            self._result = bytes(memoryview(self.result_json))  # Without the encoder's spare room.


class Ledger:
    __slots__ = ("_by_id", "pending", "specs", "uses", "write_settled_seq")

    def __init__(self) -> None:
        self.specs: dict[str, ToolSpec] = {}
        self.uses: list[ToolUse] = []
        self.pending: dict[str, ToolUse] = {}
        self.write_settled_seq = 0
        self._by_id: dict[str, ToolUse] = {}

    def declare(self, specs: Iterable[ToolSpec]) -> None:
        """What was declared first stands; a later declaration only fills its gaps."""
        for spec in specs:
            known = self.specs.get(spec.name)
            if known is not None:
                declared = {name: value for name, value in known if value is not None}
                spec = spec.model_copy(update=declared)
            self.specs[spec.name] = spec

    def open(self, event: ToolCall, event_id: str, ts: float, seq: int) -> ToolUse | None:
        """Enter a tool call. `None` means that it is in the ledger already."""
        known = self._by_id.get(event.tool_call_id)
        if known is not None and known.name == event.name:
            if known.call_event == known.result_event:
                # Its result overtook it on the way here.
                known.arguments, known.call_event = event.arguments, event_id
                known.fingerprint = event.fingerprint
                known.take(event.reading)
                if known.kind.role == "read" and known.state in ("cancelled", "unknown"):
                    # It was judged as a write's. To a read, such words are only data.
                    known.state, known.cause = "succeeded", None
                return None
            if known.state == "pending" and known.arguments == event.arguments:
                return None
        use = self._add(event.tool_call_id, event.name, event.arguments, event_id, ts, seq)
        use.fingerprint = event.fingerprint
        use.take(event.reading)
        return use

    def settle(self, event: ToolResult, event_id: str, ts: float, seq: int) -> ToolUse | None:
        """Enter a result. A later one for the same call replaces it; the same one is `None`."""
        use = self._by_id.get(event.tool_call_id)
        if use is None:
            use = self._add(event.tool_call_id, event.name or "tool", {}, event_id, ts, seq)
            use.take(event.reading)
        assert event.reading and event.reading.state
        state = event.reading.state
        if use.result_event and state == use.state and event.result == use.result:
            return None
        use.state, use.result, use.result_event = state, event.result, event_id
        use.settled_at, use.seq = ts, seq
        use.cause, use.passed = event.reading.cause, event.reading.passed
        self.pending.pop(use.tool_call_id, None)
        if use.writes:
            self.write_settled_seq = seq
        return use

    def recent(self, window: int = 40) -> Iterator[ToolUse]:
        """The last `window` tool calls, newest first."""
        return iter(self.uses[: -window - 1 : -1])

    def _add(
        self, tool_call_id: str, name: str, arguments: Any, event_id: str, ts: float, seq: int
    ) -> ToolUse:
        use = ToolUse(tool_call_id, name, arguments, ts, event_id, seq)
        self.uses.append(use)
        if len(self.uses) > _KEPT_OPEN:
            self.uses[-_KEPT_OPEN - 1].pack()
        self._by_id[tool_call_id] = self.pending[tool_call_id] = use
        return use
