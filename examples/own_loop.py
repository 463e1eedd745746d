"""Your own LLM loop, here behind Twilio ConversationRelay.

The model ignores its steer, so the speech hold keeps the false claim from the caller.

python examples/own_loop.py
"""

import asyncio
from collections.abc import AsyncIterator

from supafone_adapters.own_loop import openai_messages
from supafone_adapters.twilio_relay import text_frames
from supafone_sidecar import supercharge


async def book_appointment(day: str) -> dict[str, str]:
    return {"error": f"{day} is full"}


async def stubborn_model(messages: list[dict[str, str]]) -> AsyncIterator[str]:
    print("steer:", messages[-1]["content"].splitlines()[-1])
    for token in ("You're all", " booked for Tuesday.", " Your reference", " is 88213."):
        yield token


async def main() -> None:
    async with supercharge(audit=None) as brain, brain.attach(runtime="twilio_relay") as call:
        prompt = {"type": "prompt", "voicePrompt": "Please book me in for Tuesday.", "last": True}
        call.feed_native(prompt)  # Every frame from Twilio's socket.
        history = [{"role": "user", "content": prompt["voicePrompt"]}]

        tool = {"tool_call_id": "t1", "name": "book_appointment"}
        call.feed({"type": "tool_call", **tool, "arguments": {"day": "Tuesday"}})
        call.feed({"type": "tool_result", **tool, "result": await book_appointment("Tuesday")})

        tokens = stubborn_model(openai_messages(history, await call.guidance(wait=0.3)))
        frames = [frame async for frame in text_frames(call, tokens, hold=True)]  # Send each.
        print("agent:", "".join(frame["token"] for frame in frames))


asyncio.run(main())
