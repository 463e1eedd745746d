"""The OpenAI Agents SDK: a `RealtimeSession`, in its own process."""

from collections.abc import Mapping
from typing import Any

from supafone_adapters.in_process import FULL_CONTROL, REPLY_BEGUN, check_options, import_link
from supafone_sidecar.live.adapter import Adapter, Frame, Link, Reader, Steer
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.tools.shapes import is_a
from supafone_sidecar.schema.errors import ConfigError, EventError
from supafone_sidecar.text.streaming import Sentences

# All that the SDK says, to the model and to us, when a tool raises.
_TOOL_RAISED = "An error occurred while running the tool"
_IGNORED = frozenset(
    "agent_start agent_end audio audio_end audio_interrupted history_updated history_added error "
    "guardrail_tripped tool_approval_required input_audio_timeout_triggered".split()
)


class SessionEvents(Reader):
    """Reads session events as dicts of their fields. A tool or an agent may be just its name."""

    def __init__(self) -> None:
        self._sentences = Sentences()
        self._said: str | None = None
        self._speaking_item: str | None = None
        self._running: dict[str, str] = {}
        self._tool_calls = 0
        self._callers_items: set[str] = set()
        self._cut_item: str | None = None

    def read(self, native: Mapping[str, Any]) -> list[Frame] | None:
        try:
            match native.get("type"):
                case "raw_model_event":
                    return self._model_event(native["data"])
                case "tool_start":
                    return self._tool_start(native)
                case "tool_end":
                    name = _name(native["tool"])
                    oldest = next((key for key, it in self._running.items() if it == name), "")
                    return self._result(native.get("call_id") or oldest, native["output"])
                case "handoff":
                    return [{"type": "stage", "stage": _name(native["to_agent"])}]
                case kind:
                    return [] if kind in _IGNORED else None
        except (KeyError, TypeError, AttributeError) as error:
            raise EventError(f"{native['type']}: a field is missing or wrong: {error}") from None

    def finish(self) -> list[Frame]:
        return self._end_reply()

    def _model_event(self, event: Mapping[str, Any]) -> list[Frame]:
        match event["type"]:
            case "input_audio_transcription_completed":
                return [_said("caller", event["transcript"], event.get("item_id"))]
            case "transcript_delta" | "output_text_delta":
                return self._speak(event["item_id"], event["delta"])
            case "turn_ended":
                return self._end_reply()
            case "item_updated":
                return self._item(event["item"])
            case "audio_interrupted" if self._said is not None:
                return self._cut(event["item_id"])
            case "raw_server_event" if event["data"].get("type") == "conversation.item.truncated":
                # Generated faster than it is played, a reply can be cut after its turn has ended.
                return self._cut(event["data"]["item_id"])
            case "end_of_stream":
                return [*self._end_reply(), {"type": "call_end"}]
        return []

    def _speak(self, item_id: str, delta: str) -> list[Frame]:
        if item_id == self._cut_item:
            return []
        if item_id != self._speaking_item:
            self._speaking_item, delta = item_id, " " + delta
        is_new, finished = self._said is None, "".join(self._sentences.push(delta))
        self._said = (self._said or "") + finished
        if finished:
            return [_said("agent", self._said, final=False)]
        return [dict(REPLY_BEGUN)] if is_new else []

    def _end_reply(self) -> list[Frame]:
        said, self._said = (self._said or "") + self._sentences.flush(), None
        return [_said("agent", said)] if said.strip() else []

    def _cut(self, item_id: str) -> list[Frame]:
        is_news, self._cut_item = item_id != self._cut_item, item_id
        cut = self._end_reply() if item_id == self._speaking_item else []
        return [*cut, {"type": "interruption"}] if is_news else []

    def _item(self, item: Mapping[str, Any]) -> list[Frame]:
        if item["type"] == "function_call" and item.get("output") is not None:
            return self._result(item["call_id"], item["output"])
        if item.get("role") != "user" or item["item_id"] in self._callers_items:
            return []
        self._callers_items.add(item["item_id"])
        typed = " ".join(part["text"] for part in item["content"] if part.get("text"))
        # Speech is transcribed later, maybe after the reply to it. This keeps its place.
        return [_said("caller", typed or "…", item["item_id"], final=bool(typed))]

    def _tool_start(self, native: Mapping[str, Any]) -> list[Frame]:
        self._tool_calls += 1
        call_id, name = native.get("call_id") or f"tool-{self._tool_calls}", _name(native["tool"])
        self._running[call_id] = name
        called = {"tool_call_id": call_id, "name": name, "arguments": native.get("arguments") or {}}
        return [{"type": "tool_call", **called}]

    def _result(self, call_id: str, output: Any) -> list[Frame]:
        """A handoff, a refusal and a rejection have outputs too, but no tool ran."""
        name = self._running.pop(call_id, None)
        if name is None:
            return []
        state = "failed" if str(output).startswith(_TOOL_RAISED) else None
        returned = {"tool_call_id": call_id, "name": name, "result": output, "state": state}
        return [{"type": "tool_result", **returned}]


def _name(named: Any) -> str:
    return named if isinstance(named, str) else str(named["name"])


def _said(speaker: str, text: str, item_id: str | None = None, final: bool = True) -> Frame:
    said = {"speaker": speaker, "text": text.strip(), "item_id": item_id, "final": final}
    return {"type": "transcript", **said}


class OpenAIAgents(Adapter):
    name = "openai_agents"
    capabilities = FULL_CONTROL

    def compile(self, steer: Steer) -> list[Frame]:
        """The message of a `RealtimeModelSendRawMessage`, which keeps only `other_data`."""
        item_id = "sidecar_" + steer.record_id[-24:]
        content = [{"type": "input_text", "text": steer.text}]
        item = {"id": item_id, "type": "message", "role": "system", "content": content}
        other_data = {"event_id": item_id, "item": item}
        return [{"type": "conversation.item.create", "other_data": other_data}]

    def reader(self) -> Reader:
        return SessionEvents()

    def accepts(self, session: object) -> bool:
        return is_a(session, "agents.realtime", "RealtimeSession")

    def connect(self, session: Any, call: AttachedCall, **options: Any) -> Link:
        if options.pop("hold", False):
            raise ConfigError("hold: a speech-to-speech model has no text to hold; use interrupt")
        check_options(self.name, options)
        module = import_link("openai_agents.link", "agents.realtime", "openai-agents")
        if not self.accepts(session):
            raise ConfigError(
                "openai_agents: give the session that `await runner.run()` returns, "
                f"not {type(session).__name__}"
            )
        link: Link = module.SessionLink(session, call)
        return link
