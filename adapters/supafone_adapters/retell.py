"""Retell's hosted agents: webhooks or the monitor socket in, `update-live-call` out."""

from collections.abc import Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from supafone_adapters.retell_prompt import API, prompt_of
from supafone_adapters.sideband import Sideband
from supafone_adapters.wire import signatures
from supafone_adapters.wire.adapter import SocketAdapter
from supafone_adapters.wire.addresses import Address, api_url
from supafone_adapters.wire.control import ControlLink, Endpoint
from supafone_adapters.wire.cumulative import CumulativeReader
from supafone_adapters.wire.fields import Native, array, at, maybe_name, maybe_number, name, text
from supafone_adapters.wire.link import SocketLink
from supafone_adapters.wire.reader import dated, ended, started
from supafone_sidecar.live.adapter import Account, Capabilities, Frame, Outcome, Posted, Steer

if TYPE_CHECKING:
    from supafone_sidecar.live.attached import AttachedCall

_SPEAKERS = {"user": "caller", "agent": "agent"}
_LAST = ("call_ended", "call_analyzed")
_LISTS = (
    "transcript_with_tool_calls",
    "call.transcript_with_tool_calls",
    "call.transcript_object",
    "transcript_object",
    "transcripts",
    "transcript",
)
_WITH_TOOLS = ("transcript_with_tool_calls", "call.transcript_with_tool_calls", "transcripts")
# These say nothing about whether the speaker before them has finished.
_ASIDES = ("injected", "dtmf", "sms")


class RetellReader(CumulativeReader):
    """Nothing marks an utterance final, so it is partial until something follows it."""

    uneventful = frozenset(
        """ping_pong transfer_started transfer_bridged transfer_cancelled transfer_ended""".split()
    )

    def __init__(self) -> None:
        super().__init__()
        self._monitored: dict[str, Any] = {}
        self._unfinished: tuple[str, str, str] | None = None

    def kind(self, native: Native) -> str:
        if "call_id" in native and "call_status" in native:
            return "call_ended" if native["call_status"] in ("ended", "error") else "call_started"
        kind = maybe_name(native, "event", "type", "interaction_type") or ""
        # Ultravox has a `call_started` too, with no call in it.
        return "" if kind == "call_started" and "call" not in native else kind

    def take(self, kind: str, native: Native) -> list[Frame] | None:
        match kind:
            case "call_started" | "call_details" | "transcript_snapshot" | "transcript_updated":
                events = self._list(native, is_over=False)
            case "update_only" | "response_required" | "reminder_required":
                events = self._list(native, is_over=kind != "update_only")
            case "call_ended" | "call_analyzed":
                reason = maybe_name(native, "call.disconnection_reason", "disconnection_reason")
                events = self._list(native, True) + self.finish() + self.once("end", ended(reason))
                if not self.known_length("1-user") and not self.known_length("1-agent"):
                    plain = at(native, "call.transcript") or native.get("transcript")
                    self.require_items(plain, "transcript_with_tool_calls")
            case _:
                return None
        variables = "retell_llm_dynamic_variables"
        facts = at(native, "call." + variables) or native.get(variables)
        metadata = at(native, "call.metadata") or native.get("metadata")
        return self.once("start", started(facts=facts, metadata=metadata)) + events

    def finish(self) -> list[Frame]:
        unfinished, self._unfinished = self._unfinished, None
        return self.speech(*unfinished) if unfinished else []

    def _list(self, native: Native, is_over: bool) -> list[Frame]:
        path = next((p for p in _LISTS if at(native, p) and not isinstance(at(native, p), str)), "")
        listed = array(native, path) if path else []
        if path == "transcripts":  # The monitor socket sends only the items that changed.
            for item in listed:
                self._monitored[maybe_name(item, "id") or f"#{len(self._monitored)}"] = item
            listed = list(self._monitored.values())
        newest = next((i for i in reversed(listed) if at(i, "role") not in _ASIDES), None)
        counts = {"speech": 0, "stage": 0}

        def take(_: str, item: Native) -> list[Frame]:
            # Counted by kind, since some lists leave tool calls out and steers get slotted in.
            role = text(item, "role")
            if role in _SPEAKERS:
                counts["speech"] += 1
                key = f"{counts['speech']}-{role}"
                return self._utterance(key, item, final=is_over or item is not newest)
            if role == "node_transition":
                counts["stage"] += 1
                stage = maybe_name(item, "new_node_name") or name(item, "new_node_id")
                return self.once(f"stage:{counts['stage']}", {"type": "stage", "stage": stage})
            return self._tool(role, item)

        events = self.each_item(((str(n), item) for n, item in enumerate(listed)), take)
        return (self.sight(path in _WITH_TOOLS) if listed else []) + events

    def _utterance(self, key: str, item: Native, final: bool) -> list[Frame]:
        utterance = key, _SPEAKERS[item["role"]], text(item, "content")
        words = array(item, "words")
        events = self.speech(*utterance, final)
        if events:
            self._unfinished = None if final else utterance
        start = maybe_number(words[0], "start") if words else maybe_number(item, "time_sec")
        return dated(events, start)

    def _tool(self, role: str, item: Native) -> list[Frame]:
        if role == "tool_call_invocation":
            events = self.called(
                name(item, "tool_call_id"), name(item, "name"), item.get("arguments")
            )
        elif role == "tool_call_result":
            failed = item.get("successful") is False
            events = self.returned(name(item, "tool_call_id"), item.get("content"), failed=failed)
        else:
            return []
        return dated(self.tools_once(events), maybe_number(item, "time_sec"))


