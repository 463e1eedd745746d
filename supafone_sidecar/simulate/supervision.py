"""The supervisor's side of a simulated call: the real brain, wired as in your own LLM loop."""

from collections.abc import Callable, Sequence
from typing import Any

from supafone_sidecar.core.render import render
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.delivery.placement import MAX_NOTE_CHARS, with_note_last
from supafone_sidecar.live.speech_hold import hold_text
from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.simulate.endpoint import Message

Placement = Callable[[list[Message], Directive, Sequence[str]], tuple[list[Message], str]]
"""From messages, a directive and its findings to the request's messages and the note in them."""


def as_shipped(
    messages: list[Message], directive: Directive, findings: Sequence[str]
) -> tuple[list[Message], str]:
    note = render(directive, MAX_NOTE_CHARS)
    return with_note_last(messages, note), note


class Supervision:
    """With no call, this is the `off` arm, and changes nothing."""

    def __init__(
        self, call: AttachedCall | None = None, holds: bool = False, place: Placement = as_shipped
    ) -> None:
        self._call, self._holds, self._place = call, holds, place

    async def observe(self, ts: float, **event: Any) -> None:
        if self._call:
            await self._call.observe({**event, "ts": round(ts, 2)})
            # Call time stands still meanwhile, so a reasoner is never late here.
            await self._call.settle()

    async def steered(self, messages: list[Message]) -> tuple[list[Message], str]:
        if self._call is None or (directive := await self._call.guidance()) is None:
            return messages, ""
        newest = self._call.live and self._call.live.core.decisions.steers.last
        return self._place(messages, directive, newest.record.findings if newest else ())

    def spoken(self, reply: str) -> str:
        return hold_text(self._call, reply) if self._call and self._holds else reply
