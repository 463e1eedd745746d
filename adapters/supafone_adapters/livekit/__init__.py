"""LiveKit Agents: an `AgentSession`, in its own process."""

from collections.abc import Mapping
from typing import Any

from supafone_adapters.in_process import FULL_CONTROL, check_options, import_link
from supafone_adapters.mcp_content import unwrapped
from supafone_sidecar.live.adapter import Adapter, Frame, Link, Reader, Steer
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.tools.shapes import is_a
from supafone_sidecar.schema.errors import ConfigError, EventError
from supafone_sidecar.text.tool_text import opened

STEER_ID_PREFIX = "sidecar_"

_IGNORED = frozenset(
    "user_state_changed agent_state_changed user_transcription_timeout agent_false_interruption "
    "overlapping_speech metrics_collected session_usage_updated speech_created error "
    "debug_message".split()
)
_ENDINGS = {"done": None, "error": "failed", "cancelled": "cancelled"}


class SessionEvents(Reader):
    """Reads `AgentSession` events as `model_dump()` gives them."""

    def __init__(self) -> None:
        self._turns = 0
        self._heard: list[str] = []
        self._is_hearing = False
        self._messages: set[str] = set()
        self._tools: dict[str, str] = {}
        self._has_updates = False

    def read(self, native: Mapping[str, Any]) -> list[Frame] | None:
        try:
            match native.get("type"):
                case "user_input_transcribed":
                    return self._transcribed(native)
                case "conversation_item_added":
                    return self._item(native["item"])
                case "tool_execution_updated":
                    return self._tool_update(native["update"])
                case "function_tools_executed":
                    return self._tools_executed(native)
                case "close":
                    reason = native.get("reason")
                    return [{"type": "call_end", "reason": getattr(reason, "value", reason)}]
                case kind:
                    return [] if kind in _IGNORED else None
        except (KeyError, TypeError, AttributeError) as error:
            raise EventError(f"{native['type']}: a field is missing or wrong: {error}") from None

    def _transcribed(self, native: Mapping[str, Any]) -> list[Frame]:
        text, is_final = native["transcript"].strip(), native["is_final"]
        if not text:
            return []
        said = {**_said("caller", text, is_final), "language": native.get("language") or None}
        if item_id := native.get("item_id"):
            if is_final:
                self._messages.add(item_id)
            return [{**said, "item_id": item_id}]
        # An STT finalises a turn in pieces, and the session joins them only when the turn ends.
        said["text"], self._is_hearing = " ".join([*self._heard, text]), True
        self._heard += [text] * is_final
        return [{**said, "item_id": f"heard-{self._turns}"}]

    def _item(self, item: Mapping[str, Any]) -> list[Frame]:
        kind = item.get("type", "message" if "role" in item else "agent_handoff")
        if kind == "agent_handoff":
            stage = {"type": "stage", "stage": item["new_agent_id"]}
            return [
                {**stage, "awaited_by": item["awaited_by"]} if item.get("awaited_by") else stage
            ]
        if kind != "message" or item["role"] not in ("user", "assistant"):
            return []
        text = "\n".join(part for part in item["content"] if isinstance(part, str))
        if item["role"] == "assistant":
            return [
                _said("agent", text),
                *[{"type": "interruption"}] * bool(item.get("interrupted")),
            ]
        item_id = item.get("id")
        if item_id in self._messages:
            return []
        if item_id:
            self._messages.add(item_id)
        if self._is_hearing:
            item_id, self._turns = f"heard-{self._turns}", self._turns + 1
            heard, self._heard, self._is_hearing = " ".join(self._heard), [], False
            if heard == text:
                return []
        return [{**_said("caller", text), "item_id": item_id}]

    def _tool_update(self, update: Mapping[str, Any]) -> list[Frame]:
        if update["type"] == "tool_call_started":
            self._has_updates = True
            return self._called(update["function_call"])
        if update["type"] == "tool_call_ended":
            return self._returned(
                update["call_id"], update.get("message"), _ENDINGS[update["status"]]
            )
        return []

    def _tools_executed(self, native: Mapping[str, Any]) -> list[Frame]:
        """Only for calls with no updates of their own: a running tool's output is its progress."""
        events = []
        for call, out in zip(
            native["function_calls"], native["function_call_outputs"], strict=False
        ):
            state = "failed" if out and out.get("is_error") else None
            # One that never started, yet has no error, is a duplicate that LiveKit turned away.
            if (state or not self._has_updates) and (called := self._called(call)):
                events += called + self._returned(call["call_id"], out and out["output"], state)
        return events

    def _called(self, call: Mapping[str, Any]) -> list[Frame]:
        call_id, name = call["call_id"], call["name"]
        if call_id in self._tools:
            return []
        self._tools[call_id] = name
        called = {"tool_call_id": call_id, "name": name, "arguments": call.get("arguments") or {}}
        return [{"type": "tool_call", **called}]

    def _returned(self, call_id: str, text: str | None, state: str | None) -> list[Frame]:
        returned = {"tool_call_id": call_id, "name": self._tools.get(call_id), "state": state}
        return [{"type": "tool_result", **returned, "result": _value(text)}]


def _said(speaker: str, text: str, final: bool = True) -> Frame:
    return {"type": "transcript", "speaker": speaker, "text": text, "final": final}


def _value(text: str | None) -> Any:
    """LiveKit reports `str(result)`, so results arrive in Python's notation."""
    return text == "True" if text in ("True", "False") else opened(unwrapped(opened(text)))


class LiveKit(Adapter):
    name = "livekit"
    capabilities = FULL_CONTROL

    def compile(self, steer: Steer) -> list[Frame]:
        # OpenAI's realtime models take ids of at most 32 characters.
        item_id = STEER_ID_PREFIX + steer.record_id[-24:]
        return [{"id": item_id, "type": "message", "role": "system", "content": [steer.text]}]

    def reader(self) -> Reader:
        return SessionEvents()

    def accepts(self, session: object) -> bool:
        return is_a(session, "livekit.agents", "AgentSession")

    def connect(self, session: Any, call: AttachedCall, **options: Any) -> Link:
        check_options(self.name, options, "hold")
        module = import_link("livekit.link", "livekit.agents", "livekit")
        if not self.accepts(session):
            raise ConfigError(f"livekit: give the AgentSession, not {type(session).__name__}")
        link: Link = module.SessionLink(session, call, options.get("hold", False))
        return link
