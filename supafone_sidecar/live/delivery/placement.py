"""Where a note goes in an OpenAI request: at the end of the message that the agent is answering.

A small model takes a closing system message for the start of a new conversation, and all but
ignores one that comes earlier. Some chat templates refuse or drop both.
"""

from collections.abc import Mapping, Sequence
from typing import Any

MAX_NOTE_CHARS = 2000


def with_note_last(messages: Sequence[Any], note: str) -> list[Any]:
    """A copy. Earlier messages are untouched, so a cached prefix stays valid."""
    last = messages[-1] if messages else None
    if isinstance(last, Mapping):
        is_output = last.get("type") == "function_call_output"
        key = "output" if is_output else "content"
        is_answered = is_output or last.get("role") in ("user", "tool")
        if is_answered and (joined := _joined(last.get(key), note)):
            return [*messages[:-1], {**last, key: joined}]
    return [*messages, {"role": "system", "content": note}]


def _joined(content: Any, note: str) -> str | list[Any] | None:
    if isinstance(content, str):
        return f"{content}\n\n{note}"
    # Chat Completions and Responses name a text part differently, so one must be there to copy.
    for part in content if isinstance(content, list) else ():
        if isinstance(part, Mapping) and part.get("type") in ("text", "input_text"):
            return [*content, {"type": part["type"], "text": note}]
    return None
