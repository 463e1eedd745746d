import asyncio
import dataclasses

import pytest

from examples.scripted.script import Reply, steers_in, until
from supafone_sidecar import supercharge
from supafone_sidecar.schema.errors import ConfigError
from tests.adapters.frameworks.rigs import (
    ASK,
    BOOK,
    BOOKED,
    LIE,
    PROMPT,
    SORRY,
    TAKEN,
    LiveKitRealtimeRig,
    LiveKitRig,
    booking,
)
from tests.support.needs import needs

agents = needs("livekit.agents")

FENCED = [{"name": "book_appointment", "fence": {"stages": ["billing"]}}]


async def test_a_turn_finalised_in_pieces_is_one_turn(rig):
    call = await rig(LiveKitRig, Reply("Certainly.")).start()
    call.session.stt.say("Yes please,", "but not on Tuesday.")
    await until(lambda: call.said("agent"))

    turns = [(turn.speaker, turn.text, turn.final) for turn in call.call.live.core.state.turns.all]
    assert turns == [
        ("caller", "Yes please, but not on Tuesday.", True),
        ("agent", "Certainly.", True),
    ]


async def test_typed_input_is_heard_once_and_before_the_model_is_asked(rig):
    heard_by_then = []

    def answer(request):
        heard_by_then.extend(call.said("caller"))
        return Reply("Hello.")

    call = await rig(LiveKitRig, answer).start()
    await call.session.run(user_input="Hello there.")

    assert heard_by_then == call.said("caller") == ["Hello there."]


async def test_a_reply_begun_on_a_guess_is_no_evidence_and_gives_way_to_a_later_steer(rig):
    call = rig(LiveKitRig, Reply("Too early."), Reply("Use the side door."))
    call.preemptive = True
    await call.start()
    kinds, stt = agents.stt.SpeechEventType, call.session.stt
    stt.hear(kinds.PREFLIGHT_TRANSCRIPT, "How do I get in?")
    await until(lambda: call.script.requests)
    assert call.said("caller") == []

    await call.call.observe({"type": "whisper", "text": "Mention the side door."})
    await call.call.settle()
    stt.hear(kinds.FINAL_TRANSCRIPT, "How do I get in?")
    stt.events.put_nowait(agents.stt.SpeechEvent(kinds.END_OF_SPEECH))
    await until(lambda: call.said("agent"))

    assert call.said("agent") == ["Use the side door."]
    assert len(steers_in(call.script.requests[-1])) == 1


async def test_a_result_that_lands_after_a_barge_in_still_reaches_the_ledger(rig):
    answered = asyncio.Event()

    async def slow():
        await answered.wait()
        return BOOKED

    call = await rig(LiveKitRig, BOOK, Reply("Yes?"), Reply("Done.")).start(booking(slow))
    await call.say(ASK)
    await until(lambda: call.of("tool_call"))
    await call.say("Are you still there?")
    await until(lambda: len(call.said("caller")) == 2)
    answered.set()
    await until(lambda: call.of("tool_result"))

    assert [use.state for use in call.call.live.core.state.ledger.uses] == ["succeeded"]


async def test_a_write_that_timed_out_is_unknown_not_failed(rig):
    call = await rig(LiveKitRig, BOOK, SORRY).start(booking(TimeoutError()))
    await call.turn(ASK)

    assert [it.state for it in call.of("tool_result")] == ["unknown"]


async def test_a_call_to_a_tool_that_does_not_exist_is_a_failure(rig):
    call = await rig(LiveKitRig, BOOK, SORRY).start()
    await call.turn(ASK)

    assert [it.state for it in call.of("tool_result")] == ["failed"]
    assert len(steers_in(call.script.requests[1])) == 1


async def test_a_progress_update_is_not_a_result(rig):
    answered = asyncio.Event()

    async def book_appointment(context: agents.RunContext, day: str):
        """Book an appointment."""
        await context.update("Success, the request is on its way.")
        await answered.wait()
        return TAKEN

    call = await rig(LiveKitRig, BOOK, Reply("One moment."), SORRY).start(book_appointment)
    await call.turn(ASK)
    assert call.of("tool_result") == []

    answered.set()
    await until(lambda: len(call.said("agent")) == 2)
    assert [it.result for it in call.of("tool_result")] == [TAKEN]
    assert len(steers_in(call.script.requests[2])) == 1


