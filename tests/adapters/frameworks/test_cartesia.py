"""Inside Line's own runner and `LlmAgent`. Run by .ci/cartesia, in an environment that has Line."""

import asyncio
import json
import os
import uuid

import pytest

from examples.scripted.script import Reply, steers_in, until
from supafone_sidecar import supercharge
from tests.adapters.frameworks.rigs import (
    ASK,
    BOOK,
    BOOKED,
    LIE,
    PROMPT,
    SORRY,
    TAKEN,
    Rig,
    booking,
)

# Or litellm fetches its list of models on import.
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
pytest.importorskip("line.events", reason="cartesia-line has an environment of its own")

from fastapi import WebSocketDisconnect
from line.agent import AgentEnv
from line.llm_agent import LlmAgent, LlmConfig
from line.llm_agent.provider import StreamChunk, ToolCall
from line.voice_agent_app import ConversationRunner


class LineRig(Rig):
    """Also Cartesia's end of the socket, which reports back each word that it speaks."""

    async def build(self, tools):
        config = LlmConfig(system_prompt=PROMPT, introduction="Good morning.")
        agent = LlmAgent("gpt-4o-mini", "unused", list(tools), config)
        agent._llm.chat = self.chat
        self.incoming, self.words, self.responses = asyncio.Queue(), "", 0
        return agent

    async def chat(self, messages, *_, **__):
        reply = self.script.answer([(it.role, it.content or "") for it in messages])
        async for token in reply.tokens():
            yield StreamChunk(text=token)
        for name, arguments in reply.tools:
            called = ToolCall(uuid.uuid4().hex, name, json.dumps(arguments), is_complete=True)
            yield StreamChunk(tool_calls=[called])

    async def run(self):
        self.running = asyncio.create_task(ConversationRunner(self, self.session, AgentEnv()).run())
        self.stack.push_async_callback(self.hang_up)
        await until(lambda: self.responses)

    async def receive_json(self):
        if (message := await self.incoming.get()) is None:
            raise WebSocketDisconnect
        return message

    async def send_json(self, message):
        assert message["type"] != "error", message
        if message["type"] == "message":
            self.words += message["content"]
        elif message["type"] == "response_end":
            self.script.spoken.append(self.words)
            self.tell("agent", "agent_speech", self.words.split())
            self.words, self.responses = "", self.responses + 1

    def tell(self, who, kind, texts):
        said = [{"type": kind, "content": text} for text in texts]
        state = {"type": f"{who}_state"}
        for message in [{**state, "value": "speaking"}, *said, {**state, "value": "idle"}]:
            self.incoming.put_nowait(message)

    async def turn(self, text):
        wanted = self.responses + 1
        self.tell("user", "message", [text])
        await until(lambda: self.responses >= wanted)

    async def hang_up(self):
        self.incoming.put_nowait(None)
        await self.running


def in_line(tool):
    async def book_appointment(ctx, day: str):
        """Book an appointment."""
        return await tool(day)

    return book_appointment


@pytest.mark.parametrize("failure", [TAKEN, RuntimeError("calendar is down")])
async def test_the_reply_to_a_failed_tool_is_asked_for_with_the_steer(rig, failure):
    call = await rig(LineRig, BOOK, SORRY, Reply("Goodbye.")).start(in_line(booking(failure)))
    await call.turn(ASK)
    await call.turn("No, thank you.")
    await call.hang_up()

    first, second, _ = call.script.requests
    [record] = await call.steers()
    assert steers_in(first) == []
    assert [role for role, text in second if text in steers_in(second)] == ["system"]
    assert (record.findings, record.delivery, record.effect) == (
        ["tool_failed"],
        "sent",
        "followed",
    )
    assert call.said("caller") == [ASK, "No, thank you."]
    assert call.said("agent") == ["Good morning.", SORRY.text, "Goodbye."]
    assert (await call.call.report()).ended


async def test_a_steer_is_in_one_turn_only(rig):
    call = await rig(LineRig, Reply("Hello."), Reply("Goodbye.")).start()
    await call.call.observe({"type": "whisper", "text": "Mention the side door."})
    await call.turn("Hello there.")
    await call.turn("Thank you.")

    assert [len(steers_in(request)) for request in call.script.requests] == [1, 0]


@pytest.mark.parametrize("mode", ["apply", "shadow"])
async def test_the_hold_swaps_a_false_claim_but_not_in_shadow(rig, mode):
    call = await rig(LineRig, BOOK, Reply(LIE)).start(in_line(booking(TAKEN)), hold=True, mode=mode)
    await call.turn(ASK)

    said = call.of("speech_held")[0].replacement if mode == "apply" else LIE
    assert call.script.spoken == ["Good morning.", said]


async def test_a_fenced_tool_does_not_run_until_the_caller_says_yes(rig):
    fenced, tool = [{"name": "book_appointment", "fence": {"confirm": True}}], booking(BOOKED)
    replies = BOOK, Reply("Shall I book you in for Tuesday?"), BOOK, Reply("You're booked.")
    call = await rig(LineRig, *replies).start(in_line(tool), tools=fenced)
    await call.turn("Is Tuesday free?")
    assert tool.days == []
    assert "needs the caller's yes" in dict(call.script.requests[1])["tool"]

    await call.turn("Yes please.")
    assert tool.days == ["Tuesday"]
    assert await call.steers() == []


async def test_a_wrapped_tool_is_counted_once(rig):
    brain = supercharge(audit=None)
    wrapped = brain.tool(in_line(booking(TAKEN)), call_id="c1")
    call = await rig(LineRig, BOOK, SORRY).start(wrapped, brain=brain)
    await call.turn(ASK)

    assert steers_in(call.script.requests[1]) == [dict(call.script.requests[1])["tool"]]
    assert len(call.of("tool_call")) == len(call.of("tool_result")) == 1


async def test_a_fenced_handoff_does_not_happen_and_the_agent_answers(rig):
    from line.llm_agent import handoff_tool

    taken = []

    @handoff_tool
    async def to_billing(ctx, event):
        """Hand the caller to billing."""
        taken.append(event)
        yield

    fenced = [{"name": "to_billing", "fence": {"requires": ["verify_identity"]}}]
    call = await rig(LineRig, Reply(tools=[("to_billing", {})]), SORRY).start(
        to_billing, tools=fenced
    )
    await call.turn("Billing, please.")

    assert (taken, call.script.spoken[-1]) == ([], SORRY.text)
    assert call.of("refusal")[0].cause in dict(call.script.requests[1])["tool"]
