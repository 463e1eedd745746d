"""OpenAI Live. Both sides may talk at once and nothing marks a turn, so turns are cut here."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from supafone_adapters.sideband import Sideband
from supafone_adapters.wire import openai_webhooks
from supafone_adapters.wire.adapter import SdkSession, SocketAdapter
from supafone_adapters.wire.addresses import Address, api_url
from supafone_adapters.wire.fields import Native, at, maybe_name, maybe_number, name, text
from supafone_adapters.wire.link import SocketLink
from supafone_adapters.wire.notes import frame_id, is_ours
from supafone_adapters.wire.reader import WireReader, ended, started
from supafone_sidecar.live.adapter import Account, Capabilities, Frame, Posted, Steer
from supafone_sidecar.live.tools.wrapper import with_note

if TYPE_CHECKING:
    from supafone_sidecar.live.attached import AttachedCall

_MAX_TOKENS = 500
_GAP_MS = 1500
_SPEAKERS = {"session.input_transcript.delta": "caller", "session.output_transcript.delta": "agent"}
_INCOMING = ("live.call.incoming", "live.transport.incoming")


class _LiveReader(WireReader):
    pause_seconds = 2.0
    uneventful = frozenset(
        """error info session.start session.update session.updated session.close session.paused
        session.resumed session.usage.updated session.input_audio.append session.input_audio.mute
        session.input_audio.muted session.input_audio.unmute session.input_audio.unmuted
        session.output_audio.delta session.thinking.append session.thinking.appended
        session.instructions.append session.instructions.appended session.commentary.append
        session.commentary.appended response.create transport.ringing transport.answered
        transport.dtmf.received transport.dtmf.send transport.dtmf.sent""".split()
    ) | set(_INCOMING)

    def __init__(self) -> None:
        super().__init__()
        self.tools_report_themselves = False
        self._spoke_until = {"caller": 0.0, "agent": 0.0}

    def take(self, kind: str, native: Native) -> list[Frame] | None:
        match kind:
            case _ if kind in _SPEAKERS:
                return self._hear(_SPEAKERS[kind], native)
            case "session.started":
                tools = at(native, "session.delegation.responses.tools")
                return [started(at(native, "session.instructions"), tools)]
            case "session.delegation.created":
                # Work that the application does for itself never shows as a tool on this socket.
                is_unseen = text(native, "delegation.target") == "client"
                if is_unseen and not self.tools_report_themselves:
                    return [{"type": "call_start", "sees_tools": False}]
                return []
            case "response.event":
                is_done = at(native, "event.type") == "response.output_item.done"
                if not is_done or at(native, "event.item.type") != "function_call":
                    return []
                call_id, tool = name(native, "event.item.call_id"), name(native, "event.item.name")
                call = self.called(call_id, tool, at(native, "event.item.arguments"))
                return self.close("caller") + call
            case "response.item.create":
                if at(native, "item.type") != "function_call_output":
                    return []
                result = self.returned(name(native, "item.call_id"), at(native, "item.output"))
                return self.close("agent") + result
            case "session.closed" | "transport.failed":
                return [*self.finish(), ended(maybe_name(native, "reason", "error.code"))]
        return None

    def _hear(self, speaker: str, native: Native) -> list[Frame]:
        fragment, other = text(native, "delta"), "agent" if speaker == "caller" else "caller"
        start, end = maybe_number(native, "start_ms"), maybe_number(native, "end_ms")
        events = []
        if start is not None and start - self._spoke_until[speaker] > _GAP_MS:
            events += self.close(speaker)
        # Speech that overlaps the other's, such as "mm-hm", does not end their turn.
        if start is None or start >= self._spoke_until[other]:
            events += self.close(other)
        self._spoke_until[speaker] = max(self._spoke_until[speaker], end or start or 0.0)
        return events + self.grow(speaker, fragment)


class _LiveLink(SocketLink):
    result_marks = ("function_call_output",)
    reader: _LiveReader

    def __init__(self, call: "AttachedCall", reader: WireReader) -> None:
        super().__init__(call, reader)
        self._unanswered: dict[str, str] = {}

    def frames(self, steer: Steer) -> list[Frame]:
        self._unanswered |= {frame["event_id"]: steer.record_id for frame in steer.frames}
        return steer.frames

    def notice(self, native: Mapping[str, Any]) -> None:
        self.reader.tools_report_themselves = bool(self.call.wrapped_tools)
        record_id = self._unanswered.get(_answered(native) or "")
        if record_id and native.get("type") == "error":
            code = maybe_name(native, "error.code") or "no code"
            self.report(record_id, "failed", f"the runtime refused it: {code[:80]}")
        elif record_id and native.get("type") == "session.thinking.appended":
            del self._unanswered[name(native, "client_event_id")]
            if record_id not in self._unanswered.values():
                self.report(record_id, "acknowledged")

    def hides(self, native: Native) -> bool:
        return native.get("type") == "error" and is_ours(_answered(native))

    def put_note(self, native: Frame, tool_call_id: str, note: str) -> None:
        output = native["item"].get("output") or ""
        if isinstance(output, list):
            output.append({"type": "input_text", "text": note})
        else:
            native["item"]["output"] = with_note(output, note)


def _answered(native: Native) -> str | None:
    return maybe_name(native, "client_event_id", "error.client_event_id")


def _within_limit(note: str) -> Iterator[str]:
    """Cut between words. Only English letters and spaces are taken to share a token."""
    start = space = 0
    costs = [1 / 3 if c == " " or (c.isascii() and c.isalpha()) else len(c.encode()) for c in note]
    spent = 0.0
    for position, cost in enumerate(costs):
        if spent + cost > _MAX_TOKENS:
            cut = space if space > start else position
            yield note[start:cut]
            start, spent = cut, sum(costs[cut:position])
        spent += cost
        space = position + 1 if note[position] == " " else space
    yield note[start:]


class OpenAILive(SocketAdapter):
    name = "openai_live"
    capabilities = Capabilities(
        acknowledge=True,
        rides_in_tool_result=True,
        sideband=True,
        webhook=True,
        max_chars=1200,
        budget_chars=8000,
        checked="vendor_types",
    )
    reads, links = _LiveReader, _LiveLink
    sdk_sessions = (SdkSession("openai.resources.live.", "_connection"),)

    def compile(self, steer: Steer) -> list[Frame]:
        return [
            {
                "type": "session.thinking.append",
                "event_id": f"{frame_id(steer)}_{n}",
                "content": part,
                "delegation_id": None,
            }
            for n, part in enumerate(_within_limit(steer.text))
        ]

    def address(self, sideband: Sideband) -> Address:
        path, call_id = "/live/sessions/{}/attach", sideband.call_id
        url = api_url(sideband.account, openai_webhooks.API, path, call_id, socket=True)
        return Address(url, {"Authorization": f"Bearer {sideband.api_key}"})

    def sees_tools(self, session: object) -> bool:
        return not isinstance(session, Sideband)  # Results are not echoed to other connections.

    def call_id(self, native: Mapping[str, Any]) -> str | None:
        if native.get("type") in _INCOMING:
            return maybe_name(native, "data.session_id")
        return maybe_name(native, "session.id") if native.get("type") == "session.started" else None

    def sent_at(self, native: Mapping[str, Any]) -> float | None:
        milliseconds = maybe_number(native, "start_ms")
        return None if milliseconds is None else milliseconds / 1000

    def verify(self, posted: Posted, secret: str) -> None:
        openai_webhooks.verify(posted, secret)

    def announced(self, native: Mapping[str, Any], account: Account) -> Sideband | None:
        is_incoming = native.get("type") in _INCOMING
        return self.sideband(self.call_id(native), account) if is_incoming else None
