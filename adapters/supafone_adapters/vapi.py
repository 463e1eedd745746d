"""Vapi: server messages in, `add-message` out through the call's control URL."""

import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from supafone_adapters.wire import signatures
from supafone_adapters.wire.addresses import is_allowed
from supafone_adapters.wire.control import ControlLink, Endpoint
from supafone_adapters.wire.cumulative import CumulativeReader
from supafone_adapters.wire.fields import (
    Native,
    array,
    at,
    maybe_name,
    maybe_number,
    name,
    objects,
    text,
)
from supafone_adapters.wire.overlap import Backlog, plain_words
from supafone_adapters.wire.reader import dated, ended, given, said, started
from supafone_sidecar.core.render import HEADER
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.live.adapter import (
    STAND_IN,
    Account,
    Adapter,
    Capabilities,
    Frame,
    Outcome,
    Posted,
    SignatureError,
    Steer,
    tool_event_id,
)
from supafone_sidecar.schema.errors import EventError

CONTROL_HOSTS = ("*.vapi.ai",)
_SPEAKERS = {"user": "caller", "customer": "caller", "assistant": "agent", "bot": "agent"}
_LISTS = ("messages", "artifact.messages", "messagesOpenAIFormatted", "conversation")
_SEGMENT = "segment:"
# Vapi's own words, given to the model in place of a result.
_ASYNC_RESULT = "Success."
_NO_RESULT = re.compile(
    r"No result returned\.|Your server rejected `[a-z-]+` webhook\. Error: "
    r"(timeout|socket hang up|read ECONNRESET|Request failed with status code 50[24])"
)


def _message(native: Native) -> Native:
    """A webhook wraps its message; a capture may not. A stored call is read as its last report."""
    if isinstance(native.get("message"), Mapping):
        return dict(native["message"])
    if "orgId" in native and ("artifact" in native or "messages" in native):
        return {**native, "type": "end-of-call-report", "call": native}
    return native if isinstance(native.get("call"), Mapping) else {}


def _listed(message: Native) -> list[Any]:
    return next(filter(None, (array(message, path) for path in _LISTS)), [])


def _is_last(message: Native) -> bool:
    kind = message.get("type")
    return kind == "end-of-call-report" or (
        kind == "status-update" and message.get("status") == "ended"
    )


class _Speaker:
    """Speech comes in `transcript` segments, in cumulative lists, or in both."""

    def __init__(self) -> None:
        self.segments, self.listed = Backlog(), Backlog()
        self.open_item: str | None = None
        self.final_at = 0.0
        self._so_far = " "

    def note(self, words: str) -> None:
        self._so_far += " ".join(plain_words(words)) + " "

    def has_said(self, words: str) -> bool:
        """Short phrases are said again and again, so they prove nothing."""
        plain = plain_words(words)
        return len(plain) > 3 and f" {' '.join(plain)} " in self._so_far


