"""The common part of reading a runtime: fragments into turns, and tool calls to their results."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from supafone_adapters.wire.fields import Native, at, maybe_name
from supafone_adapters.wire.notes import without_note
from supafone_sidecar.core.render import HEADER
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.live.adapter import Frame, Reader
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.limits import MAX_TEXT_CHARS

# A partial ends with a clause, so that "$12." is never judged before its "50" has come.
_CLAUSE_END = re.compile(r"[.?!,;:…](?=\s)|(?<=[^\d\s])[.?!]$|[。？！，।؟]")
_FIRST_WORD = re.compile(r"\s*[^\s\d]+(?!\S)")
EXPORTED = "export:"


def said(speaker: str, text: str, final: bool = True, item: str | None = None) -> Frame:
    event = {"type": "transcript", "speaker": speaker, "text": text.strip(), "final": final}
    return event if item is None else {**event, "item_id": item}


def started(
    instructions: Any = None, tools: Any = None, facts: Any = None, metadata: Any = None
) -> Frame:
    """A `call_start` from whatever a vendor's session settings hold."""
    event: Frame = {"type": "call_start"}
    if isinstance(instructions, str) and instructions:
        event["instructions"] = instructions
    if isinstance(tools, list) and (declared := [*filter(None, map(_declared, tools))]):
        event["tools"] = declared
    if isinstance(facts, Mapping) and facts:
        event["facts"] = facts
    if isinstance(metadata, Mapping) and metadata:
        event["metadata"] = metadata
    return event


def given(text: Any, source: str = "context") -> list[Frame]:
    """What the application put in the agent's context. Our own steers come back this way too."""
    if not isinstance(text, str) or not text.strip() or text.lstrip().startswith(HEADER):
        return []
    starts = range(0, min(len(text), 10 * MAX_TEXT_CHARS), MAX_TEXT_CHARS)
    parts = (text[start : start + MAX_TEXT_CHARS] for start in starts)
    return [{"type": "knowledge", "text": part, "source": source} for part in parts]


def tools_shown(every: bool) -> Frame:
    return {"type": "call_start", "sees_every_tool": every}


def ended(reason: str | None = None) -> Frame:
    return {"type": "call_end", "reason": reason} if reason else {"type": "call_end"}


def dated(events: list[Frame], ts: float | str | None) -> list[Frame]:
    return events if ts is None else [{"ts": ts, **event} for event in events]


def _declared(tool: Any) -> Frame | None:
    name = maybe_name(tool, "name", "function.name")
    about = at(tool, "description") or at(tool, "function.description")
    return (
        {"name": name, "description": about if isinstance(about, str) else None} if name else None
    )


@dataclass(slots=True)
class _Utterance:
    text: str = ""
    told: int = 0