class _LiveCallApi(ControlLink):
    def __init__(self, account: Account, call_id: str | None = None) -> None:
        super().__init__(Retell())
        self._account, self._call_id = account, call_id

    def notice(self, native: Mapping[str, Any]) -> None:
        self._call_id = self._call_id or _call_id(native)
        self.has_ended |= maybe_name(native, "event", "type") in _LAST

    async def look_up(self, call: "AttachedCall") -> None:
        if self._account.api_key is None or self.has_ended:
            return
        prompt = await prompt_of(self._account, self._call_id or call.call_id)
        # After the end, a `call_start` would begin another call.
        if prompt and call.live and not call.live.core.state.ended:
            call.feed({**started(prompt), "id": "prompt", "continues": True})

    def endpoint(self) -> Endpoint | Outcome:
        if self._account.api_key is None or self._call_id is None:
            return Outcome("failed", "not sent: set SUPAFONE_RETELL_API_KEY")
        url = api_url(self._account, API, "/v2/update-live-call/{}", self._call_id)
        return Endpoint("PATCH", url, {"Authorization": f"Bearer {self._account.api_key}"})

    def accepted(self, reply: object) -> Outcome:
        if at(reply, "success") is False:
            return Outcome("failed", "the vendor answered that it did not succeed")
        return Outcome("sent")


class _MonitorLink(SocketLink):
    """The monitor socket only listens; steers go over HTTP."""

    _has_looked_up = False

    def notice(self, native: Mapping[str, Any]) -> None:
        if self._api and not self._has_looked_up:
            self._has_looked_up = True
            self.call.spawn(partial(self._api.look_up, self.call))

    @cached_property
    def _api(self) -> _LiveCallApi | None:
        sideband = self.sideband
        return _LiveCallApi(sideband.account, sideband.call_id) if sideband else None

    async def deliver(self, steer: Steer) -> Outcome:
        if self._api is None:
            return Outcome("unsupported", "this socket has no silent frame; steer in your prompt")
        self._api.has_ended = self.is_over
        return await self._api.deliver(steer)

    def missed_some(self) -> None:
        """Nothing is missed: every connection begins with the whole transcript."""


def _call_id(native: Native) -> str | None:
    return maybe_name(native, "call.call_id", "call_id")


class Retell(SocketAdapter):
    name = "retell"
    capabilities = Capabilities(
        sideband=True, webhook=True, budget_chars=8000, checked="vendor_types"
    )
    signs_with_api_key = True
    reads, links = RetellReader, _MonitorLink

    def compile(self, steer: Steer) -> list[Frame]:
        return [{"call_control": {"additional_context": steer.text}}]

    def address(self, sideband: Sideband) -> Address:
        url = api_url(sideband.account, API, "/v2/monitor-call/{}", sideband.call_id, socket=True)
        return Address(url, subprotocols=("bearer", sideband.api_key))

    def call_id(self, native: Mapping[str, Any]) -> str | None:
        is_theirs = "call" in native or "call_status" in native or "transcripts" in native
        return _call_id(native) if is_theirs else None

    def verify(self, posted: Posted, secret: str) -> None:
        parts = signatures.pairs(signatures.header(posted, "x-retell-signature"))
        stamp = parts.get("v", "")
        expected = signatures.digest(secret, posted.body, stamp).hex()
        signatures.require_match(expected, [parts.get("d", "")])
        signatures.require_recent(posted, stamp)

    def webhook_link(self, account: Account) -> ControlLink:
        return _LiveCallApi(account)
