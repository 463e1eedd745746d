"""Masks what the desk stores, with the audit's own redactor."""

from typing import Any

from supafone_sidecar.redaction.redactor import Redact, Redactor
from supafone_sidecar.schema.events import ToolResult, Transcript


def masked(value: Any, own: Redact | None) -> Any:
    """A masked copy of JSON data."""
    event = ToolResult(call_id="desk", tool_call_id="desk", result=value)
    Redactor(own).mask(event)
    return event.result


def masked_dialogue(lines: list[tuple[str, str]], own: Redact | None) -> list[tuple[str, str]]:
    """In order, since a bare number is known for a secret only by the question before it."""
    redactor, kept = Redactor(own), []
    for role, text in lines:
        event = Transcript(call_id="desk", speaker="caller" if role == "user" else "agent", text="")
        event.text = text
        redactor.mask(event)
        kept.append((role, event.text))
    return kept
