"""ElevenLabs Agents. A steer is a contextual update, which never interrupts."""

from collections.abc import Mapping
from typing import Any

from supafone_adapters.mcp_content import unwrapped
from supafone_adapters.sideband import Sideband
from supafone_adapters.wire import signatures
from supafone_adapters.wire.adapter import SdkSession, SocketAdapter
from supafone_adapters.wire.addresses import Address, api_url
from supafone_adapters.wire.budget import Budget
from supafone_adapters.wire.fields import Native, at, maybe_name, maybe_number, name, objects, text
from supafone_adapters.wire.link import SocketLink
from supafone_adapters.wire.reader import WireReader, dated, ended, given, said, started
from supafone_sidecar.live.adapter import Capabilities, Frame, Outcome, Posted, Steer
from supafone_sidecar.live.tools.wrapper import with_note

_API = "https://api.elevenlabs.io"
_SPEAKERS = {"user": "caller", "agent": "agent"}
_CONTEXT_ID = "supafone_sidecar"
_MONITOR_BUDGET_CHARS = 8000
NO_NOTE = "No supervisor note is in force."


class _ElevenLabsReader(WireReader):
    hides_tools = True  # Each of the server tools' events is turned on by itself, for each agent.
    exports = ("conversation", "post_call_transcription")
    uneventful = frozenset(
        """audio user_audio_chunk ping pong vad_score user_activity feedback
        conversation_initiation_metadata asr_initiation_metadata agent_response_metadata
        agent_chat_response_part agent_response_complete internal_tentative_agent_response
        internal_turn_probability context_usage mcp_connection_status post_call_audio
        mcp_tool_approval_result""".split()
    )

    def __init__(self) -> None:
        super().__init__()
        self._reply: str | None = None
        self._replies = 0
        self._has_result: set[str] = set()
        self.sees_client_results = True
        self._sees_responses = False
        self._untold: dict[str, tuple[str, Any]] = {}
        """Calls whose result may never be shown. Told at once, they would seem to stall."""

    def kind(self, native: Native) -> str:
        if "user_audio_chunk" in native:
            return "user_audio_chunk"
        is_export = "conversation_id" in native and isinstance(native.get("transcript"), list)
        return "conversation" if is_export else super().kind(native)

    def take(self, kind: str, native: Native) -> list[Frame] | None:
        match kind:
            case "user_transcript":
                return [said("caller", text(native, "user_transcription_event.user_transcript"))]
            case "tentative_user_transcript":
                heard = text(native, "tentative_user_transcription_event.user_transcript")
                return [said("caller", heard, final=False)]
            case "user_message":
                return [said("caller", text(native, "text", ""))]
            case "agent_response":
                reply = text(native, "agent_response_event.agent_response")
                self._replies += 1
                turn = maybe_name(native, "agent_response_event.event_id") or ""
                self._reply = f"reply-{turn}-{self._replies}"
                return [said("agent", reply, item=self._reply)]
            case "agent_response_correction":
                heard = text(native, "agent_response_correction_event.corrected_agent_response")
                return [said("agent", heard, item=self._reply)]
            case "interruption":
                return [{"type": "interruption"}]
            case "client_tool_call" | "agent_tool_request":
                call_id, tool = (
                    name(native, f"{kind}.tool_call_id"),
                    name(native, f"{kind}.tool_name"),
                )
                if at(native, f"{kind}.tool_type") == "client" and kind == "agent_tool_request":
                    return []  # Its arguments come next, in `client_tool_call`.
                is_ours = kind == "client_tool_call" and self.sees_client_results
                self._untold[call_id] = tool, at(native, f"{kind}.parameters")
                return self._tell(call_id) if is_ours or self._sees_responses else []
            case "client_tool_result":
                call_id = name(native, "tool_call_id")
                self._has_result.add(call_id)
                result = native.get("result")
                return self._tell(call_id) + self.returned(call_id, result, failed=_failed(native))
            case "agent_tool_response" | "agent_tool_response_full_payload":
                call_id, self._sees_responses = name(native, f"{kind}.tool_call_id"), True
                return self._tell(call_id) + self._server_result(call_id, native[kind])
            case "mcp_tool_call":
                return self._mcp_call(native)
            case "contextual_update":
                return [] if native.get("context_id") == _CONTEXT_ID else given(native.get("text"))
            case "conversation_initiation_client_data":
                prompt = at(native, "conversation_config_override.agent.prompt.prompt")
                return [started(prompt, facts=_facts(native))]
            case "post_call_transcription":
                name(native, "data.conversation_id")
                return self._conversation(native["data"])
            case "conversation":
                return self._conversation(native)
        return None

    def _tell(self, call_id: str) -> list[Frame]:
        return self.called(call_id, *self._untold.pop(call_id)) if call_id in self._untold else []

    def _server_result(self, call_id: str, response: Native) -> list[Frame]:
        if call_id in self._has_result:
            return []
        result, failed = response.get("full_tool_result"), _failed(response)
        events = self.returned(call_id, result, maybe_name(response, "tool_name"), failed)
        if result is not None:
            self._has_result.add(call_id)
        elif not failed:
            # "No error" only says that a server answered. A built-in tool has no more to say.
            events[0]["state"] = "succeeded" if response.get("tool_type") == "system" else "unknown"
        return events

    def _mcp_call(self, native: Native) -> list[Frame]:
        call_id, state = (
            name(native, "mcp_tool_call.tool_call_id"),
            text(native, "mcp_tool_call.state"),
        )
        if state == "awaiting_approval":
            return []  # Not running yet, so it cannot stall.
        call = native["mcp_tool_call"]
        self._untold.pop(call_id, None)
        events = self.called(call_id, name(call, "tool_name"), call.get("parameters"))
        if state not in ("success", "failure"):
            return events
        self._has_result.add(call_id)
        result = unwrapped(call.get("result")) if state == "success" else call.get("error_message")
        return events + self.returned(call_id, result, failed=state == "failure")

    def _conversation(self, export: Native) -> list[Frame]:
        reader = _ElevenLabsReader()
        events = [started(facts=_facts(at(export, "conversation_initiation_client_data")))]
        for entry in objects(export, "transcript"):
            own = []
            speaker, spoken = _SPEAKERS.get(text(entry, "role")), text(entry, "message", "")
            if speaker and spoken and not entry.get("contextual_update_info"):
                own.append(said(speaker, spoken))
            if entry.get("interrupted"):
                own.append({"type": "interruption"})
            for call in objects(entry, "tool_calls"):
                arguments = call.get("params_as_json")
                own += reader.called(name(call, "request_id"), name(call, "tool_name"), arguments)
            for result in objects(entry, "tool_results"):
                value, tool = result.get("result_value"), maybe_name(result, "tool_name")
                own += reader.returned(name(result, "request_id"), value, tool, _failed(result))
            events += dated(own, maybe_number(entry, "time_in_call_secs"))
        if export.get("status") not in ("initiated", "in-progress"):
            events.append(ended(maybe_name(export, "metadata.termination_reason")))
        return self.exported(events)


