"""Twilio ConversationRelay. Every frame to Twilio is spoken, so steers go in your own prompt."""

from collections.abc import AsyncIterable, AsyncIterator, Mapping
from typing import Any

from supafone_adapters.own_loop import spoken
from supafone_sidecar.live.adapter import Adapter, Capabilities, Frame, Reader, Steer
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.schema.errors import EventError

_IGNORED = frozenset({"dtmf", "error", "info", "play", "sendDigits", "language"})


class RelayFrames(Reader):
    """Reads both directions of the socket: only your own `text` frames hold the agent's words."""

    def __init__(self) -> None:
        self._replies = 0
        self._said = ""
        self._has_begun = False

    def read(self, native: Mapping[str, Any]) -> list[Frame] | None:
        events = self._take(native)
        if events and self.reads_a_file and not self._has_begun:
            self._has_begun = True
            return [{"type": "call_start", "sees_tools": False}, *events]  # No frame shows a tool.
        return events

    def finish(self) -> list[Frame]:
        return self._speak("", is_last=True)

    def _take(self, native: Mapping[str, Any]) -> list[Frame] | None:
        match native.get("type"):
            case "setup":
                return [{"type": "call_start", "metadata": {"callSid": native.get("callSid")}}]
            case "prompt":
                said = _said(
                    "caller", _text(native, "voicePrompt"), native.get("last") is not False
                )
                language = native.get("lang")
                return [{**said, "language": None if language in ("", "multi") else language}]
            case "text":
                return self._speak(_text(native, "token"), bool(native.get("last")))
            case "interrupt":
                return self._cut(native.get("utteranceUntilInterrupt"))
            case "end":
                return [{"type": "call_end"}]
            case str(kind) if kind in _IGNORED:
                return []
        return None

    def _speak(self, token: str, is_last: bool) -> list[Frame]:
        is_first = not self._said.strip() and bool(token.strip())
        self._replies += is_first
        self._said += token
        said, self._said = self._said.strip(), "" if is_last else self._said
        if not said or not (is_last or is_first):
            return []
        return [self._reply(said, True) if is_last else self._reply("…", False)]

    def _cut(self, heard: Any) -> list[Frame]:
        """The reply becomes the part of it that the caller heard."""
        said, self._said = heard if isinstance(heard, str) else self._said, ""
        corrected = [self._reply(said.strip(), True)] if said.strip() else []
        return [*corrected, {"type": "interruption"}]

    def _reply(self, text: str, final: bool) -> Frame:
        return {**_said("agent", text, final), "item_id": f"reply-{self._replies}"}


def _said(speaker: str, text: str, final: bool) -> Frame:
    return {"type": "transcript", "speaker": speaker, "text": text, "final": final}


def _text(native: Mapping[str, Any], field: str) -> str:
    text = native.get(field)
    if not isinstance(text, str):
        raise EventError(f"{native['type']}: {field} should be text")
    return text


async def text_frames(
    call: AttachedCall, reply: str | AsyncIterable[str], hold: bool = False
) -> AsyncIterator[Frame]:
    """The frames that speak a reply. Each is reported to the call as it is handed to you."""
    async for token in spoken(call, reply, hold):
        yield _reported(call, token, last=False)
    yield _reported(call, "", last=True)


def _reported(call: AttachedCall, token: str, last: bool) -> Frame:
    frame = {"type": "text", "token": token, "last": last}
    call.feed_native(frame)
    return frame


class TwilioRelay(Adapter):
    name = "twilio_relay"
    capabilities = Capabilities(replace=True, lands_before_tool_reply=True, checked="vendor_types")

    def compile(self, steer: Steer) -> list[Frame]:
        """A message for your own LLM. It is never for the socket."""
        return [{"role": "system", "content": steer.text}]

    def reader(self) -> Reader:
        return RelayFrames()