class _VapiReader(CumulativeReader):
    uneventful = frozenset(
        """speech-update model-output voice-input hang assistant.speechStarted transfer-update
        language-change-detected assistant-request phone-call-control""".split()
    )

    def __init__(self) -> None:
        super().__init__()
        self._speakers = {"caller": _Speaker(), "agent": _Speaker()}
        self._turn_of: dict[str, str] = {}
        """For a listed message that was told whole, the turn that its growth replaces."""
        self._last: tuple[str, str] | None = None
        self._is_whole = False
        self._untold: dict[str, tuple[str, str, Any]] = {}
        self._awaited: set[str | None] = {"endCall"}
        """Tools that Vapi is known to wait for. Those attached by id are never described."""

    def resume(self, event_ids: Collection[str], turns: Sequence[Turn]) -> None:
        super().resume(event_ids, turns)
        for turn in turns:
            speaker = self._speakers[turn.speaker]
            speaker.open_item = None if turn.final else turn.key
            if turn.final and turn.event_id.startswith("item:"):
                speaker.listed.add(turn.text)
                if "+" not in turn.key:
                    self._turn_of[turn.event_id.split(":")[1]] = turn.key
            elif turn.final:
                speaker.segments.add(turn.text)
            if turn.final:
                self._last = turn.speaker, turn.text
                speaker.note(turn.text)

    def kind(self, native: Native) -> str:
        # The type can carry its own filter: transcript[transcriptType="final"].
        return super().kind(_message(native)).partition("[")[0]

    def take(self, kind: str, native: Native) -> list[Frame] | None:
        message = _message(native)
        stamp = maybe_name(message, "timestamp") or maybe_number(message, "timestamp")
        # Only these are sure to bring every tool's result, and each is subscribed to by itself.
        is_whole = kind == "conversation-update" or (_is_last(message) and bool(_listed(message)))
        self._is_whole = is_whole or self.shows_tools
        self._awaited |= _awaited_tools(message)
        match kind:
            case "transcript":
                who, words = (
                    _SPEAKERS.get(text(message, "role")),
                    text(message, "transcript").strip(),
                )
                if who is None:
                    raise EventError("role should be user or assistant")
                # The list first: it may hold the tool result that backs these words.
                events = self._list(message) + self._segment(message, who, words)
            case "conversation-update" | "end-of-call-report" | "status-update":
                events = self._list(message)
            case "tool-calls":
                calls = [_call_of(call) for call in objects(message, "toolCallList")]
                events = self._list(message)
                events += self._calls(calls)
            case "user-interrupted":
                event: Frame = {"type": "interruption"}
                events = self.once(f"interruption:{stamp}", event) if stamp else [event]
            case "assistant.started":
                stage = maybe_name(message, "newAssistant.name", "newAssistant.id")
                event = {"type": "stage", "stage": stage}
                events = self.once(f"stage:{stamp}:{stage[:100]}", event) if stage else []
            case _:
                return None
        if _is_last(message):
            if self._last is None and not _listed(message):
                plain = at(message, "artifact.transcript") or message.get("transcript")
                self.require_items(plain, "artifact.messages")
            events += self.once("end", ended(maybe_name(message, "endedReason")))
        is_speech = any(event["type"] == "transcript" for event in events)
        sight = self.sight(is_whole) if is_whole or is_speech else []
        return self.once("start", _start(message)) + sight + events

    def _calls(self, calls: list[tuple[str, str, Any]]) -> list[Frame]:
        """A call whose result may never be shown waits for it, or it would seem to stall."""
        if not self._is_whole:
            self._untold |= {call[0]: call for call in calls}
            return []
        return self.tools_once([event for call in calls for event in self.called(*call)])

    def _segment(self, message: Native, who: str, words: str) -> list[Frame]:
        speaker, stamp = self._speakers[who], maybe_number(message, "timestamp")
        is_final = at(message, "transcriptType") != "partial"
        event = said(who, words, is_final)
        if stamp is not None:
            event_id = f"{_SEGMENT}{who}:{stamp:.0f}:{int(is_final)}:{len(words)}"
            if not self.once(event_id, event) or (not is_final and stamp <= speaker.final_at):
                return []
            event |= {"id": event_id, "item_id": speaker.open_item or event_id}
        elif is_final and self._last == (who, words):
            return []  # With no time to go by, the same words twice running are a retry.
        if not is_final:
            speaker.open_item = event.get("item_id")
            return [event]
        speaker.open_item, speaker.final_at = None, max(speaker.final_at, stamp or 0.0)
        self._last = who, words
        if speaker.listed.take_part(words):
            return []
        speaker.segments.add(words)
        speaker.note(words)
        return [event]

    def _list(self, message: Native) -> list[Frame]:
        listed = _listed(message)
        # A call heard live is timed by arrival, and the two clocks must not be mixed.
        is_timed = self._last is None and _is_last(message)
        is_recut, spoken = _is_last(message) and not is_timed, 0
        first_system = next((item for item in listed if at(item, "role") == "system"), None)

        def take(_: str, item: Native) -> list[Frame]:
            nonlocal spoken
            # Counted among speech alone, since our steers and tool messages get slotted in.
            who, events = _SPEAKERS.get(text(item, "role")), []
            words = text(item, "message" if "message" in item else "content", "") if who else ""
            tools = self._listed_other(item, is_first=not spoken and item is first_system)
            if who and words.strip():
                spoken += 1
                # The last report may cut the same speech into other messages.
                if not (is_recut and self._speakers[who].has_said(words)):
                    events = self._listed_speech(str(spoken), who, words, item is listed[-1])
            events += tools
            return dated(events, maybe_number(item, "secondsFromStart") if is_timed else None)

        return self.each_item(((str(n), item) for n, item in enumerate(listed)), take)

    def _listed_other(self, item: Native, is_first: bool) -> list[Frame]:
        role = item["role"]
        if role in ("tool_calls", "assistant"):
            return self._calls([_call_of(call) for call in objects(item, "toolCalls")])
        if role in ("tool_call_result", "tool"):
            error, tool = item.get("error"), maybe_name(item, "name")
            result = error or item.get("result", item.get("content"))
            call_id = name(item, "toolCallId")
            call = self.called(*self._untold.pop(call_id)) if call_id in self._untold else []
            (returned,) = self.returned(call_id, result, tool, bool(error))
            if not self._is_stand_in(result, returned["name"]):
                return self.tools_once([*call, returned])
            if tool_event_id("tool_result", call_id) in self.told:
                return []
            # Under an id of its own, so that the real result can still follow it.
            in_doubt = {**returned, "ok": None, "state": "unknown"}
            if result == _ASYNC_RESULT:  # Quoted in a steer, the word would undo it.
                in_doubt["result"] = "No answer yet: Vapi did not wait for this tool."
            return self.tools_once(call) + self.once(tool_event_id(STAND_IN, call_id), in_doubt)
        prompt = item.get("message", item.get("content"))
        if role != "system" or not isinstance(prompt, str) or prompt.startswith(HEADER):
            return []
        if is_first:
            return self.once("prompt", started(prompt))
        digest = hashlib.sha256(prompt.encode(errors="replace")).hexdigest()[:16]
        told = enumerate(given(prompt))
        return [event for n, each in told for event in self.once(f"given:{digest}:{n}", each)]

    def _is_stand_in(self, result: Any, tool: str | None) -> bool:
        if result == _ASYNC_RESULT:
            return tool not in self._awaited
        return isinstance(result, str) and _NO_RESULT.match(result) is not None

    def _listed_speech(self, key: str, who: str, words: str, is_newest: bool) -> list[Frame]:
        speaker, known = self._speakers[who], self.known_length(key)
        events = self.speech(key, who, words)
        if not events:
            return []
        self._last = who, words
        added = words[known:]
        news = speaker.segments.take_start(added)
        if not news.strip():
            return []
        speaker.listed.add(news)
        speaker.note(news)
        if news == added and (not known or key in self._turn_of):
            item = events[0]["item_id"]
            if not known and is_newest and speaker.open_item:
                item, speaker.open_item = speaker.open_item, None
            return [{**events[0], "item_id": self._turn_of.setdefault(key, item)}]
        # Part of this message is a turn already, so only the rest becomes one.
        self._turn_of.pop(key, None)
        return [{**events[0], "text": news.strip(), "item_id": f"item:{key}+{len(words)}"}]


