"""Deepgram Voice Agent. A steer is appended to the prompt for good, so steers are budgeted."""

from collections import deque
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from supafone_adapters.wire.adapter import SdkSession, SocketAdapter
from supafone_adapters.wire.fields import Native, at, maybe_name, name, objects, text
from supafone_adapters.wire.link import SocketLink
from supafone_adapters.wire.reader import WireReader, said, started
from supafone_sidecar.live.adapter import Capabilities, Frame, Steer
from supafone_sidecar.live.tools.wrapper import with_note
from supafone_sidecar.schema.errors import EventError

if TYPE_CHECKING:
    from supafone_sidecar.live.attached import AttachedCall

MAX_PROMPT_CHARS = 25_000


class _DeepgramReader(WireReader):
    pause_seconds = 5.0
    uneventful = frozenset(
        """Welcome SettingsApplied AgentThinking AgentStartedSpeaking KeepAlive History
        LatencyReport UpdatePrompt PromptUpdated UpdateSpeak SpeakUpdated UpdateThink ThinkUpdated
        UpdateListen ListenUpdated InjectAgentMessage InjectUserMessage InjectionRefused
        ForceEndTurn Warning Error""".split()
    )

    def take(self, kind: str, native: Native) -> list[Frame] | None:
        match kind:
            case "Settings":
                think = _think(native)
                return [started(at(think, "prompt"), at(think, "functions"))]
            case "ConversationText":
                role, content = text(native, "role"), text(native, "content")
                if role == "assistant":  # A reply comes a sentence at a time.
                    return self.grow("agent", content.strip() + " ")
                if role != "user":
                    raise EventError("role should be user or assistant")
                return [*self.close("agent"), said("caller", content)]
            case "UserStartedSpeaking":
                return self.cut_off() if self.is_speaking("agent") else []
            case "AgentAudioDone":
                return self.close("agent")
            case "FunctionCallRequest":
                functions = objects(native, "functions")
                calls = [(name(f, "id"), name(f, "name"), f.get("arguments")) for f in functions]
                return self.close("agent") + [e for call in calls for e in self.called(*call)]
            case "FunctionCallResponse":
                tool = maybe_name(native, "name")
                waiting = (key for key, each in self.open_tools.items() if each == tool)
                call_id = maybe_name(native, "id") or next(waiting, None) or name(native, "name")
                return self.close("agent") + self.returned(call_id, native.get("content"), tool)
            case "FunctionCallCancelled":
                return self.lost(name(each, "id") for each in objects(native, "functions"))
        return None


def _think(settings: Native) -> Any:
    """With fallback providers this is a list, whose first is the one in use."""
    think = at(settings, "agent.think")
    return think[0] if isinstance(think, list) and think else think


class _DeepgramLink(SocketLink):
    result_marks = ("FunctionCallResponse",)

    def __init__(self, call: "AttachedCall", reader: WireReader) -> None:
        super().__init__(call, reader)
        # An ack names no update, so they are matched in order. `None` is the application's own.
        self._unanswered: deque[str | None] = deque()
        self._prompt_chars = 0
        self.budget.vendors_limit = MAX_PROMPT_CHARS

    def frames(self, steer: Steer) -> list[Frame]:
        self._unanswered.append(steer.record_id)
        return steer.frames

    def notice(self, native: Mapping[str, Any]) -> None:
        match native.get("type"):
            case "Settings":
                self._leave_room_for(at(_think(native), "prompt"))
            case "UpdatePrompt":
                self._unanswered.append(None)
                self._leave_room_for(native.get("prompt"))
            case "PromptUpdated" if self._unanswered:
                if record_id := self._unanswered.popleft():
                    self.report(record_id, "acknowledged")
            case "Warning" if native.get("code") == "PROMPT_TOO_LONG":
                self.budget.chars = self.budget.vendors_limit = 0
                if self._unanswered and (record_id := self._unanswered[0]):
                    self._unanswered[0] = None
                    self.report(record_id, "failed", "the prompt is full, and the runtime cut it")

    def put_note(self, native: Frame, tool_call_id: str, note: str) -> None:
        native["content"] = with_note(native.get("content") or "", note)

    def _leave_room_for(self, prompt: Any) -> None:
        self._prompt_chars += len(prompt) if isinstance(prompt, str) else 0
        room = self.budget.vendors_limit = max(0, MAX_PROMPT_CHARS - self._prompt_chars)
        self.budget.chars = min(self.budget.chars or 0, room)


class Deepgram(SocketAdapter):
    name = "deepgram"
    capabilities = Capabilities(
        acknowledge=True, rides_in_tool_result=True, budget_chars=6000, checked="vendor_types"
    )
    reads, links = _DeepgramReader, _DeepgramLink
    sdk_sessions = (SdkSession("deepgram.agent.", "_websocket"),)

    def compile(self, steer: Steer) -> list[Frame]:
        return [{"type": "UpdatePrompt", "prompt": steer.text}]

    def call_id(self, native: Mapping[str, Any]) -> str | None:
        return maybe_name(native, "request_id") if native.get("type") == "Welcome" else None
