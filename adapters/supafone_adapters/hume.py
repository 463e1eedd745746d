"""Hume EVI. A steer is context for the caller's next message, in a slot that the app shares."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import orjson

from supafone_adapters.sideband import Sideband
from supafone_adapters.wire import signatures
from supafone_adapters.wire.adapter import SdkSession, SocketAdapter
from supafone_adapters.wire.addresses import Address, api_url
from supafone_adapters.wire.fields import Native, at, maybe_name, maybe_number, name, objects, text
from supafone_adapters.wire.link import SocketLink
from supafone_adapters.wire.reader import WireReader, dated, ended, said, started
from supafone_sidecar.core.render import HEADER
from supafone_sidecar.live.adapter import Account, Capabilities, Frame, Outcome, Posted, Steer
from supafone_sidecar.live.tools.wrapper import with_note
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.record import DeliveryStatus

if TYPE_CHECKING:
    from supafone_sidecar.live.attached import AttachedCall

_API = "https://api.hume.ai"
_CONTEXT = re.compile(r"\{Context: ")


class _HumeReader(WireReader):
    pause_seconds = 5.0
    uneventful = frozenset(
        """chat_metadata audio_input audio_output assistant_prosody assistant_input user_input
        pause_assistant_message resume_assistant_message error chat_started""".split()
    )

    def kind(self, native: Native) -> str:
        is_export = "events_page" in native
        return "chat_events" if is_export else maybe_name(native, "type", "event_name") or ""

    def take(self, kind: str, native: Native) -> list[Frame] | None:
        match kind:
            case "user_message":
                heard = _without_context(text(native, "message.content", ""))
                if native.get("interim"):
                    return [said("caller", heard, final=False)]
                return [*self.close("agent"), said("caller", heard)]
            case "assistant_message":
                return self.grow("agent", text(native, "message.content", "").strip() + " ")
            case "assistant_end":
                return self.close("agent")
            case "user_interruption":
                return self.cut_off()
            case "tool_call" if "tool_call_message" in native:
                return []  # A webhook: its result would never be seen, and it would look stalled.
            case "tool_call":
                call_id, tool = name(native, "tool_call_id"), name(native, "name")
                return self.called(call_id, tool, native.get("parameters")) + self.close("agent")
            case "tool_response":
                named = maybe_name(native, "tool_name")
                return self.returned(name(native, "tool_call_id"), native.get("content"), named)
            case "tool_error":
                return self.returned(name(native, "tool_call_id"), native.get("error"), failed=True)
            case "session_settings":
                start = started(native.get("system_prompt"), native.get("tools"))
                return [start] if len(start) > 1 else []
            case "chat_ended":
                return [*self.finish(), {**ended(maybe_name(native, "end_reason")), "id": "end"}]
            case "chat_events":
                return self._chat_events(native)
        return None

    def _chat_events(self, page: Native) -> list[Frame]:
        """A page of `GET /v0/evi/chats/{id}`."""
        entries, events = objects(page, "events_page"), []
        for entry in sorted(entries, key=lambda entry: maybe_number(entry, "timestamp") or 0):
            words, own = text(entry, "message_text", ""), []
            match entry.get("type"):
                case "USER_MESSAGE":
                    own = [said("caller", _without_context(words))]
                case "AGENT_MESSAGE":
                    own = [said("agent", words)]
                case "USER_INTERRUPTION":
                    own = [{"type": "interruption"}]
                case "FUNCTION_CALL":
                    own = self.take("tool_call", _opened(words)) or []
                case "FUNCTION_CALL_RESPONSE":
                    result = _opened(words)
                    kind = "tool_error" if result.get("type") == "tool_error" else "tool_response"
                    own = self.take(kind, result) or []
                case "CHAT_END_MESSAGE":
                    own = [ended()]
            events += dated(own, maybe_number(entry, "timestamp"))
        return events


def _opened(words: str) -> Native:
    try:
        opened = orjson.loads(words)
    except orjson.JSONDecodeError:
        opened = None
    if not isinstance(opened, dict):
        raise EventError("a function event's message_text should be a JSON object")
    return opened


def _without_context(heard: str) -> str:
    """Context is appended to the caller's words, and may come back with them."""
    found = _CONTEXT.search(heard)
    return heard[: found.start()] if found and HEADER in heard[found.end() :] else heard


