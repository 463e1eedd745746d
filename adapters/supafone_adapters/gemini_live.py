"""Gemini Live. Any `clientContent` cuts a reply short, so a steer waits for the turn to end."""

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from supafone_adapters.wire.adapter import SdkSession, SocketAdapter
from supafone_adapters.wire.fields import Native, array, at, maybe_name, name, objects, text
from supafone_adapters.wire.link import SocketLink
from supafone_adapters.wire.reader import WireReader, given, said, started
from supafone_sidecar.core.render import HEADER
from supafone_sidecar.live.adapter import Capabilities, Frame, Outcome, Steer
from supafone_sidecar.live.tools.wrapper import with_note
from supafone_sidecar.schema.errors import EventError

if TYPE_CHECKING:
    from supafone_sidecar.live.attached import AttachedCall

DEFERRED_SECONDS = 30.0
_UNEVENTFUL = """setupComplete realtimeInput usageMetadata sessionResumptionUpdate goAway
    voiceActivity voiceActivityDetectionSignal""".split()


class _GeminiReader(WireReader):
    """Messages have no type: each names itself by its fields, and may have several."""

    def __init__(self) -> None:
        super().__init__()
        self.is_mid_turn = False
        """From the first sign that a reply is coming until its `turnComplete`."""
        self._has_replied = False

    def take(self, kind: str, native: Native) -> list[Frame] | None:
        events: list[Frame] = []
        is_known = any(at(native, field) is not None for field in _UNEVENTFUL)
        for field, take in (
            ("setup", self._setup),
            ("contextUpdate", self._context_update),
            ("clientContent", self._client_content),
            ("serverContent", self._server_content),
            ("toolCall", self._tool_call),
            ("toolCallCancellation", lambda part: self.lost(map(str, array(part, "ids")))),
            ("toolResponse", self._tool_response),
        ):
            part = at(native, field)
            if part is not None and not isinstance(part, Mapping):
                raise EventError(f"{field} should be an object, not {type(part).__name__}")
            if part is not None:
                events, is_known = events + take(part), True
        return events if is_known else None

    def _setup(self, setup: Native) -> list[Frame]:
        groups = objects(setup, "tools")
        tools = [tool for group in groups for tool in array(group, "functionDeclarations")]
        return [started(_text_of(setup, "systemInstruction.parts"), tools)]

    def _context_update(self, update: Native) -> list[Frame]:
        prompt = _text_of(update, "systemInstruction.parts")
        return [started(prompt)] if prompt else []

    def _client_content(self, content: Native) -> list[Frame]:
        if not at(content, "turnComplete"):
            added = [turn for turn in objects(content, "turns") if turn.get("role") != "model"]
            return [event for turn in added for event in given(_text_of(turn, "parts"))]
        self.is_mid_turn = True
        turns = [turn for turn in objects(content, "turns")[-1:] if turn.get("role") != "model"]
        typed = "".join(_text_of(turn, "parts") for turn in turns)
        return [said("caller", typed)] if typed and not typed.startswith(HEADER) else []

    def _server_content(self, content: Native) -> list[Frame]:
        events = []
        if at(content, "interrupted"):
            events += self.cut_off()
        if interim := text(content, "interimInputTranscription.text", ""):
            events.append(said("caller", interim, final=False))
        if heard := text(content, "inputTranscription.text", ""):
            events += self.grow("caller", heard)
        if at(content, "inputTranscription.finished"):
            events += self.close("caller")
        self.is_mid_turn |= bool(interim or heard)
        spoken = text(content, "outputTranscription.text", "")
        if spoken:
            events += self.grow("agent", spoken)
        # After the agent's first words, so that they are not taken for an answer to a steer.
        if spoken or at(content, "modelTurn") is not None:
            events += self._reply_begins()
        if at(content, "outputTranscription.finished"):
            events += self.close("agent")
        if at(content, "interrupted"):
            self._has_replied = False
        if at(content, "turnComplete"):
            # After a barge-in the caller is still talking, and the next reply is on its way.
            events += self.finish() if self._has_replied else self.close("agent")
            self.is_mid_turn, self._has_replied = self.is_speaking("caller"), False
        return events

    def _reply_begins(self) -> list[Frame]:
        is_first, self._has_replied, self.is_mid_turn = not self._has_replied, True, True
        return self.close("caller") if is_first else []

    def _tool_call(self, part: Native) -> list[Frame]:
        calls = [
            (_id_of(c), name(c, "name"), c.get("args")) for c in objects(part, "functionCalls")
        ]
        events = self._reply_begins() + self.close("agent")
        for call in calls:
            if call[0] == call[1]:
                self.forget_tool(call[0])
            events += self.called(*call)
        return events

    def _tool_response(self, part: Native) -> list[Frame]:
        events = []
        for each in objects(part, "functionResponses"):
            if not at(each, "willContinue"):
                events += self.returned(
                    _id_of(each), each.get("response"), maybe_name(each, "name")
                )
        return events


