"""Your own LLM loop: a directive in one request's messages, and never in your history."""

import weakref
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Mapping
from typing import Any, cast

from supafone_adapters.context import Declaration, prompts_and_additions
from supafone_adapters.in_process import quietly
from supafone_sidecar.core.render import render
from supafone_sidecar.live.asking import take_guided_call
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.delivery.placement import MAX_NOTE_CHARS, with_note_last
from supafone_sidecar.live.speech_hold import hold_stream
from supafone_sidecar.schema.directive import Directive

_DECLARATIONS: weakref.WeakKeyDictionary[AttachedCall, Declaration] = weakref.WeakKeyDictionary()


def openai_messages(
    messages: Iterable[Any], directive: Directive | None, *, as_system: bool = False
) -> list[Any]:
    """A copy with the directive last, for Chat Completions `messages` or Responses `input`.

    It ends the caller's last message or the last tool result. `as_system` makes it a message of
    its own, for a model that heeds only those.
    """
    copied = list(messages)
    _report_context(copied)
    if directive is None:
        return copied
    if as_system:
        return [*copied, {"role": "system", "content": _note(directive)}]
    return with_note_last(copied, _note(directive))


def anthropic_messages(messages: Iterable[Any], directive: Directive | None) -> list[Any]:
    """A copy with the directive as the last block of the last user message.

    Tool results must open their message, and a closing assistant message is a prefill.
    """
    copied = list(messages)
    _report_context(copied)
    if directive is None:
        return copied
    note = {"type": "text", "text": _note(directive)}
    for position in reversed(range(len(copied))):
        message = copied[position]
        if isinstance(message, Mapping) and message.get("role") == "user":
            content = message["content"]
            if isinstance(content, str):
                content = [{"type": "text", "text": content}] if content.strip() else []
            copied[position] = {**message, "content": [*content, note]}
            return copied
    return [{"role": "user", "content": [note]}, *copied]


async def spoken(
    call: AttachedCall, reply: str | AsyncIterable[str], hold: bool
) -> AsyncIterator[str]:
    """A whole or streamed reply as the pieces to speak, through the speech hold if asked."""
    tokens = _once(reply) if isinstance(reply, str) else reply
    async for piece in hold_stream(call, tokens) if hold else tokens:
        if piece:
            yield piece


async def _once(text: str) -> AsyncIterator[str]:
    yield text


@quietly
def _report_context(messages: list[Any]) -> None:
    if call := take_guided_call():
        if call not in _DECLARATIONS:
            _DECLARATIONS[call] = Declaration(cast(AttachedCall, weakref.proxy(call)))
        _DECLARATIONS[call].update((), *prompts_and_additions(messages))


def _note(directive: Directive) -> str:
    if not isinstance(directive, Directive):
        raise TypeError(
            f"expected what `await call.guidance()` returns, not {type(directive).__name__}"
        )
    return render(directive, MAX_NOTE_CHARS)
