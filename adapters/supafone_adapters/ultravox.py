"""Ultravox. A steer is tagged user text that asks for no reply."""

from collections.abc import Mapping
from typing import Any

from supafone_adapters.wire import signatures
from supafone_adapters.wire.adapter import SocketAdapter
from supafone_adapters.wire.fields import Native, at, maybe_name, name, objects, text
from supafone_adapters.wire.link import SocketLink
from supafone_adapters.wire.reader import WireReader, dated, ended, said, started
from supafone_sidecar.core.render import HEADER
from supafone_sidecar.live.adapter import Capabilities, Frame, Posted, Steer
from supafone_sidecar.live.tools.wrapper import with_note
from supafone_sidecar.schema.errors import EventError

_OPEN, _CLOSE = "<instruction>", "</instruction>"
_SPEAKERS = {"user": "caller", "agent": "agent"}
_ROLE = "MESSAGE_ROLE_"


class _UltravoxReader(WireReader):
    hides_tools = True  # HTTP tools never show on the socket.
    exports = ("messages",)
    uneventful = frozenset(
        """call_started state ping pong debug room_info set_output_medium user_text_message
        input_text_message forced_agent_message hang_up call.billed""".split()
    )

    def kind(self, native: Native) -> str:
        results = native.get("results")
        if isinstance(results, list) and results and str(at(results[0], "role")).startswith(_ROLE):
            return "messages"
        return maybe_name(native, "type", "event") or ""

    def take(self, kind: str, native: Native) -> list[Frame] | None:
        match kind:
            case "transcript":
                return self._hear(native)
            case "playback_clear_buffer":
                return [{"type": "interruption"}]
            case "client_tool_invocation" | "data_connection_tool_invocation":
                call_id, tool = name(native, "invocationId"), name(native, "toolName")
                return self.called(call_id, tool, native.get("parameters"))
            case "client_tool_result" | "data_connection_tool_result":
                return self._result(name(native, "invocationId"), native)
            case "call.started" | "call.joined":
                return [{**started(at(native, "call.systemPrompt")), "id": "start"}]
            case "call.ended":
                return [{**ended(maybe_name(native, "call.endReason")), "id": "end"}]
            case "messages":
                return self._messages(native)
        return None

    def _hear(self, native: Native) -> list[Frame]:
        speaker, item = _SPEAKERS.get(text(native, "role")), maybe_name(native, "ordinal")
        if speaker is None:
            raise EventError("role should be user or agent")
        whole = None if native.get("text") is None else text(native, "text")
        if speaker == "caller" and native.get("medium") != "voice" and _is_steer(whole):
            return []
        if whole is not None:
            self.abandon(speaker, item)
        partial = self.grow(speaker, text(native, "delta", "") if whole is None else whole, item)
        return self.close(speaker, item) if native.get("final") else partial

    def _result(self, call_id: str, native: Native) -> list[Frame]:
        tool, error = self.open_tools.get(call_id), at(native, "errorType")
        result = (at(native, "errorMessage") or error) if error else native.get("result")
        events = self.returned(call_id, result, failed=bool(error))
        if tool and at(native, "responseType") == "new-stage":
            events.append({"type": "stage", "stage": tool})  # A stage has no name of its own.
        return events

    def _messages(self, page: Native) -> list[Frame]:
        """The reply of `GET /api/calls/{id}/messages`."""
        reader, events = _UltravoxReader(), []
        for position, message in enumerate(objects(page, "results")):
            role, words = text(message, "role").removeprefix(_ROLE), text(message, "text", "")
            call_id, tool = maybe_name(message, "invocationId"), maybe_name(message, "toolName")
            own = []
            if role in ("USER", "AGENT") and words and not _is_steer(words):
                own = [said(_SPEAKERS[role.lower()], words)]
            elif role == "TOOL_CALL":
                own = reader.called(call_id or str(position), name(message, "toolName"), words)
            elif role == "TOOL_RESULT":
                call_id = call_id or next(iter(reader.open_tools), str(position))
                own = reader.returned(call_id, words, tool, bool(at(message, "errorDetails")))
            start = (maybe_name(message, "timespan.start") or "").removesuffix("s")
            events += dated(own, start or None)
        # Pages of one call follow each other in a file, so these carry no ids by position.
        return events if page.get("next") else [*events, ended()]


def _is_steer(words: str | None) -> bool:
    return words is not None and words.startswith(_OPEN + HEADER) and words.endswith(_CLOSE)


class _UltravoxLink(SocketLink):
    result_marks = ("_tool_result",)

    def can_carry(self, native: Native) -> bool:
        # The model is not shown an error's message, and other response types hold settings.
        is_plain = native.get("responseType") in (None, "tool-response")
        return is_plain and not native.get("errorType")

    def put_note(self, native: Frame, tool_call_id: str, note: str) -> None:
        native["result"] = with_note(native.get("result") or "", note)


class Ultravox(SocketAdapter):
    name = "ultravox"
    capabilities = Capabilities(rides_in_tool_result=True, webhook=True, budget_chars=8000)
    reads, links = _UltravoxReader, _UltravoxLink

    def compile(self, steer: Steer) -> list[Frame]:
        # Any urgency but `later` makes the agent reply.
        tagged = _OPEN + steer.text + _CLOSE
        return [{"type": "user_text_message", "text": tagged, "urgency": "later"}]

    def call_id(self, native: Mapping[str, Any]) -> str | None:
        return maybe_name(native, "call.callId", "callId")

    def verify(self, posted: Posted, secret: str) -> None:
        stamp = signatures.header(posted, "x-ultravox-webhook-timestamp")
        offered = signatures.header(posted, "x-ultravox-webhook-signature").split(",")
        signatures.require_match(signatures.digest(secret, posted.body, stamp).hex(), offered)
        signatures.require_recent(posted, stamp)
