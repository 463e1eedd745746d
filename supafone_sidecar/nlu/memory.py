"""What the read step remembers of a call: just enough to read its next event."""

from collections import deque
from dataclasses import dataclass

from supafone_sidecar.nlu import inputs
from supafone_sidecar.nlu.encoder import shared_encoder
from supafone_sidecar.nlu.texts import Text
from supafone_sidecar.nlu.toolbox import Toolbox
from supafone_sidecar.schema.events import Event, ToolCall, ToolResult, Transcript
from supafone_sidecar.schema.readings import Reading, ToolKind

_WRITES_KEPT, _OTHERS_KEPT, _SAID_KEPT, _HEARD_KEPT = 16, 6, 8, 4
_MAY_NEED_A_TOOL, _ASKS = 0.3, 0.5


@dataclass(slots=True)
class Use:
    name: str
    kind: ToolKind
    attempt: Text
    evidence: Text
    """The attempt, with its result if that was a success."""
    is_news: bool = False
    """A write that has succeeded since the agent's last turn."""


class Memory:
    __slots__ = ("_toolbox", "asked", "awaiting", "facts", "heard", "uses")

    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        self.uses: dict[str, Use] = {}
        """By tool call id."""
        self.facts: Text | None = None
        self.awaiting: dict[str, Text] = {}
        """Claims and promises that a later tool call may make true, by key."""
        self.asked: dict[str, Text] = {}
        self.heard: deque[tuple[str, Text]] = deque(maxlen=_HEARD_KEPT)
        """How the caller's last turns began, with their event ids."""

    def take(self, event: Event, is_past: bool) -> None:
        if event.type == "transcript":
            said = self._take_turn(event, event.reading) if event.final and event.reading else []
            for each in () if is_past else said:  # A resumed call has had nothing encoded here.
                each.read(shared_encoder().known)
        elif (event.type == "tool_call" or event.type == "tool_result") and event.reading:
            self._take_tool(event, event.reading)
        elif event.type == "call_start" and event.facts is not None:
            self.facts = Text(inputs.tool_use("get_customer_record", None, {}, event.facts))

    def _take_tool(self, event: ToolCall | ToolResult, reading: Reading) -> None:
        use = self.uses.pop(event.tool_call_id, None)
        if use is None or (event.type == "tool_call" and use.name != event.name):
            attempt = self._toolbox.attempt(event)
            use = Use(event.name or "", reading.kind or ToolKind(), attempt, attempt)
        if event.type == "tool_result" and reading.state == "succeeded":
            use.evidence = Text(use.attempt.words + inputs.evidence(event.result))
            use.is_news = use.kind.role == "write"
        self.uses[event.tool_call_id] = use
        is_write = use.kind.role != "read"
        alike = [at for at, it in self.uses.items() if (it.kind.role != "read") == is_write]
        for at in alike[: -(_WRITES_KEPT if is_write else _OTHERS_KEPT)]:
            del self.uses[at]

    def _take_turn(self, event: Transcript, reading: Reading) -> list[Text]:
        if event.speaker == "caller":
            opening = Text(next(iter(inputs.passages(event.text)), ""))
            self.heard.append((event.id or "", opening))
            return [opening]
        for use in self.uses.values():
            use.is_news = False
        kept = []
        for sentence in reading.sentences:
            acts = sentence.acts
            said = Text(inputs.speech(event.text[slice(*sentence.span)]))
            if max(acts.get(act, 0) for act in ("done", "promise", "followup")) >= _MAY_NEED_A_TOOL:
                kept.append(_keep(self.awaiting, sentence.key, said))
            if acts.get("ask", 0) >= _ASKS:
                kept.append(_keep(self.asked, sentence.key, said))
        return kept


def _keep(latest: dict[str, Text], key: str, said: Text) -> Text:
    latest.pop(key, None)
    latest[key] = said
    if len(latest) > _SAID_KEPT:
        del latest[next(iter(latest))]
    return said
