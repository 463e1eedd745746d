"""LiveKit Agents: a booking fails, and the agent is steered before it replies.

pip install ".[livekit]" && python examples/livekit_agent.py
"""

import asyncio

from livekit.agents import Agent, function_tool
from scripted.livekit_services import scripted_session
from scripted.script import failed_booking, show, until

from supafone_sidecar import supercharge


@function_tool
async def book_appointment(day: str) -> dict[str, str]:
    """Book an appointment on a day of the week."""
    return {"error": f"{day} is full"}


async def main() -> None:
    script = failed_booking()
    session = scripted_session(script)  # Yours: AgentSession(stt=..., llm=..., tts=...)

    async with supercharge(session, hold=True, audit=None), session:
        await session.start(Agent(instructions="You book appointments.", tools=[book_appointment]))
        session.stt.say("Please book me in for Tuesday.")
        await until(lambda: script.heard.endswith("?"))
    show(script)


asyncio.run(main())