def _id_of(call: Native) -> str:
    """Vertex leaves ids out, and matches a response to its call by name."""
    return maybe_name(call, "id") or name(call, "name")


def _text_of(native: Native, path: str) -> str:
    return "".join(text(part, "text", "") for part in objects(native, path))


class _GeminiLink(SocketLink):
    result_marks = ("toolResponse", "tool_response")
    reader: _GeminiReader

    def __init__(self, call: "AttachedCall", reader: WireReader) -> None:
        super().__init__(call, reader)
        self._deferred: tuple[Steer, asyncio.TimerHandle] | None = None
        self._cuts_in = False

    @property
    def is_safe(self) -> bool:
        return not self.reader.is_mid_turn and not self.reader.open_tools

    async def deliver(self, steer: Steer) -> Outcome:
        self._drop("a newer steer took its place")
        cuts_in, self._cuts_in = self._cuts_in, False
        if self.is_safe or cuts_in or self.is_over:
            return await super().deliver(steer)
        why = f"the agent's turn did not end within {DEFERRED_SECONDS:g} s"
        self._deferred = (
            steer,
            asyncio.get_running_loop().call_later(DEFERRED_SECONDS, self._drop, why),
        )
        return Outcome("pending", "held until the agent's turn ends")

    async def withdraw(self) -> None:
        self._drop("its moment had passed")

    async def interrupt(self) -> None:
        self._cuts_in = True  # Here the steer itself is the interruption.

    async def aclose(self) -> None:
        self._drop("the call had ended")
        await super().aclose()

    def notice(self, native: Mapping[str, Any]) -> None:
        if at(native, "goAway") is not None:
            self.ends_call = False  # The application resumes the session on another connection.
        if at(native, "serverContent.turnComplete") or at(native, "toolCallCancellation"):
            self.call.spawn(self._release)

    def put_note(self, native: Frame, tool_call_id: str, note: str) -> None:
        for response in at(native, "toolResponse.functionResponses"):
            if _id_of(response) == tool_call_id:
                response["response"] = with_note(response.get("response") or {}, note)

    async def _release(self) -> None:
        await self.call.delivered()  # The turn that just ended may have replaced or ended it.
        if self._deferred and self.is_safe:
            (steer, timer), self._deferred = self._deferred, None
            timer.cancel()
            await self.deliver_now(steer)

    def _drop(self, why: str) -> None:
        deferred, self._deferred = self._deferred, None
        if deferred:
            deferred[1].cancel()
            self.report(deferred[0].record_id, "expired", why)


class GeminiLive(SocketAdapter):
    name = "gemini_live"
    capabilities = Capabilities(
        interrupt=True, rides_in_tool_result=True, budget_chars=8000, checked="vendor_types"
    )
    reads, links = _GeminiReader, _GeminiLink
    sdk_sessions = (SdkSession("google.genai.live", "_ws"),)

    def compile(self, steer: Steer) -> list[Frame]:
        # The Gemini API refuses the system role, and on Vertex it replaces the whole prompt.
        turn = {"role": "user", "parts": [{"text": steer.text}]}
        return [{"clientContent": {"turns": [turn], "turnComplete": False}}]
