"""OpenAI Realtime. A steer is a system item, and the one before it is deleted."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import orjson

from supafone_adapters.sideband import Sideband
from supafone_adapters.wire import openai_webhooks
from supafone_adapters.wire.adapter import SdkSession, SocketAdapter
from supafone_adapters.wire.addresses import Address, api_url
from supafone_adapters.wire.fields import Native, at, maybe_name, name, objects, text
from supafone_adapters.wire.link import SocketLink
from supafone_adapters.wire.notes import OURS, frame_id, is_ours
from supafone_adapters.wire.reader import WireReader, dated, given, said, started
from supafone_sidecar.live.adapter import Account, Capabilities, Frame, Outcome, Posted, Steer
from supafone_sidecar.live.tools.wrapper import with_note
from supafone_sidecar.schema.record import DeliveryStatus

if TYPE_CHECKING:
    from supafone_sidecar.live.attached import AttachedCall

_ITEM_ADDED = ("conversation.item.added", "conversation.item.created", "conversation.item.done")
_BETA_NAMES = {
    f"response.{old}.{step}": f"response.output_{old}.{step}"
    for old in ("audio_transcript", "text", "audio")
    for step in ("delta", "done")
}


class OutOfBand:
    """Responses that the application asks for on the side, such as a summary. Nobody hears them."""

    def __init__(self) -> None:
        self._ids: set[str | None] = set()

    def includes(self, native: Native) -> bool:
        """Whether an event is part of one. Its tool calls still run, and its audio is played."""
        kind, response = maybe_name(native, "type") or "", native.get("response")
        response_id = maybe_name(native, "response_id", "response.id")
        if kind == "response.created" and response_id and isinstance(response, Mapping):
            self._ids |= {response_id} if response.get("conversation_id", "") is None else set()
        elif "audio" in kind:
            self._ids.discard(response_id)
        is_of_tools = "call" in kind or "output_item" in kind
        return response_id in self._ids and not is_of_tools


class RealtimeReader(WireReader):
    """Server and client events, under their GA or their beta names."""

    uneventful = frozenset(
        """error session.update response.create response.cancel rate_limits.updated
        input_audio_buffer.append input_audio_buffer.commit input_audio_buffer.clear
        input_audio_buffer.cleared input_audio_buffer.speech_stopped
        input_audio_buffer.timeout_triggered output_audio_buffer.clear output_audio_buffer.started
        output_audio_buffer.stopped output_audio_buffer.cleared conversation.created
        conversation.item.delete conversation.item.deleted conversation.item.truncate
        conversation.item.retrieve conversation.item.retrieved response.output_item.added
        conversation.item.input_audio_transcription.segment response.content_part.added
        response.content_part.done response.output_audio.delta response.output_audio.done
        response.function_call_arguments.delta response.mcp_call_arguments.delta
        response.mcp_call_arguments.done response.mcp_call.in_progress
        response.mcp_call.completed response.mcp_call.failed realtime.call.incoming""".split()
    )

    def __init__(self) -> None:
        super().__init__()
        self.is_responding = False
        self.out_of_band = OutOfBand()
        self._was_cut_off = False
        self._began: dict[str, float] = {}
        self._settled: set[str] = set()
        self._start: Frame = {"type": "call_start"}

    def kind(self, native: Native) -> str:
        kind = super().kind(native)
        return _BETA_NAMES.get(kind, kind)

    def take(self, kind: str, native: Native) -> list[Frame] | None:
        if self.out_of_band.includes(native):
            return []
        item = maybe_name(native, "item_id")
        match kind:
            case "session.created" | "session.updated":
                return self._configure(native)
            case "input_audio_buffer.speech_started":
                self._mark_beginning(item)
                return self._barge_in() if self.is_responding else []
            case "input_audio_buffer.committed":
                self._mark_beginning(item)
                return []
            case "conversation.item.input_audio_transcription.delta":
                return self.in_place(item, self.grow("caller", text(native, "delta", ""), item))
            case "conversation.item.input_audio_transcription.completed":
                return self.in_place(item, self.close("caller", item, text(native, "transcript")))
            case "conversation.item.input_audio_transcription.failed":
                self.abandon("caller", item)
                return []
            case "response.created":
                self.is_responding, self._was_cut_off = True, False
                return []
            case "response.output_audio_transcript.delta" | "response.output_text.delta":
                self.is_responding = True
                return self.grow("agent", text(native, "delta"), item)
            case "response.output_audio_transcript.done":
                return self.close("agent", item, text(native, "transcript"))
            case "response.output_text.done":
                return self.close("agent", item, text(native, "text"))
            case "response.function_call_arguments.done":
                # Older versions give the name only in the item that follows.
                return self._call(native) if "name" in native else []
            case "conversation.item.truncated":
                return self._barge_in()
            case "response.done":
                return self._end_response(native)
            case "conversation.item.create":
                return self._take_item(native, is_echo=False)
            case _ if kind in _ITEM_ADDED or kind == "response.output_item.done":
                return self._take_item(native, is_echo=True)
        return None

    def in_place(self, item: str | None, events: list[Frame]) -> list[Frame]:
        """A transcript that comes after the reply to it is dated from when its speech began."""
        began = self._began.pop(item or "", None) if events else None
        is_late = began is not None and self.clock is not None and began < self.clock()
        return dated(events, began if is_late else None)

    def _mark_beginning(self, item: str | None) -> None:
        if item and self.clock:
            self._began.setdefault(item, self.clock())

    def _configure(self, native: Native) -> list[Frame]:
        start = started(at(native, "session.instructions"), at(native, "session.tools"))
        is_news, self._start = start != self._start, start
        return [start] if is_news else []

    def _barge_in(self) -> list[Frame]:
        """Three events can tell of one barge-in."""
        was_told, self._was_cut_off = self._was_cut_off, True
        return [] if was_told else [{"type": "interruption"}]

    def _call(self, call: Native) -> list[Frame]:
        arguments = text(call, "arguments", "")
        try:
            opened = orjson.loads(arguments or "{}")
        except orjson.JSONDecodeError:
            return []  # Cut short by a barge-in: nobody can run it.
        return self.called(name(call, "call_id"), name(call, "name"), opened)

    def _end_response(self, native: Native) -> list[Frame]:
        self.is_responding = False
        events = []
        for item in objects(native, "response.output"):
            if item.get("type") == "function_call" and item.get("status") == "incomplete":
                events += self.lost([name(item, "call_id")])
            elif item.get("type") == "function_call":
                events += self._call(item)
            elif item.get("type") == "message":
                events += self.close("agent", maybe_name(item, "id"))
        if at(native, "response.status") == "cancelled":
            barge_in = self._barge_in()
            if at(native, "response.status_details.reason") != "client_cancelled":
                events += barge_in
        return events

    def _take_item(self, native: Native, is_echo: bool) -> list[Frame]:
        kind, item = text(native, "item.type", "message"), at(native, "item") or {}
        if kind == "function_call_output":
            call_id = name(native, "item.call_id")
            if is_echo and call_id in self._settled:
                return []
            self._settled.add(call_id)
            return self.returned(call_id, item.get("output"))
        if kind == "function_call" and is_echo and item.get("status") == "completed":
            return self._call(item)
        if kind == "mcp_call" and (item.get("output") is not None or item.get("error")):
            call_id, error = name(item, "id"), item.get("error")
            events = self.called(call_id, name(item, "name"), item.get("arguments"))
            return events + self.returned(call_id, error or item["output"], failed=bool(error))
        if kind != "message" or not is_echo or at(item, "role") not in ("user", "system"):
            return []
        parts = [part for part in objects(item, "content") if part.get("type") == "input_text"]
        typed = " ".join(text(part, "text", "") for part in parts)
        if not typed or is_ours(item.get("id")):
            return []
        if item["role"] == "user":
            return [said("caller", typed, item=maybe_name(item, "id"))]
        return [] if native["type"] == "conversation.item.done" else given(typed)


class RealtimeLink(SocketLink):
    result_marks = ("function_call_output",)
    reader: RealtimeReader

    def __init__(self, call: "AttachedCall", reader: WireReader) -> None:
        super().__init__(call, reader)
        self._in_place: str | None = None
        self._unanswered: dict[str, str] = {}
        self._deferred: dict[str, Outcome] = {}

    async def deliver(self, steer: Steer) -> Outcome:
        """A reply that has begun, but has no words yet, must not use up a steer it never saw."""
        is_too_late = self.reader.is_responding and not self.reader.is_speaking("agent")
        outcome = await super().deliver(steer)
        is_out = outcome.status in ("sent", "acknowledged")
        if not (is_too_late and is_out and self.reader.is_responding):
            return outcome
        self._deferred[steer.record_id] = outcome
        return Outcome("pending", "sent behind a reply that was under way")

    def report(self, record_id: str, status: DeliveryStatus, detail: str | None = None) -> None:
        if record_id in self._deferred:
            self._deferred[record_id] = Outcome(status, detail)
        else:
            super().report(record_id, status, detail)

    def closed(self, cleanly: bool) -> None:
        self._report_deferred()
        super().closed(cleanly)

    def frames(self, steer: Steer) -> list[Frame]:
        # The new one goes in first, so that no reply starts with neither.
        frames = [*steer.frames, *self._removal()]
        self._in_place = frame_id(steer)
        self._unanswered[self._in_place] = steer.record_id
        return frames

    async def withdraw(self) -> None:
        for frame in [] if self.is_over else self._removal():
            await self.channel.send(frame)

    async def interrupt(self) -> None:
        if self.reader.is_responding:
            await self.channel.send({"type": "response.cancel", "event_id": OURS + "cancel"})
        if self.sideband:  # On a plain websocket the application plays the audio itself.
            clear = {"type": "output_audio_buffer.clear", "event_id": OURS + "clear"}
            await self.channel.send(clear)

    def notice(self, native: Mapping[str, Any]) -> None:
        if native.get("type") == "response.done" and not self.reader.out_of_band.includes(native):
            self._report_deferred()
        elif native.get("type") in _ITEM_ADDED:
            if record_id := self._unanswered.pop(maybe_name(native, "item.id") or "", None):
                self.report(record_id, "acknowledged")
        elif self.hides(native):
            refused = name(native, "error.event_id")
            if record_id := self._unanswered.pop(refused, None):
                code = maybe_name(native, "error.code", "error.type") or "no code"
                self.report(record_id, "failed", f"the runtime refused it: {code[:80]}")
                self._in_place = None if refused == self._in_place else self._in_place

    def hides(self, native: Native) -> bool:
        # The SDK's dispatcher raises on any error event that has no handler.
        return native.get("type") == "error" and is_ours(at(native, "error.event_id"))

    def put_note(self, native: Frame, tool_call_id: str, note: str) -> None:
        native["item"]["output"] = with_note(native["item"].get("output") or "", note)

    def _report_deferred(self) -> None:
        deferred, self._deferred = self._deferred, {}
        for record_id, outcome in deferred.items():
            self.report(record_id, *outcome)

    def _removal(self) -> list[Frame]:
        item, self._in_place = self._in_place, None
        if item is None:
            return []
        return [{"type": "conversation.item.delete", "event_id": item + "_x", "item_id": item}]


class RealtimeProtocol(SocketAdapter):
    """What OpenAI shares with the runtimes that follow its protocol."""

    reads: ClassVar[type[WireReader]] = RealtimeReader
    links = RealtimeLink
    role: ClassVar[str] = "system"

    def compile(self, steer: Steer) -> list[Frame]:
        content = [{"type": "input_text", "text": steer.text}]
        item = {"id": frame_id(steer), "type": "message", "role": self.role, "content": content}
        return [{"type": "conversation.item.create", "event_id": item["id"], "item": item}]

    def call_id(self, native: Mapping[str, Any]) -> str | None:
        if native.get("type") == "realtime.call.incoming":
            return maybe_name(native, "data.call_id")
        return maybe_name(native, "session.id") if native.get("type") == "session.created" else None


class OpenAIRealtime(RealtimeProtocol):
    name = "openai_realtime"
    capabilities = Capabilities(
        replace=True,
        acknowledge=True,
        interrupt=True,
        lands_before_tool_reply=True,
        sideband=True,
        webhook=True,
        checked="vendor_types",
    )
    sdk_sessions = (
        SdkSession("openai.resources.realtime.", "_connection"),
        SdkSession("openai.resources.beta.realtime.", "_connection"),
    )

    def address(self, sideband: Sideband) -> Address:
        path, call_id = "/realtime?call_id={}", sideband.call_id
        url = api_url(sideband.account, openai_webhooks.API, path, call_id, socket=True)
        return Address(url, {"Authorization": f"Bearer {sideband.api_key}"})

    def marks(self, native: Mapping[str, Any]) -> bool:
        return True  # The others that read these events are copies of this protocol.

    def verify(self, posted: Posted, secret: str) -> None:
        openai_webhooks.verify(posted, secret)

    def announced(self, native: Mapping[str, Any], account: Account) -> Sideband | None:
        is_incoming = native.get("type") == "realtime.call.incoming"
        return self.sideband(self.call_id(native), account) if is_incoming else None
