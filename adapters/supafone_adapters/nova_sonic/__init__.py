"""Amazon Nova Sonic. Experimental: AWS documents silent text only before the audio starts."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from supafone_adapters.nova_sonic.stream import StreamTap, is_stream
from supafone_adapters.wire.adapter import SocketAdapter
from supafone_adapters.wire.fields import Native, array, at, maybe_name, name, text
from supafone_adapters.wire.link import Channel, ChannelDown, SocketLink
from supafone_adapters.wire.notes import frame_id
from supafone_adapters.wire.reader import WireReader, ended, started
from supafone_sidecar.live.adapter import Capabilities, Frame, Steer
from supafone_sidecar.live.tools.wrapper import with_note
from supafone_sidecar.schema.errors import EventError

if TYPE_CHECKING:
    from supafone_sidecar.live.attached import AttachedCall

_SPEAKERS = {"USER": "caller", "ASSISTANT": "agent"}


class _NovaReader(WireReader):
    pause_seconds = 5.0
    uneventful = frozenset(
        "sessionStart promptEnd audioInput audioOutput textInput completionStart usageEvent".split()
    )

    def __init__(self) -> None:
        super().__init__()
        self._role = ""
        self._is_speculative = False
        self._confirmed = ""
        """The agent's text comes twice: as planned, then as really spoken."""
        self._result_blocks: dict[str, str] = {}

    def kind(self, native: Native) -> str:
        event = native.get("event")
        return str(next(iter(event), "")) if isinstance(event, Mapping) else ""

    def take(self, kind: str, native: Native) -> list[Frame] | None:
        body = native["event"].get(kind) if kind else None
        match kind:
            case "promptStart":
                tools = array(_body(body), "toolConfiguration.tools")
                return [started(tools=[at(tool, "toolSpec") for tool in tools])]
            case "contentStart":
                return self._begin(_body(body))
            case "textOutput":
                return self._hear(_body(body))
            case "contentEnd":
                reason = _body(body).get("stopReason")
                if reason == "INTERRUPTED":
                    return self._barge_in()
                is_spoken = self._role == "ASSISTANT" and not self._is_speculative
                return self._end_reply() if reason == "END_TURN" and is_spoken else []
            case "toolUse":
                call_id, tool = name(_body(body), "toolUseId"), name(_body(body), "toolName")
                return self.close("caller") + self.called(call_id, tool, at(body, "content"))
            case "toolResult":
                call_id = self._result_blocks.pop(name(_body(body), "contentName"), "")
                return self.returned(call_id, at(body, "content")) if call_id else []
            case "completionEnd":
                return self.finish()
            case "sessionEnd":
                return [*self.finish(), ended()]
        return None

    def finish(self) -> list[Frame]:
        self._confirmed = ""
        return super().finish()

    def _begin(self, body: Native) -> list[Frame]:
        if call_id := maybe_name(body, "toolResultInputConfiguration.toolUseId"):
            self._result_blocks[name(body, "contentName")] = call_id
        elif body.get("type") == "TEXT" and "contentName" not in body:
            self._role = text(body, "role", "")
            self._is_speculative = "SPECULATIVE" in str(body.get("additionalModelFields"))
        return []

    def _hear(self, body: Native) -> list[Frame]:
        content, speaker = text(body, "content"), _SPEAKERS.get(text(body, "role", self._role))
        if "".join(content.split()) == '{"interrupted":true}':
            return self._barge_in()
        words = content.strip() + " "
        if speaker == "caller":
            return self._end_reply() + self.grow("caller", words)
        if speaker is None:
            return []
        if not self._is_speculative:
            self._confirmed += words
            if self.is_speaking("agent"):
                return []
        return self.close("caller") + self.grow("agent", words)

    def _end_reply(self) -> list[Frame]:
        confirmed, self._confirmed = self._confirmed, ""
        return self.close("agent", text=confirmed or None)

    def _barge_in(self) -> list[Frame]:
        return [*self._end_reply(), {"type": "interruption"}] if self.is_speaking("agent") else []


def _body(body: Any) -> Native:
    if not isinstance(body, Mapping):
        raise EventError(f"should be an object, not {type(body).__name__}")
    return body


def _text_block(steer: Steer, prompt_name: str) -> list[Frame]:
    # Interactive text makes the agent reply, and a second SYSTEM block fails the stream.
    names = {"promptName": prompt_name, "contentName": frame_id(steer)}
    start = {"type": "TEXT", "role": "USER", "interactive": False}
    plain = {"textInputConfiguration": {"mediaType": "text/plain"}}
    return [
        {"event": {"contentStart": names | start | plain}},
        {"event": {"textInput": names | {"content": steer.text}}},
        {"event": {"contentEnd": names}},
    ]


class _NovaLink(SocketLink):
    result_marks = ('"toolResult"',)

    def __init__(self, call: "AttachedCall", reader: WireReader) -> None:
        super().__init__(call, reader)
        self._prompt_name: str | None = None

    def frames(self, steer: Steer) -> list[Frame]:
        if self._prompt_name is None:
            raise ChannelDown("no event has named the prompt yet")
        return _text_block(steer, self._prompt_name)

    def notice(self, native: Mapping[str, Any]) -> None:
        if kind := self.reader.kind(native):
            self._prompt_name = maybe_name(native["event"][kind], "promptName") or self._prompt_name

    def put_note(self, native: Frame, tool_call_id: str, note: str) -> None:
        result = native["event"]["toolResult"]
        result["content"] = with_note(result.get("content") or "{}", note)


class NovaSonic(SocketAdapter):
    name = "nova_sonic"
    capabilities = Capabilities(
        rides_in_tool_result=True, max_chars=1000, budget_chars=8000, experimental=True
    )
    reads, links = _NovaReader, _NovaLink

    def accepts(self, session: object) -> bool:
        return is_stream(session)

    def tap(self, link: SocketLink, session: Any) -> Channel:
        return StreamTap(link, session) if is_stream(session) else super().tap(link, session)

    def compile(self, steer: Steer) -> list[Frame]:
        """`promptName` is the call's id here. On a wrapped stream the real one is put in."""
        return _text_block(steer, steer.call_id)
