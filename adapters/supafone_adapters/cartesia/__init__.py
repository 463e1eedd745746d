"""Cartesia Line: an `LlmAgent`, in its own process."""

import importlib
from collections.abc import Mapping
from typing import Any

from supafone_adapters.in_process import check_options
from supafone_sidecar.live.adapter import Adapter, Capabilities, Frame, Link, Reader, Steer
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.tools.shapes import is_a
from supafone_sidecar.schema.errors import ConfigError, EventError

_SPEAKERS = {"user": "caller", "agent": "agent"}
_IGNORED = frozenset(
    "agent_send_text agent_send_dtmf agent_send_custom agent_dtmf_sent user_dtmf_sent "
    "user_custom_sent agent_transfer_call agent_handed_off end_call update_call log_metric "
    "log_message custom_history_entry".split()
)


class LineEvents(Reader):
    """Reads `line.events` as `model_dump()` gives them, with or without their `history`."""

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._open: dict[str, str] = {}

    def read(self, native: Mapping[str, Any]) -> list[Frame] | None:
        try:
            # An agent is woken for few events; the rest are found in the history of those.
            earlier = [it for past in native.get("history") or () for it in self._new(past) or ()]
            events = self._new(native)
        except (KeyError, TypeError, AttributeError) as error:
            raise EventError(
                f"{native.get('type')}: a field is missing or wrong: {error}"
            ) from None
        return earlier + (events or []) if earlier else events

    def finish(self) -> list[Frame]:
        return [*self._close("agent"), *self._close("caller")]

    def _new(self, native: Mapping[str, Any]) -> list[Frame] | None:
        event_id = native.get("event_id")
        if event_id in self._seen:
            return []
        if event_id:
            self._seen.add(event_id)
        kind = native.get("type")
        speaker = _SPEAKERS.get(str(kind).partition("_")[0], "")
        match kind:
            case "call_started":
                return [{"type": "call_start"}]
            case "call_ended":
                return [*self.finish(), {"type": "call_end"}]
            case "user_text_sent" | "agent_text_sent":
                text = f"{self._open.get(speaker, '')} {native['content'].strip()}".strip()
                self._open[speaker] = text
                return [{"type": "transcript", "speaker": speaker, "text": text, "final": False}]
            case "user_turn_ended" | "agent_turn_ended":
                parts = [it["content"].strip() for it in native["content"] if "content" in it]
                self._open[speaker] = " ".join(parts) or self._open.get(speaker, "")
                return [*self._close("agent"), *self._close("caller" if kind[0] == "u" else "")]
            case "user_turn_started":
                cut = self._close("agent")
                return [*cut, {"type": "interruption"}] if cut else []
            case "agent_turn_started":
                return []
            case "agent_tool_called":
                return [
                    {"type": "tool_call", **_tool(native), "arguments": native.get("tool_args")}
                ]
            case "agent_tool_returned":
                return [{"type": "tool_result", **_tool(native), "result": native.get("result")}]
        return [] if kind in _IGNORED else None

    def _close(self, speaker: str) -> list[Frame]:
        text = self._open.pop(speaker, "")
        return [{"type": "transcript", "speaker": speaker, "text": text}] if text else []


def _tool(native: Mapping[str, Any]) -> Frame:
    return {"tool_call_id": native["tool_call_id"], "name": native["tool_name"]}


class Cartesia(Adapter):
    name = "cartesia"
    capabilities = Capabilities(replace=True, lands_before_tool_reply=True, checked="framework")

    def compile(self, steer: Steer) -> list[Frame]:
        """An entry for `process(context=[...])`. A bare string there would get the user's role."""
        return [{"type": "custom_history_entry", "role": "system", "content": steer.text}]

    def reader(self) -> Reader:
        return LineEvents()

    def accepts(self, session: object) -> bool:
        return is_a(session, "line", "LlmAgent")

    def connect(self, session: Any, call: AttachedCall, **options: Any) -> Link:
        check_options(self.name, options, "hold")
        if not self.accepts(session):
            raise ConfigError(
                f"cartesia: give the LlmAgent of cartesia-line, not {type(session).__name__}; "
                "docs/frameworks.md says how to install the two together"
            )
        module = importlib.import_module("supafone_adapters.cartesia.link")
        link: Link = module.AgentLink(session, call, options.get("hold", False))
        return link
