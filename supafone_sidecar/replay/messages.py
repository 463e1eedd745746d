"""A list of messages or turns, as our events.

It reads OpenAI's chat messages and Responses items, Anthropic's blocks, LiveKit's chat history,
Pipecat's context, and plain turns under any usual field names.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import orjson

from supafone_sidecar.core.render import HEADER
from supafone_sidecar.replay.speakers import plain_label
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.events import SPEAKER_NAMES
from supafone_sidecar.schema.limits import MAX_TEXT_CHARS
from supafone_sidecar.text.tool_text import name_words

Fields = dict[str, Any]

# Field and column names, the likeliest first.
SPEAKER = """role speaker speaker_role speaker_name speaker_label who participant party from author
    sender source side channel speaker_id hablante""".split()
TEXT = """content text message utterance transcript transcription dialogue speech said sentence msg
    body value parts texto""".split()
TIME = """ts start start_time start_ms start_time_ms start_s start_sec start_seconds started_at
    seconds_from_start offset offset_ms seconds timestamp timestamp_ms time time_s time_sec time_ms
    created_at datetime date_time begin""".split()
CALL_ID = """call_id conversation_id session_id call_sid chat_id dialogue_id transcript_id
    interaction_id job_id call conversation""".split()

_TOOL_ITEMS = ("function_call", "function_call_output")
_OTHER_ITEMS = ("agent_handoff", "agent_config_update", "reasoning")
_EXPRESSION = re.compile(r"</?expr\b[^<>]*>")


def spelled(fields: Mapping[str, Any]) -> Fields:
    """`Start Time (ms)` and `startTimeMs` are both `start_time_ms`."""
    return {field_name(key): value for key, value in fields.items()}


def field_name(key: str) -> str:
    return name_words(key).replace(" ", "_")


def first_of(fields: Mapping[str, Any], names: Iterable[str]) -> str | None:
    """The first of these names that has a plain value."""
    return next((name for name in names if type(fields.get(name)) in (str, int, float)), None)


def is_message(value: Any) -> bool:
    if not isinstance(value, Mapping):
        return False
    if value.get("type") in (*_TOOL_ITEMS, *_OTHER_ITEMS):
        return True
    if value.get("type") not in (None, "message", "text", "utterance"):
        return False
    fields = spelled(value)
    return "role" in fields or bool(first_of(fields, SPEAKER) and _says(fields))


def _says(fields: Fields) -> bool:
    return bool(first_of(fields, TEXT)) or fields.get("text", "") is None


def label_of(message: Mapping[str, Any]) -> str:
    """Of a message whose keys are `spelled`."""
    return plain_label(str(message.get(first_of(message, SPEAKER) or "", "")))


class Conversation:
    def __init__(self, call_id: str, roles: Mapping[str, str] = SPEAKER_NAMES) -> None:
        """`roles`: for each label in lower case, `caller` or `agent`."""
        self._call_id, self._roles = call_id, roles
        self._unanswered: deque[tuple[str, Any]] = deque(maxlen=64)
        self._messages = self._tool_calls = 0

    def read(self, message: Any) -> list[Fields]:
        self._messages += 1
        if not isinstance(message, Mapping):
            raise EventError(f"message {self._messages}: should be an object")
        return [
            {"call_id": self._call_id, "id": f"m{self._messages}" + (f".{n}" if n else ""), **event}
            for n, event in enumerate(self._events(spelled(message)))
        ]

    def _events(self, message: Fields) -> Iterator[Fields]:
        kind, role = message.get("type"), label_of(message)
        content = next((message[key] for key in TEXT if message.get(key) is not None), None)
        if kind == "function_call":
            yield self._called(message.get("call_id"), message)
        elif kind == "function_call_output":
            answer = self._answered(message.get("call_id"), None, message.get("output"))
            yield answer | ({"ok": False} if message.get("is_error") else {})
        elif kind == "agent_handoff":
            yield {"type": "stage", "stage": message.get("new_agent_id")}
        elif kind == "agent_config_update":
            told = {"instructions": message.get("instructions")}
            yield {"type": "call_start", **told, "tools": message.get("tools_added")}
        elif kind == "reasoning":
            return
        elif role in ("tool", "developer") and (later := _later_result(content)):
            if later.get("status") == "finished":
                yield from self._result(later.get("tool_call_id"), None, later.get("result"))
        elif role in ("system", "developer"):
            yield from self._told(_text(content))
        elif role in ("tool", "function"):
            yield from self._result(message.get("tool_call_id"), message.get("name"), content)
        elif role in self._roles:
            yield from self._turn(self._roles[role], content, message)
        else:
            raise EventError(f"message {self._messages}: role: unknown role {role[:40]!r}")

    def _told(self, text: str) -> Iterator[Fields]:
        if self._messages == 1:
            yield {"type": "call_start", "instructions": text}
        elif text and not text.startswith(HEADER):
            yield {"type": "knowledge", "text": text[:MAX_TEXT_CHARS], "source": "context"}

    def _turn(self, speaker: str, content: Any, message: Fields) -> Iterator[Fields]:
        blocks = _objects(content)
        for block in blocks:
            if block.get("type") == "tool_result":
                answer = self._answered(block.get("tool_use_id"), None, block.get("content"))
                yield answer | ({"ok": False} if block.get("is_error") else {})
            for part in _objects([spelled(block).get("function_response")]):
                yield self._answered(part.get("id"), part.get("name"), part.get("response"))
        text = _EXPRESSION.sub("", _text(content)).strip()
        if text and not text.startswith(HEADER):
            yield {"type": "transcript", "speaker": speaker, "text": text}
        if speaker == "agent" and message.get("interrupted") is True:
            yield {"type": "interruption"}
        for block in blocks:
            if block.get("type") == "tool_use":
                yield self._called(block.get("id"), {**block, "arguments": block.get("input")})
            for part in _objects([spelled(block).get("function_call")]):
                yield self._called(part.get("id"), part)
        for call in _objects(message.get("tool_calls")) + _objects([message.get("function_call")]):
            yield self._called(call.get("id"), (_objects([call.get("function")]) or [call])[0])

    def _called(self, given_id: Any, function: Mapping[str, Any]) -> Fields:
        self._tool_calls += 1
        tool_call_id, name = str(given_id or f"call-{self._tool_calls}"), function.get("name")
        self._unanswered.append((tool_call_id, name))
        arguments = function.get("arguments") or function.get("args") or {}
        called = {"tool_call_id": tool_call_id, "name": name, "arguments": arguments}
        return {"type": "tool_call", **called}

    def _result(self, given_id: Any, name: Any, content: Any) -> Iterator[Fields]:
        """Pipecat holds the place of a result that has not come with one of two words."""
        if isinstance(content, str) and content.partition(":")[0] == "CANCELLED":
            yield self._answered(given_id, name, None) | {"state": "cancelled"}
        elif content != "IN_PROGRESS":
            yield self._answered(given_id, name, content)

    def _answered(self, given_id: Any, name: Any, content: Any) -> Fields:
        matches = (
            call
            for call in self._unanswered
            if (call[0] == str(given_id) if given_id else name in (None, call[1]))
        )
        call = next(matches, None)
        if call:
            self._unanswered.remove(call)
        tool_call_id, name = call or (str(given_id or f"result-{self._messages}"), name)
        is_text_parts = any("text" in block and "type" in block for block in _objects(content))
        result = _text(content) if is_text_parts else content
        return {"type": "tool_result", "tool_call_id": tool_call_id, "name": name, "result": result}


def _later_result(content: Any) -> Fields | None:
    """Pipecat's note about a tool that runs on while the call does."""
    if not (isinstance(content, str) and content.startswith('{"type": "async_tool"')):
        return None
    try:
        return dict(orjson.loads(content))
    except orjson.JSONDecodeError:
        return None


def _objects(value: Any) -> list[Mapping[str, Any]]:
    return [item for item in value if isinstance(item, Mapping)] if isinstance(value, list) else []


def _text(content: Any) -> str:
    if not isinstance(content, list):
        return "" if content is None else str(content)
    parts = (
        part.get("text") or part.get("transcript") if isinstance(part, Mapping) else part
        for part in content
    )
    return " ".join(part for part in parts if isinstance(part, str))
