"""What the agent is given in mid-call reaches the call, and hooks that are gone are noticed."""

import pytest

from examples.scripted.script import Reply
from supafone_adapters.own_loop import anthropic_messages, openai_messages
from supafone_sidecar import supercharge
from supafone_sidecar.schema.errors import ConfigError
from tests.adapters.frameworks.rigs import (
    ASK,
    BOOK,
    BOOKED,
    PROMPT,
    SORRY,
    AgentsRig,
    LiveKitRig,
    PipecatRig,
    PlainPipecatRig,
    booking,
    rigs,
)
from tests.support.needs import needs

PASSAGE, HOURS = "Parking is $8.", "We close at 6."
STEER = {"type": "whisper", "text": "Mention the side door."}


def known(call):
    return [(it.source, it.text) for it in call.live.core.state.knowledge]


@pytest.mark.parametrize("kind", [LiveKitRig, PlainPipecatRig])
async def test_added_context_and_changed_instructions_are_knowledge_and_steers_are_not(rig, kind):
    call = await rig(kind, Reply("Hello."), Reply("It is $8."), Reply("Goodbye.")).start()
    await call.turn("Hello there.")
    assert (call.call.live.core.state.instructions, known(call.call)) == (PROMPT, [])

    if kind is LiveKitRig:
        await call.agent.update_instructions(f"{PROMPT}\n{HOURS}")
        context = call.agent.chat_ctx.copy()
        context.add_message(role="system", content=PASSAGE)
        await call.agent.update_chat_ctx(context)
    else:
        call.context.messages[0]["content"] += f"\n{HOURS}"
        call.context.add_message(
            {"role": "developer", "content": [{"type": "text", "text": PASSAGE}]}
        )
    await call.call.observe(STEER)
    await call.turn("How much is parking?")
    await call.turn("Thank you.")

    assert known(call.call) == [("instructions", HOURS), ("context", PASSAGE)]
    assert len(call.of("knowledge")) == 2
    assert call.call.live.core.state.instructions == f"{PROMPT}\n{HOURS}"


async def test_an_own_loop_reports_its_prompt_and_what_it_retrieves():
    history = [{"role": "system", "content": PROMPT}, {"role": "user", "content": ASK}]
    async with supercharge(audit=None) as brain:
        call = brain.attach(call_id="c1")
        await call.observe({"type": "transcript", "speaker": "caller", "text": ASK})
        await call.observe(STEER)
        history = openai_messages(history, await call.guidance(), as_system=True)
        for _ in range(2):
            retrieved = [*history, {"role": "system", "content": PASSAGE}]
            openai_messages(retrieved, await call.guidance())
        await call.settle()

        assert call.live.core.state.instructions == PROMPT
        assert (known(call), len(call.live.core.state.turns.all)) == ([("context", PASSAGE)], 1)


async def test_anthropics_documents_are_knowledge_and_its_prompt_is_unseen():
    document = {"type": "document", "source": {"type": "text", "data": PASSAGE}}
    found = {"type": "search_result", "source": "faq", "content": [{"type": "text", "text": HOURS}]}
    messages = [{"role": "user", "content": [document, found, {"type": "text", "text": ASK}]}]
    async with supercharge(audit=None) as brain:
        call = brain.attach(call_id="c1")
        anthropic_messages(messages, await call.guidance())
        await call.settle()

        assert known(call) == [("context", PASSAGE), ("context", HOURS)]
        assert call.live.core.state.instructions is None


async def test_a_task_that_serves_two_calls_gives_neither_the_others_context():
    async with supercharge(audit=None) as brain:
        calls = [brain.attach(call_id=call_id) for call_id in ("c1", "c2")]
        directives = [await call.guidance() for call in calls]
        for directive in directives:
            openai_messages([{"role": "system", "content": PROMPT}], directive)
        await brain.settle()

        assert [call.live for call in calls] == [None, None]


@pytest.mark.parametrize(
    ("kind", "module", "hook"),
    [
        (LiveKitRig, "livekit.agents", "livekit.agents.voice.tool_executor._ToolExecutor.execute"),
        (PipecatRig, "pipecat", "pipecat.services.llm_service.LLMService._run_function_call"),
        (AgentsRig, "agents", "agents.realtime.RealtimeSession._run_tool_input_guardrails"),
    ],
)
async def test_a_release_without_the_fences_hook_is_refused(rig, kind, module, hook, monkeypatch):
    needs(module)
    monkeypatch.delattr(hook)
    with pytest.raises(ConfigError, match=hook.rpartition(".")[2] + ".*cannot be fenced"):
        await rig(kind).start()


async def test_a_fence_that_breaks_refuses(monkeypatch):
    tool, fenced = booking(BOOKED), [{"name": "book_appointment", "fence": {}}]
    async with rigs() as rig:
        call = await rig(LiveKitRig, BOOK, SORRY).start(tool, tools=fenced)
        monkeypatch.setattr(call.call.brain, "check_tool", lambda *_: 1 / 0)
        await call.turn(ASK)

    assert tool.days == [] and "could not be checked" in dict(call.script.requests[1])["tool"]
