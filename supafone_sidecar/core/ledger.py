"""The tool ledger: the only thing that can confirm that something was done."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import orjson

from supafone_sidecar.core.tool_kind import ToolKind, kind_of
from supafone_sidecar.core.tool_outcome import judge_result, opened
from supafone_sidecar.schema.events import ToolCall, ToolResult
from supafone_sidecar.schema.tools import ToolSpec, ToolState

_KEPT_OPEN = 2
_UNDESCRIBED = ToolKind(True, guessed=True)


@dataclass(slots=True)
class ToolUse:
    tool_call_id: str
    name: str
    arguments: Any
    writes: bool
    called_at: float
    call_event: str
    seq: int
    """The position in the call of its latest event."""
    state: ToolState = "pending"
    result_event: str | None = None
    settled_at: float | None = None
    kind: ToolKind = _UNDESCRIBED
    is_judged: bool = False
    """Its state was read from its result, as the event stated none."""
    fingerprint: str | None = None
    """Of the real arguments, where they were masked."""
    _result: Any = None

    @property
    def result(self) -> Any:
        return orjson.loads(self._result) if type(self._result) is bytes else self._result

    @result.setter
    def result(self, value: Any) -> None:
        self._result = value

    @property
    def result_json(self) -> bytes:
        return self._result if type(self._result) is bytes else orjson.dumps(self._result)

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
                known.kind = kind_of(known.name, known.arguments, self.specs.get(known.name))
                known.writes = known.kind.writes
                if known.is_judged:
                    spec = self.specs.get(known.name)
                    known.state = judge_result(known.result, None, known.writes, spec, known.kind)
                return None
            if known.state == "pending" and known.arguments == event.arguments:
                return None
        use = self._add(event.tool_call_id, event.name, event.arguments, event_id, ts, seq)
        use.fingerprint = event.fingerprint
        return use

    def settle(self, event: ToolResult, event_id: str, ts: float, seq: int) -> ToolUse | None:
        """Enter a result. A later one for the same call replaces it; the same one is `None`."""
        use = self._by_id.get(event.tool_call_id)
        if use is None:
            use = self._add(event.tool_call_id, event.name or "tool", {}, event_id, ts, seq)
        if use.kind.guessed and not use.kind.action and _is_listing(event.result):
            use.kind, use.writes = replace(use.kind, writes=False, searches=True), False
        state = event.state or judge_result(
            event.result, event.ok, use.writes, self.specs.get(use.name), use.kind
        )
        if use.result_event and state == use.state and event.result == use.result:
            return None
        use.state, use.result, use.result_event = state, event.result, event_id
        use.settled_at, use.seq = ts, seq
        use.is_judged = event.state is None and event.ok is None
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
        kind = kind_of(name, arguments, self.specs.get(name))
        use = ToolUse(tool_call_id, name, arguments, kind.writes, ts, event_id, seq, kind=kind)
        self.uses.append(use)
        if len(self.uses) > _KEPT_OPEN:
            self.uses[-_KEPT_OPEN - 1].pack()
        self._by_id[tool_call_id] = self.pending[tool_call_id] = use
        return use


def _is_listing(result: Any) -> bool:
    """A bare list of things found, which gives away a tool whose name said nothing."""
    result = opened(result)
    if isinstance(result, dict) and len(result) == 1:
        key, result = next(iter(result.items()))
        if key.lower().startswith("err"):
            return False
    return isinstance(result, list) and len(result) > 1
