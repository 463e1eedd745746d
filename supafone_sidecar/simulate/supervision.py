"""The supervisor's side of a simulated call: the real brain, wired as in your own LLM loop."""

from typing import Any

from supafone_sidecar.core.render import render
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.delivery.placement import MAX_NOTE_CHARS, with_note_last
from supafone_sidecar.live.speech_hold import hold_text
from supafone_sidecar.simulate.endpoint import Message


class Supervision:
    """With no call, this is the `off` arm, and changes nothing."""

    def __init__(self, call: AttachedCall | None = None, holds: bool = False) -> None:
        self._call, self._holds = call, holds

    async def observe(self, ts: float, **event: Any) -> None:
        if self._call:
            await self._call.observe({**event, "ts": round(ts, 2)})
            # Call time stands still meanwhile, so a reasoner is never late here.
            await self._call.settle()

    async def steered(self, messages: list[Message]) -> tuple[list[Message], str]:
        if self._call is None or (directive := await self._call.guidance()) is None:
            return messages, ""
        note = render(directive, MAX_NOTE_CHARS)
        return with_note_last(messages, note), note

    def spoken(self, reply: str) -> str:
        return hold_text(self._call, reply) if self._call and self._holds else reply
