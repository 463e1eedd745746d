"""What an agent's model is given besides the conversation, reported as it changes."""

from collections.abc import Iterable, Mapping
from typing import Any

from supafone_adapters.wire.reader import given
from supafone_sidecar.core.render import HEADER
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.schema.limits import MAX_TEXT_CHARS

_OF_THE_APPLICATION = ("system", "developer")
_DOCUMENTS = ("document", "search_result")


class Declaration:
    """A figure that the prompt or a retrieved passage gives is not one that the agent made up."""

    def __init__(self, call: AttachedCall) -> None:
        self._call = call
        self._last: dict[str, Any] = {"tools": [], "instructions": None}
        self._added: dict[str, None] = {}

    def update(
        self, tools: Iterable[Any], prompts: Iterable[object], added: Iterable[str] = ()
    ) -> None:
        """Each tool has a `name`. With no prompt that is text, the prompt is unseen."""
        texts = dict.fromkeys(text for text in prompts if isinstance(text, str) and text)
        before = self._last["instructions"]
        prompt = "\n".join(texts)[: 10 * MAX_TEXT_CHARS] or before
        described = [
            {"name": tool.name, "description": getattr(tool, "description", None)} for tool in tools
        ]
        declared = {"tools": described, "instructions": prompt}
        if declared != self._last:
            self._last = declared
            self._call.feed({"type": "call_start", **declared, "continues": True})
        news = []
        if before and prompt != before:
            old = set(before.splitlines())
            lines = (line for line in prompt.splitlines() if line not in old)
            news += given("\n".join(lines), "instructions")
        known, self._added = self._added, dict.fromkeys(added)
        news += [event for text in self._added if text not in known for event in given(text)]
        for event in news:
            self._call.feed(event)


def prompts_and_additions(messages: Iterable[Any]) -> tuple[list[str], list[str]]:
    """The system messages that open a request, and what the application has put in after them."""
    prompts, added, has_begun = list[str](), list[str](), False
    for message in messages:
        fields = message if isinstance(message, Mapping) else {}
        content = fields.get("content")
        if fields.get("role") not in _OF_THE_APPLICATION:
            has_begun = True
            parts = content if isinstance(content, list) else ()
            added += [_text(it) for it in parts if isinstance(it, Mapping) and _is_document(it)]
        elif not (text := _text(content)).startswith(HEADER):
            (added if has_begun else prompts).append(text)
    return prompts, added


def _is_document(part: Mapping[str, Any]) -> bool:
    return part.get("type") in _DOCUMENTS


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    if not isinstance(content, Mapping):
        return content if isinstance(content, str) else ""
    if content.get("type") == "text" and "data" in content:  # A document's source.
        return _text(content["data"])
    return _text(content.get("text") or content.get("content") or content.get("source"))