def _call_of(call: Native) -> tuple[str, str, Any]:
    """The SDK nests name and arguments under `function`; the documentation does not."""
    paths = ("function.arguments", "arguments", "parameters", "function.parameters")
    arguments = next(filter(None, (at(call, path) for path in paths)), None)
    return name(call, "id"), maybe_name(call, "function.name") or name(call, "name"), arguments


def _awaited_tools(message: Native) -> set[str | None]:
    tools = at(message, "assistant.model.tools")
    described = tools if isinstance(tools, list) else ()
    return {maybe_name(it, "function.name", "name") for it in described if not at(it, "async")}


def _start(message: Native) -> Frame:
    facts = at(message, "call.assistantOverrides.variableValues")
    kept = (at(message, f"{path}.metadata") for path in ("assistant", "call.assistantOverrides"))
    metadata = {key: value for it in kept if isinstance(it, Mapping) for key, value in it.items()}
    return started(tools=at(message, "assistant.model.tools"), facts=facts, metadata=metadata)


class _VapiLink(ControlLink):
    def __init__(self, account: Account) -> None:
        super().__init__(Vapi())
        self._account = account
        self._endpoint: Endpoint | Outcome = Outcome("failed", "not sent: no control URL was given")

    def notice(self, native: Mapping[str, Any]) -> None:
        message = _message(native)
        self.has_ended |= _is_last(message)
        url = at(message, "call.monitor.controlUrl")
        if isinstance(url, str) and is_allowed(url, CONTROL_HOSTS + self._account.control_hosts):
            key = self._account.api_key
            # Vapi asks for a key here only when told to, and then for the public one.
            self._endpoint = Endpoint(
                "POST", url, {"Authorization": f"Bearer {key}"} if key else {}
            )
        elif url is not None and isinstance(self._endpoint, Outcome):
            cause = "the control URL's host is not allowed; see --control-host"
            self._endpoint = Outcome("failed", f"not sent: {cause}")

    def endpoint(self) -> Endpoint | Outcome:
        return self._endpoint


class Vapi(Adapter):
    name = "vapi"
    capabilities = Capabilities(webhook=True, budget_chars=8000, checked="vendor_types")

    def compile(self, steer: Steer) -> list[Frame]:
        # Left out, the flag is true and the agent replies to the steer.
        message = {"role": "system", "content": steer.text}
        return [{"type": "add-message", "message": message, "triggerResponseEnabled": False}]

    def reader(self) -> CumulativeReader:
        return _VapiReader()

    def call_id(self, native: Mapping[str, Any]) -> str | None:
        return maybe_name(_message(native), "call.id")

    def sent_at(self, native: Mapping[str, Any]) -> float | None:
        return maybe_number(_message(native), "timestamp")

    def verify(self, posted: Posted, secret: str) -> None:
        headers = posted.headers
        if "x-signature" in headers:
            stamp = signatures.header(posted, "x-timestamp")
            expected = signatures.digest(secret, stamp, ".", posted.body).hex()
            signatures.require_match(expected, [headers["x-signature"].removeprefix("sha256=")])
            signatures.require_recent(posted, stamp)
        elif "x-vapi-secret" in headers or "authorization" in headers:
            bearer = headers.get("authorization", "").partition(" ")[2]
            signatures.require_match(secret, [headers.get("x-vapi-secret", ""), bearer])
        else:
            raise SignatureError("send x-signature with x-timestamp, or x-vapi-secret")

    def webhook_link(self, account: Account) -> ControlLink:
        return _VapiLink(account)