def _failed(result: Native) -> bool:
    was_run = result.get("is_called", result.get("tool_has_been_called")) is not False
    return bool(result.get("is_error") or result.get("is_blocked") or not was_run)


def _facts(client_data: Any) -> dict[str, Any]:
    """The application's variables. The runtime's own, and secrets, are not facts of the call."""
    variables = at(client_data, "dynamic_variables")
    pairs = variables.items() if isinstance(variables, Mapping) else ()
    return {k: value for k, value in pairs if not str(k).startswith(("system__", "secret__"))}


def _update(words: str) -> Frame:
    """The agent sees only the latest update under each `context_id`."""
    return {"type": "contextual_update", "text": words, "context_id": _CONTEXT_ID}


class _ElevenLabsLink(SocketLink):
    result_marks = ("client_tool_result",)
    reader: _ElevenLabsReader
    _is_in_place = False

    async def deliver(self, steer: Steer) -> Outcome:
        if self.sideband and self.budget.chars is None:
            self.budget = Budget(_MONITOR_BUDGET_CHARS)  # Its command takes no `context_id`.
        self._is_in_place = self.sideband is None
        return await super().deliver(steer)

    async def withdraw(self) -> None:
        """An update cannot be deleted, only replaced."""
        was_in_place, self._is_in_place = self._is_in_place, False
        if was_in_place and not self.is_over:
            await self.channel.send(_update(NO_NOTE))

    def notice(self, native: Mapping[str, Any]) -> None:
        self.reader.sees_client_results = self.sideband is None

    def frames(self, steer: Steer) -> list[Frame]:
        if self.sideband is None:
            return steer.frames
        # The monitor socket ignores the conversation's own frame without a word.
        parameters = {"contextual_update": steer.text}
        return [{"command_type": "contextual_update", "parameters": parameters}]

    def put_note(self, native: Frame, tool_call_id: str, note: str) -> None:
        native["result"] = with_note(native.get("result") or "", note)


class ElevenLabs(SocketAdapter):
    name = "elevenlabs"
    capabilities = Capabilities(
        replace=True,
        rides_in_tool_result=True,
        sideband=True,
        webhook=True,
        checked="vendor_types",
    )
    reads, links = _ElevenLabsReader, _ElevenLabsLink
    sdk_sessions = (SdkSession("elevenlabs.conversational_ai.", "_ws"),)

    def compile(self, steer: Steer) -> list[Frame]:
        return [_update(steer.text)]

    def address(self, sideband: Sideband) -> Address:
        path = "/v1/convai/conversations/{}/monitor"
        url = api_url(sideband.account, _API, path, sideband.call_id, socket=True)
        return Address(url, {"xi-api-key": sideband.api_key})

    def call_id(self, native: Mapping[str, Any]) -> str | None:
        live = "conversation_initiation_metadata_event.conversation_id"
        return maybe_name(native, live, "data.conversation_id", "conversation_id")

    def verify(self, posted: Posted, secret: str) -> None:
        parts = signatures.pairs(signatures.header(posted, "elevenlabs-signature"))
        stamp = parts.get("t", "")
        expected = signatures.digest(secret, stamp, ".", posted.body).hex()
        signatures.require_match(expected, [parts.get("v0", "")])
        signatures.require_recent(posted, stamp, window=1800)
