"""An OpenAI-style message list, with its tool calls, as our events."""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.events import SPEAKER_NAMES

Fields = dict[str, Any]
_ITEM_TYPES = (None, "message", "function_call", "function_call_output")


def is_message(value: Any) -> bool:
    if not isinstance(value, Mapping) or value.get("type") not in _ITEM_TYPES:
        return False
    return "role" in value or value.get("type") is not None


class Conversation:
    """Reads chat messages, Responses items and Anthropic content blocks."""

    def __init__(self, call_id: str) -> None:
        self._call_id = call_id
        self._unanswered: deque[tuple[str, Any]] = deque(maxlen=64)
        self._messages = self._tool_calls = 0

    @property
    def has_messages(self) -> bool:
        return self._messages > 0

    def read(self, message: Any) -> list[Fields]:
        self._messages += 1
        if not isinstance(message, Mapping):
            raise EventError(f"message {self._messages}: should be an object")
        return [
            {"call_id": self._call_id, "id": f"m{self._messages}" + (f".{n}" if n else ""), **event}
            for n, event in enumerate(self._events(message))
        ]

    def _events(self, message: Mapping[str, Any]) -> Iterator[Fields]:
        role, content = str(message.get("role", "")).strip().lower(), message.get("content")
        if message.get("type") == "function_call":
            yield self._called(message.get("call_id"), message)
        elif message.get("type") == "function_call_output":
            yield self._answered(message.get("call_id"), None, message.get("output"))
        elif role in ("system", "developer"):
            if self._messages == 1:
                yield {"type": "call_start", "instructions": _text(content)}
        elif role in ("tool", "function"):
            yield self._answered(message.get("tool_call_id"), message.get("name"), content)
        elif role in SPEAKER_NAMES:
            yield from self._turn(role, message)
        else:
            raise EventError(f"message {self._messages}: role: unknown role {role[:40]!r}")

    def _turn(self, role: str, message: Mapping[str, Any]) -> Iterator[Fields]:
        content = message.get("content", message.get("text"))
        blocks = _objects(content)
        for block in blocks:
            if block.get("type") == "tool_result":
                answer = self._answered(block.get("tool_use_id"), None, block.get("content"))
                yield answer | ({"ok": False} if block.get("is_error") else {})
        if text := _text(content):
            yield {"type": "transcript", "speaker": role, "text": text}
        for block in blocks:
            if block.get("type") == "tool_use":
                yield self._called(block.get("id"), {**block, "arguments": block.get("input")})
        for call in _objects(message.get("tool_calls")) + _objects([message.get("function_call")]):
            yield self._called(call.get("id"), (_objects([call.get("function")]) or [call])[0])

    def _called(self, given_id: Any, function: Mapping[str, Any]) -> Fields:
        self._tool_calls += 1
        tool_call_id, name = str(given_id or f"call-{self._tool_calls}"), function.get("name")
        self._unanswered.append((tool_call_id, name))
        called = {"tool_call_id": tool_call_id, "name": name}
        return {"type": "tool_call", **called, "arguments": function.get("arguments") or {}}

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
