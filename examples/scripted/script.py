"""What a scripted model will answer, and a note of what it was asked and what was spoken."""

import asyncio
import re
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from supafone_sidecar.core.render import HEADER

Request = list[tuple[str, str]]
"""The role and the text of each message that the model was given."""


@dataclass
class Reply:
    text: str = ""
    tools: Sequence[tuple[str, dict[str, Any]]] = ()
    stalls: bool = False
    """After its text the reply goes on for ever, so that there is something to interrupt."""
    waits_for: asyncio.Event | None = None
    """The model thinks until this is set."""

    async def tokens(self) -> AsyncIterator[str]:
        if self.waits_for:
            await self.waits_for.wait()
        for token in re.findall(r"\s*\S{1,4}", self.text):
            yield token
            await asyncio.sleep(0)
        if self.stalls:
            await asyncio.Event().wait()


class Script:
    def __init__(self, *replies: Reply | Callable[[Request], Reply]) -> None:
        self.replies = deque(replies)
        self.requests: list[Request] = []
        self.spoken: list[str] = []

    def answer(self, request: Request) -> Reply:
        self.requests.append(request)
        reply = self.replies.popleft() if self.replies else Reply("This reply was not scripted.")
        return reply(request) if callable(reply) else reply

    @property
    def heard(self) -> str:
        return " ".join(" ".join(self.spoken).split())


def steers_in(request: Request) -> list[str]:
    return [text for _, text in request if HEADER in text]


def failed_booking() -> Script:
    """A model that books, then claims success unless it is told otherwise."""

    def after_the_tool(request: Request) -> Reply:
        if steers_in(request):
            return Reply("I'm sorry, that didn't go through. Shall we try another time?")
        return Reply("You're all booked for Tuesday.")

    return Script(Reply(tools=[("book_appointment", {"day": "Tuesday"})]), after_the_tool)


async def until(is_so: Callable[[], object], seconds: float = 60.0) -> None:
    async with asyncio.timeout(seconds):
        while not is_so():
            await asyncio.sleep(0.005)


def show(script: Script) -> None:
    for steer in steers_in(script.requests[-1]):
        print("steer:", steer)
    print("agent:", script.heard)
