"""Pipecat: a `PipelineWorker`, or the `FlowManager` that drives one."""

from collections.abc import Mapping
from typing import Any

from supafone_adapters.in_process import (
    FULL_CONTROL,
    REPLY_BEGUN,
    check_options,
    ends_sentence,
    import_link,
)
from supafone_sidecar.live.adapter import Adapter, Frame, Link, Reader, Steer
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.tools.shapes import is_a
from supafone_sidecar.schema.errors import ConfigError, EventError

_REPLY_ENDS = ("LLMFullResponseEndFrame", "LLMAssistantPushAggregationFrame")
_REMEMBERED_FRAMES = 256


class Frames(Reader):
    """Reads frames as dicts: the class name under `type`, beside the frame's own fields."""

    def __init__(self) -> None:
        self._heard = self._said = ""
        self._language: str | None = None
        self._has_begun = False
        self._seen: dict[Any, None] = {}

    def read(self, native: Mapping[str, Any]) -> list[Frame] | None:
        try:
            return [] if self._is_repeat(native) else self._read(native)
        except (KeyError, TypeError, AttributeError) as error:
            raise EventError(
                f"{native.get('type')}: a field is missing or wrong: {error}"
            ) from None

    def finish(self) -> list[Frame]:
        return [*self._end_caller_turn(self._heard, True), *self._end_reply()]

    def _is_repeat(self, native: Mapping[str, Any]) -> bool:
        """An observer sees a frame at every hop, and a broadcast once in each direction."""
        frame_id = native.get("id")
        if frame_id is None:
            return False
        is_repeat = frame_id in self._seen or native.get("broadcast_sibling_id") in self._seen
        self._seen[frame_id] = None
        if len(self._seen) > _REMEMBERED_FRAMES:
            del self._seen[next(iter(self._seen))]
        return is_repeat

    def _read(self, native: Mapping[str, Any]) -> list[Frame] | None:
        match native.get("type"):
            case "InterimTranscriptionFrame":
                return self._caller(_joined(self._heard, native["text"]), final=False)
            case "TranscriptionFrame":
                self._heard = _joined(self._heard, native["text"])
                self._language = str(native.get("language") or "") or None
                return self._caller(self._heard, final=False)
            case "LLMContextUserTurnFrame":
                return self._end_caller_turn(native["text"], not native.get("speculation"))
            case "LLMFullResponseStartFrame":
                # Only a capture that lacks the aggregator's frame still has a turn open here.
                return self._end_caller_turn(self._heard, final=True)
            case "LLMTextFrame":
                had_begun, self._has_begun = self._has_begun, True
                return [] if had_begun else [dict(REPLY_BEGUN)]
            case "TTSTextFrame":
                return self._speak(native["text"], native.get("includes_inter_frame_spaces"))
            case kind if kind in (*_REPLY_ENDS, "BotStoppedSpeakingFrame"):
                return self._end_reply() if self._said else []
            case "InterruptionFrame":
                # Pipecat sends one whenever the caller starts, whether or not the agent is talking.
                return [*self._end_reply(), {"type": "interruption"}] if self._has_begun else []
            case "FunctionCallInProgressFrame":
                called = {"name": native["function_name"], "arguments": native.get("arguments")}
                return [{"type": "tool_call", **_tool(native), **called}]
            case "FunctionCallResultFrame":
                return _result(native)
            case "FunctionCallCancelFrame":
                # `run_llm` marks a timeout, after which a write may yet have gone through.
                state = "unknown" if native.get("run_llm") else "cancelled"
                return [{"type": "tool_result", **_tool(native), "state": state}]
            case "EndFrame" | "CancelFrame":
                ended = {"type": "call_end", "reason": str(native.get("reason") or "") or None}
                return [*self.finish(), ended]
        return None

    def _caller(self, text: str, final: bool) -> list[Frame]:
        said = {"type": "transcript", "speaker": "caller", "text": text.strip(), "final": final}
        return [{**said, "language": self._language}] if said["text"] else []

    def _end_caller_turn(self, text: str, final: bool) -> list[Frame]:
        self._heard = "" if final else self._heard
        return self._caller(text, final)

    def _speak(self, text: str, has_spaces: bool | None) -> list[Frame]:
        self._said = self._said + text if has_spaces else _joined(self._said, text)
        had_begun, self._has_begun = self._has_begun, True
        if ends_sentence(text) and not (has_spaces and self._said[-2:-1].isdigit()):
            return [{**REPLY_BEGUN, "text": self._said.strip()}]
        return [] if had_begun else [dict(REPLY_BEGUN)]

    def _end_reply(self) -> list[Frame]:
        said, self._said, self._has_begun = self._said.strip(), "", False
        return [{"type": "transcript", "speaker": "agent", "text": said}] if said else []


def _joined(before: str, text: str) -> str:
    return f"{before} {text.strip()}".strip()


def _tool(native: Mapping[str, Any]) -> Frame:
    return {"tool_call_id": native["tool_call_id"], "name": native.get("function_name")}


def _result(native: Mapping[str, Any]) -> list[Frame]:
    if not (native.get("properties") or {}).get("is_final", True):
        return []
    if error := native.get("error"):
        state = "unknown" if error.startswith("TimeoutError") else "failed"
        return [{"type": "tool_result", **_tool(native), "result": error, "state": state}]
    return [{"type": "tool_result", **_tool(native), "result": native["result"]}]


class Pipecat(Adapter):
    name = "pipecat"
    capabilities = FULL_CONTROL

    def compile(self, steer: Steer) -> list[Frame]:
        # Pipecat turns this role into one that each provider accepts in mid-conversation.
        message = {"role": "developer", "content": steer.text}
        return [{"type": "LLMMessagesAppendFrame", "messages": [message], "run_llm": False}]

    def reader(self) -> Reader:
        return Frames()

    def accepts(self, session: object) -> bool:
        return is_a(session, "pipecat", "PipelineWorker", "FlowManager")

    def connect(self, session: Any, call: AttachedCall, **options: Any) -> Link:
        check_options(self.name, options, "hold")
        module = import_link("pipecat.link", "pipecat.pipeline.worker", "pipecat")
        if not self.accepts(session):
            raise ConfigError(
                f"pipecat: give the PipelineWorker or FlowManager, not {type(session).__name__}"
            )
        flow = session if is_a(session, "pipecat", "FlowManager") else None
        worker = flow.worker if flow else session
        link: Link = module.WorkerLink(worker, flow, call, options.get("hold", False))
        return link
