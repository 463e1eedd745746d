"""The OpenAI Agents SDK: a booking fails, and the agent is steered before it replies.

pip install ".[openai-agents]" && python examples/openai_agents_realtime.py
"""

import asyncio

from agents import function_tool
from agents.realtime import RealtimeAgent, RealtimeRunner
from scripted.realtime_server import RealtimeServer
from scripted.script import failed_booking, show

from supafone_sidecar import supercharge


@function_tool
async def book_appointment(day: str) -> dict[str, str]:
    """Book an appointment on a day of the week."""
    return {"error": f"{day} is full"}


async def main() -> None:
    script = failed_booking()
    agent = RealtimeAgent(
        "front_desk", instructions="You book appointments.", tools=[book_appointment]
    )
    async with RealtimeServer(script) as service:  # Yours: OpenAI, so no model_config.
        runner = RealtimeRunner(agent, config={"tracing_disabled": True})
        session = await runner.run(model_config={"url": service.url, "api_key": "unused"})

        async with supercharge(session, interrupt=True, audit=None), session:
            await session.send_message("Please book me in for Tuesday.")
            async for event in session:
                if event.type == "agent_end" and script.spoken:
                    break
    show(script)


asyncio.run(main())