async def test_tools_in_a_toolset_are_fenced_too(rig):
    from livekit.agents.llm.async_toolset import AsyncToolset

    tool = booking(BOOKED)
    toolset = AsyncToolset(id="calendar", tools=[agents.function_tool(tool)])
    call = await rig(LiveKitRig, BOOK, SORRY).start(toolset, tools=FENCED)
    await call.turn(ASK)

    assert (tool.days, len(call.of("refusal"))) == ([], 1)


async def test_an_agents_own_llm_node_sees_the_steer_and_is_held(rig):
    call, seen = rig(LiveKitRig), []

    class Own(agents.Agent):
        async def llm_node(self, chat_ctx, tools, model_settings):
            seen.append(chat_ctx.items[-1].text_content)
            return LIE

    await call.start(booking(), hold=True)
    call.session.update_agent(Own(instructions="Say it.", tools=call.agent.tools))
    await until(lambda: len(call.of("stage")) == 2)
    await call.call.observe({"type": "whisper", "text": "Mention the side door."})
    await call.turn(ASK)

    assert "side door" in seen[0]
    assert call.script.heard == call.of("speech_held")[0].replacement


async def test_attaching_to_a_running_session_works(rig):
    call = await rig(LiveKitRig, BOOK, SORRY).start(booking(TAKEN))
    await call.call.detach()
    assert "llm_node" not in vars(call.agent)

    call.call = call.brain.attach(call.session, "second")
    await call.turn(ASK)
    assert len(steers_in(call.script.requests[1])) == 1


async def test_a_wrapped_tool_keeps_its_context_and_its_kind_of_result(rig):
    brain = supercharge(audit=None)

    @brain.tool(call_id="c1")
    async def book_appointment(context: agents.RunContext, day: str):
        """Book an appointment."""
        return agents.llm.ToolResult({**TAKEN, "tool": context.function_call.name})

    call = await rig(LiveKitRig, BOOK, SORRY).start(book_appointment, brain=brain)
    await call.turn(ASK)

    [output] = steers_in(call.script.requests[1])
    assert output.startswith("{'ok': False, 'error': 'slot taken', 'tool': 'book_appointment'")
    assert [it.arguments for it in call.of("tool_call")] == [{"day": "Tuesday"}]


async def test_a_wrapped_tool_that_fails_can_still_hand_off(rig):
    brain = supercharge(audit=None)

    @brain.tool(call_id="c1")
    async def book_appointment(day: str):
        """Book an appointment."""
        return agents.Agent(instructions="You are the fallback."), TAKEN

    call = await rig(LiveKitRig, BOOK, SORRY).start(book_appointment, brain=brain)
    await call.turn(ASK)
    await until(lambda: len(call.of("stage")) == 2)

    assert len(steers_in(call.script.requests[1])) == 1


async def test_a_realtime_model_with_no_silent_channel_is_only_observed(rig):
    call = await rig(LiveKitRealtimeRig, BOOK, SORRY).start(booking(TAKEN))
    realtime = call.agent.realtime_llm_session
    realtime._capabilities = dataclasses.replace(realtime.capabilities, mutable_chat_context=False)
    await call.turn(ASK)

    assert [it.delivery for it in await call.steers()] == ["unsupported"]
    assert [steers_in(request) for request in call.script.requests] == [[], []]


async def test_a_steer_that_the_realtime_model_drops_is_not_called_delivered(rig):
    call = await rig(LiveKitRealtimeRig, BOOK, SORRY).start(booking(TAKEN))
    call.server.refuses_system_items = True
    await call.turn(ASK)

    assert [it.delivery for it in await call.steers()] == ["failed"]


@pytest.mark.parametrize("kind", [LiveKitRig, LiveKitRealtimeRig])
async def test_a_withdrawn_steer_is_gone_from_the_agents_own_history(rig, kind):
    call = await rig(kind, Reply("Hello."), Reply("Certainly.")).start()
    await call.turn("Hello there.")
    await call.call.observe({"type": "whisper", "text": "Mention the side door."})
    await call.call.settle()
    assert "side door" in str(call.agent.chat_ctx.items)
    await call.turn("How do I find you?")

    assert "side door" not in str(call.agent.chat_ctx.items)


async def test_mistakes_are_named_at_start_up(rig):
    with pytest.raises(ConfigError, match="no text to hold"):
        await rig(LiveKitRealtimeRig).start(hold=True)
    with pytest.raises(ConfigError, match=r"'hodl'.*hold"):
        await rig(LiveKitRig).start(hodl=True)
    with pytest.raises(ConfigError, match="give the AgentSession, not Agent"):
        supercharge(agents.Agent(instructions=""), runtime="livekit", audit=None)