class _HumeLink(SocketLink):
    result_marks = ("tool_response", "tool_error")

    def __init__(self, call: "AttachedCall", reader: WireReader) -> None:
        super().__init__(call, reader)
        self._theirs: Frame | None = None
        """The application's own context, which ours must neither hide nor erase."""
        self._in_place: Steer | None = None

    def frames(self, steer: Steer) -> list[Frame]:
        self._settle("expired", "a newer steer took its place before it was used")
        self._in_place = steer
        if self._theirs is None:
            return steer.frames
        return [_settings({"text": f"{self._theirs['text']}\n\n{steer}", "type": "temporary"})]

    async def deliver(self, steer: Steer) -> Outcome:
        outcome = await super().deliver(steer)
        if self._in_place is not steer:
            return outcome
        if outcome.status == "sent":
            return Outcome("pending", "the agent gets it with the caller's next message")
        self._in_place = None
        return outcome

    async def withdraw(self) -> None:
        if self._settle("expired", "its moment had passed before the caller spoke again"):
            await self._restore()

    def closed(self, cleanly: bool) -> None:
        self._settle("expired", "the call had ended")
        super().closed(cleanly)

    def notice(self, native: Mapping[str, Any]) -> None:
        kind = native.get("type")
        if kind == "session_settings" and "context" in native:
            theirs = at(native, "context.text")
            if isinstance(theirs, str) and HEADER in theirs:
                return
            self._theirs = dict(native["context"]) if isinstance(theirs, str) else None
            self._settle("failed", "the application's own context took its place")
        elif kind == "user_message" and not native.get("interim"):
            # Whatever was temporary has just been used up.
            was_used = self._settle("sent", "with the caller's next message")
            if self._theirs and self._theirs.get("type") != "persistent":
                self._theirs = None
            if was_used and self._theirs:
                self.call.spawn(self._restore)

    def put_note(self, native: Frame, tool_call_id: str, note: str) -> None:
        native["content"] = with_note(native.get("content") or native.get("error") or "", note)

    def _settle(self, status: DeliveryStatus, detail: str) -> bool:
        steer, self._in_place = self._in_place, None
        if steer is not None:
            self.report(steer.record_id, status, detail)
        return steer is not None

    async def _restore(self) -> None:
        if self._in_place is None and not self.is_over:
            await self.channel.send(_settings(self._theirs))


def _settings(context: Frame | None) -> Frame:
    return {"type": "session_settings", "context": context}


class Hume(SocketAdapter):
    name = "hume"
    capabilities = Capabilities(
        replace=True, rides_in_tool_result=True, sideband=True, webhook=True, checked="vendor_types"
    )
    reads, links = _HumeReader, _HumeLink
    sdk_sessions = (SdkSession("hume.empathic_voice.", "_websocket"),)

    def compile(self, steer: Steer) -> list[Frame]:
        return [_settings({"text": steer.text, "type": "temporary"})]

    def address(self, sideband: Sideband) -> Address:
        path = "/v0/evi/chat/{}/connect"
        url = api_url(sideband.account, _API, path, sideband.call_id, socket=True)
        return Address(url, {"X-Hume-Api-Key": sideband.api_key})

    def sees_tools(self, session: object) -> bool:
        return not isinstance(session, Sideband)  # Results go to Hume on the chat's own socket.

    def call_id(self, native: Mapping[str, Any]) -> str | None:
        return maybe_name(native, "id" if "events_page" in native else "chat_id")

    def verify(self, posted: Posted, secret: str) -> None:
        stamp = signatures.header(posted, "x-hume-ai-webhook-timestamp")
        offered = signatures.header(posted, "x-hume-ai-webhook-signature")
        signatures.require_match(
            signatures.digest(secret, posted.body, ".", stamp).hex(), [offered]
        )
        signatures.require_recent(posted, stamp)

    def announced(self, native: Mapping[str, Any], account: Account) -> Sideband | None:
        is_start = native.get("event_name") == "chat_started"
        return self.sideband(self.call_id(native), account) if is_start else None