class WireReader(Reader):
    """Reads both directions of a connection: tool results are usually the application's."""

    uneventful: ClassVar[Collection[str]] = ()
    """Kinds that are known and tell us nothing, so that they are not counted as skipped."""
    pause_seconds: ClassVar[float | None] = None
    """Where a turn has no sure end, it is over after this long without a new fragment."""
    hides_tools = False
    """Some tools may run with no sign on the live feed. The call is told before any speech."""
    exports: ClassVar[Collection[str]] = ()
    """Kinds that hold a whole call, with every tool in it."""

    def __init__(self) -> None:
        self.open_tools: dict[str, str] = {}
        self.fragments = 0
        self._tool_names: dict[str, str] = {}
        self._open: dict[tuple[str, str | None], _Utterance] = {}
        self._was_heard_live = False

    def read(self, native: Mapping[str, Any]) -> list[Frame] | None:
        if not isinstance(native, Mapping):
            raise EventError(f"an event is a JSON object, not {type(native).__name__}")
        kind = self.kind(native)
        if kind in self.uneventful:
            return []
        try:
            events = self.take(kind, native)
        except EventError as error:
            raise EventError(f"{kind}: {error}" if kind else str(error)) from None
        is_live = self.hides_tools and kind not in self.exports
        if is_live and events and any(event["type"] == "transcript" for event in events):
            self.hides_tools = False
            return [tools_shown(False), *events]
        return events

    def kind(self, native: Native) -> str:
        return maybe_name(native, "type") or ""

    def take(self, kind: str, native: Native) -> list[Frame] | None:
        return None

    def finish(self) -> list[Frame]:
        return [event for key in list(self._open) for event in self.close(*key)]

    def resume(self, event_ids: Collection[str], turns: Sequence[Turn]) -> None:
        self._was_heard_live = any(not turn.event_id.startswith(EXPORTED) for turn in turns)

    def grow(self, speaker: str, fragment: str, item: str | None = None) -> list[Frame]:
        """Add to a turn in progress; a partial comes out as it begins and after each clause."""
        turn = self._open.setdefault((speaker, item), _Utterance())
        searched = max(turn.told, len(turn.text) - 1)
        turn.text = (turn.text + fragment)[:MAX_TEXT_CHARS]
        self.fragments += 1
        ends = [found.end() for found in _CLAUSE_END.finditer(turn.text, searched)]
        if not ends and not turn.told and turn.text.strip():
            # The call has to know that a turn has begun: a later steer cannot be judged by it.
            first = _FIRST_WORD.match(turn.text)
            turn.told = first.end() if first else 1
            return [said(speaker, first[0] if first else "…", False, item)]
        if not ends:
            return []
        turn.told = ends[-1]
        return [said(speaker, turn.text[: turn.told], False, item)]

    def close(self, speaker: str, item: str | None = None, text: str | None = None) -> list[Frame]:
        """End a turn, with the runtime's own final text where it gives one."""
        turn = self._open.pop((speaker, item), _Utterance())
        final = turn.text if text is None else text
        return [said(speaker, final, True, item)] if final.strip() or turn.told else []

    def abandon(self, speaker: str, item: str | None = None) -> None:
        """Forget a turn that will never be confirmed, so that it is never made final."""
        self._open.pop((speaker, item), None)

    def is_speaking(self, speaker: str) -> bool:
        return any(who == speaker for who, _ in self._open)

    def cut_off(self) -> list[Frame]:
        return [*self.close("agent"), {"type": "interruption"}]

    def called(self, tool_call_id: str, name: str, arguments: Any) -> list[Frame]:
        """Nothing the second time: runtimes tell of one tool call in several events."""
        if tool_call_id in self._tool_names:
            return []
        self._tool_names[tool_call_id] = self.open_tools[tool_call_id] = name
        call = {"tool_call_id": tool_call_id, "name": name, "arguments": arguments or {}}
        return [{"type": "tool_call", **call}]

    def forget_tool(self, tool_call_id: str) -> None:
        """For a runtime that uses an id again."""
        self._tool_names.pop(tool_call_id, None)

    def returned(
        self, tool_call_id: str, result: Any, name: str | None = None, failed: bool = False
    ) -> list[Frame]:
        """A runtime's "no error" only means that the tool returned, so `ok` is never true."""
        self.open_tools.pop(tool_call_id, None)
        event = {
            "type": "tool_result",
            "tool_call_id": tool_call_id,
            "name": self._tool_names.get(tool_call_id, name),
            "result": without_note(result),
        }
        return [{**event, "ok": False} if failed else event]

    def lost(self, tool_call_ids: Iterable[str], state: str = "cancelled") -> list[Frame]:
        """Settle tool calls whose result will not be seen."""
        waiting = [each for each in tool_call_ids if each in self.open_tools]
        return [{**self.returned(each, None)[0], "state": state} for each in waiting]

    def exported(self, events: list[Frame]) -> list[Frame]:
        """A whole call at once. Ids go by position, so that a second copy adds nothing."""
        numbered = [{**event, "id": f"{EXPORTED}{n}"} for n, event in enumerate(events)]
        if self._was_heard_live:
            return [event for event in numbered if event["type"] == "call_end"]
        return numbered