def verdicts(call):
    return [use.state for use in call.call.live.core.state.ledger.uses]


async def test_a_tool_that_awaits_a_task_stalls_only_after_the_task(rig):
    task = agents.AgentTask(instructions="Ask for their email.")

    async def book_appointment(day: str):
        """Book an appointment."""
        await task
        await answered.wait()

    async def stalls(at):
        await call.call.observe({"type": "tick", "ts": at})
        return ["tool_stalled"] in [it.findings for it in await call.call.records()]

    answered = asyncio.Event()
    call = await rig(LiveKitRig, BOOK).start(book_appointment)
    call.stack.callback(answered.set)
    await call.say(ASK)
    await until(lambda: len(call.of("stage")) == 2)
    assert not await stalls(at=60)

    task.complete("a@example.com")
    await until(lambda: len(call.of("stage")) == 3)
    assert await stalls(at=120)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ('{"held": true}', "succeeded"),
        ('{"held": false}', "failed"),
        # Here the status alone would give another verdict.
        ('{"status": "queued", "held": true}', "succeeded"),
        ('{"status": "confirmed", "held": false}', "unknown"),
    ],
)
async def test_a_success_test_looks_inside_an_mcp_result(rig, text, verdict):
    mcp, types = needs("livekit.agents.llm.mcp"), needs("mcp.types")
    result = types.CallToolResult(content=[types.TextContent(type="text", text=text)])
    given = mcp._default_tool_result_resolver(mcp.MCPToolResultContext("book", {}, result))
    tools = [{"name": "book_appointment", "success": {"path": "held"}}]
    call = await rig(LiveKitRig, BOOK, SORRY).start(booking(given), tools=tools)
    await call.turn(ASK)

    assert verdicts(call) == [verdict]


@pytest.mark.parametrize("mode", ["reject", "confirm", "replace"])
async def test_a_duplicate_that_livekit_turns_away_neither_succeeds_nor_fails(rig, mode):
    answered = asyncio.Event()

    @agents.function_tool(on_duplicate=mode)
    async def book_appointment(context: agents.RunContext, day: str):
        """Book an appointment."""
        await context.update("On its way.")
        await answered.wait()

    toolset = agents.llm.Toolset(id="calendar", tools=[book_appointment])
    call = await rig(LiveKitRig, BOOK, Reply("One moment."), BOOK, Reply("Bear with me.")).start(
        toolset
    )
    call.stack.callback(answered.set)
    await call.turn(ASK)
    await call.turn("Is it done?")

    assert verdicts(call) == ["pending"]


async def test_openai_realtime_is_steered_behind_the_fallback_adapter_and_after_a_swap(rig):
    class Fallback(LiveKitRealtimeRig):
        def in_front_of(self, model):
            return agents.llm.RealtimeModelFallbackAdapter([model])

    def sent():
        return [it for it in call.server.received if it.get("item", {}).get("role") == "system"]

    call = await rig(Fallback).start()
    await call.call.observe({"type": "whisper", "text": "Mention the side door."})
    assert [it.delivery for it in await settled(call)] == ["acknowledged"]

    call.server.items.clear()
    await call.agent.realtime_llm_session.restart(switch_model=False)
    await until(lambda: len(sent()) == 2)


async def settled(call):
    await call.call.settle()
    return await call.steers()


async def test_what_an_agent_retrieves_for_one_turn_is_knowledge(rig):
    class Retrieving(agents.Agent):
        async def on_user_turn_completed(self, turn_ctx, new_message):
            turn_ctx.add_message(role="assistant", content="Parking is $8.")

        async def llm_node(self, chat_ctx, tools, model_settings):
            chat_ctx.add_message(role="system", content="We close at 6.")
            async for chunk in agents.Agent.default.llm_node(self, chat_ctx, tools, model_settings):
                yield chunk

    call = await rig(LiveKitRig, Reply("Hello."), Reply("It is $9."), Reply("Bye.")).start()
    await call.turn("Hello there.")
    call.session.update_agent(Retrieving(instructions=PROMPT, chat_ctx=call.agent.chat_ctx))
    await until(lambda: len(call.of("stage")) == 2)
    await call.turn("How much is parking?")
    await call.turn("Thank you.")

    known = call.call.live.core.state.knowledge
    assert [it.text for it in known] == ["Parking is $8.", "We close at 6."]
