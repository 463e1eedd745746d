"""Retell's custom-LLM socket. It has no silent frame, so steers go in your own prompt."""

from collections.abc import AsyncIterable, AsyncIterator, Mapping
from typing import Any

from supafone_adapters.own_loop import spoken
from supafone_sidecar.live.adapter import Frame
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.background import log_fault

_SPEAKERS = {"user": "caller", "agent": "agent"}
_ASKS_FOR_A_REPLY = ("response_required", "reminder_required")


class RetellCustomLLM:
    """One per socket. A response may go unspoken, so the agent's words are read from Retell."""

    def __init__(self, call: AttachedCall, hold: bool = False) -> None:
        self._call, self._hold = call, hold
        self._reported: dict[int, Frame] = {}

    def hear(self, request: Mapping[str, Any]) -> bool:
        """Report what is new in a frame from Retell, and say whether it asks for a reply."""
        wants_reply = request.get("interaction_type") in _ASKS_FOR_A_REPLY
        try:
            self._report(request.get("transcript") or [], wants_reply, request.get("turntaking"))
        except (KeyError, TypeError, AttributeError) as error:
            self._call.malformed += 1
            log_fault("reading a Retell transcript", error)
        return wants_reply

    async def response_frames(
        self, request: Mapping[str, Any], reply: str | AsyncIterable[str]
    ) -> AsyncIterator[Frame]:
        """The frames that answer `request` with a whole or streamed reply."""
        response = {"response_type": "response", "response_id": request["response_id"]}
        async for content in spoken(self._call, reply, self._hold):
            yield {**response, "content": content, "content_complete": False}
        yield {**response, "content": "", "content_complete": True}

    def _report(self, transcript: list[Any], wants_reply: bool, turn: object) -> None:
        """Every frame holds the whole transcript, and its last utterance may still be growing."""
        for position, utterance in enumerate(transcript):
            speaker = _SPEAKERS.get(utterance["role"])
            is_over = wants_reply or (turn == "user_turn" and speaker == "agent")
            said = {
                "type": "transcript",
                "speaker": speaker,
                "text": utterance["content"].strip() if speaker else "",
                "final": is_over or position < len(transcript) - 1,
                "item_id": f"utterance-{position}",
            }
            before = self._reported.get(position)
            is_settled = before and before["final"] and not said["final"]
            if speaker and said != before and not is_settled:
                self._reported[position] = said
                self._call.feed(said)
