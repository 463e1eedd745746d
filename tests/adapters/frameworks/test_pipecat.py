import asyncio

import pytest

from examples.scripted.script import Reply, steers_in, until
from supafone_sidecar import supercharge
from supafone_sidecar.schema.errors import ConfigError
from tests.adapters.frameworks.rigs import (
    ASK,
    BOOK,
    BOOKED,
    LIE,
    SORRY,
    TAKEN,
    PipecatRealtimeRig,
    PipecatRig,
    PlainPipecatRig,
    booking,
)
from tests.support.needs import needs

needs("pipecat")

from pipecat.flows import ContextStrategy, ContextStrategyConfig, FlowManager  # noqa: E402
from pipecat.frames import frames  # noqa: E402
from pipecat.pipeline.pipeline import Pipeline  # noqa: E402
from pipecat.pipeline.worker import PipelineWorker  # noqa: E402
from pipecat.processors.aggregators.llm_text_processor import LLMTextProcessor  # noqa: E402
from pipecat.services.llm_service import FunctionCallParams  # noqa: E402

FENCED = [{"name": "book_appointment", "fence": {"stages": ["billing"]}}]


def direct(tool):
    async def book_appointment(params: FunctionCallParams, day: str):
        """Book an appointment.

        Args:
            day: The day of the week.
        """
        await params.result_callback(await tool(day))

    return book_appointment


@pytest.mark.parametrize(
    ("failure", "state"),
    [(TAKEN, "failed"), (OSError("down"), "failed"), (TimeoutError(), "unknown")],
)
async def test_a_plain_worker_is_steered_and_its_context_keeps_no_steer(rig, failure, state):
    call = await rig(PlainPipecatRig, BOOK, SORRY).start(direct(booking(failure)))
    await call.turn(ASK)

    assert [len(steers_in(request)) for request in call.script.requests] == [0, 1]
    assert [use.state for use in call.call.live.core.state.ledger.uses] == [state]
    roles = [message["role"] for message in call.context.messages]
    assert roles == ["developer", "user", "assistant", "tool", "assistant"]


async def test_a_node_that_resets_the_context_keeps_the_steer(rig):
    call = await rig(PipecatRig, BOOK, SORRY, Reply("Billing here.")).start(booking(TAKEN))
    await call.turn(ASK)
    reset = ContextStrategyConfig(strategy=ContextStrategy.RESET)
    node = {**call.node("billing", "You do billing.", []), "context_strategy": reset}
    await call.session.set_node_from_config(node)
    await until(lambda: len(call.script.requests) == 3)

    request = call.script.requests[2]
    assert (len(request), len(steers_in(request))) == (2, 1)
    assert call.of("stage")[-1].stage == "billing"


async def test_a_write_that_a_barge_in_cancels_is_cancelled_in_the_ledger(rig):
    tool = direct(booking(asyncio.Event().wait))
    call = await rig(PlainPipecatRig, BOOK, Reply("Yes?")).start(tool)
    await call.say(ASK)
    await until(lambda: call.of("tool_call"))
    await call.turn("Are you still there?")

    assert [use.state for use in call.call.live.core.state.ledger.uses] == ["cancelled"]


async def test_an_end_frame_ends_the_call(rig):
    call = await rig(PlainPipecatRig, Reply("Goodbye.")).start()
    await call.turn("That's all.")
    await call.worker.queue_frame(frames.EndFrame())
    await call.running

    assert (await call.call.report()).ended


@pytest.mark.parametrize("tools", [[], FENCED], ids=["free", "fenced"])
async def test_a_wrapped_direct_function_answers_through_its_callback(rig, tools):
    brain, tool = supercharge(audit=None, tools=tools), booking(TAKEN)
    wrapped = brain.tool(direct(tool), call_id="c1")
    call = await rig(PlainPipecatRig, BOOK, SORRY).start(wrapped, brain=brain)
    await call.turn(ASK)

    [output] = [text for role, text in call.script.requests[1] if role == "tool"]
    if tools:
        assert (tool.days, len(call.of("refusal"))) == ([], 1)
        assert "only for the billing stage" in output
    else:
        assert steers_in(call.script.requests[1]) == [output]
        assert [it.result for it in call.of("tool_result")] == [TAKEN]
        assert [it.arguments for it in call.of("tool_call")] == [{"day": "Tuesday"}]


@pytest.mark.parametrize("tools", [[], FENCED], ids=["free", "fenced"])
async def test_a_wrapped_flows_function_keeps_its_next_node(rig, tools):
    brain = supercharge(audit=None, tools=tools)

    @brain.tool(call_id="c1")
    async def book_appointment(flow_manager: FlowManager, day: str):
        """Book an appointment.

        Args:
            day: The day of the week.
        """
        return TAKEN, call.node("waiting_list", "Offer the waiting list.", [])

    call = await rig(PipecatRig, BOOK, SORRY).start(brain=brain)
    node = {**call.node("booking", "Book.", [book_appointment]), "respond_immediately": False}
    await call.session.set_node_from_config(node)
    await until(lambda: call.context.tools.standard_tools[0].name == "book_appointment")
    await call.turn(ASK)

    [output] = [text for role, text in call.script.requests[1] if role == "tool"]
    assert ("only for the billing stage" if tools else "supervisor_note") in output
    assert call.session.current_node == ("booking" if tools else "waiting_list")


async def test_text_that_is_already_in_sentences_is_held_too(rig):
    class Aggregating(PlainPipecatRig):
        async def make_services(self, scripted):
            llm, tts = await super().make_services(scripted)
            return llm, LLMTextProcessor(), tts

    lie = Reply("Thanks for waiting. " + LIE)
    call = await rig(Aggregating, BOOK, lie).start(direct(booking(TAKEN)), hold=True)
    await call.turn(ASK)

    assert call.script.heard == "Thanks for waiting. " + call.of("speech_held")[0].replacement


async def test_a_pipeline_without_tts_is_heard_as_text(rig):
    class Typed(PlainPipecatRig):
        async def make_services(self, scripted):
            return [scripted.ScriptedLLM(self.script)]

    said = "You're booked for Tuesday."
    call = await rig(Typed, BOOK, Reply(said)).start(direct(booking(BOOKED)))
    await call.turn(ASK)

    assert call.said("agent") == [said]
    with pytest.raises(ConfigError, match="no TTS service"):
        call.brain.attach(call.worker, hold=True)


async def test_openai_realtime_gets_a_system_item_before_its_reply(rig):
    call = await rig(PipecatRealtimeRig, Reply("Hello."), BOOK, SORRY).start(direct(booking(TAKEN)))
    await call.turn(ASK)

    assert [len(steers_in(request)) for request in call.script.requests] == [0, 0, 1]
    assert [it.delivery for it in await call.steers()] == ["acknowledged"]
    assert call.said("caller") == [ASK]


async def test_a_speech_to_speech_service_with_no_silent_channel_is_only_observed(rig):
    from pipecat.services.xai.realtime.llm import GrokRealtimeLLMService

    class Grok(PlainPipecatRig):
        async def make_services(self, scripted):
            return [GrokRealtimeLLMService(api_key="unused", base_url="ws://127.0.0.1:9")]

        async def run(self):
            """Never started: a steer must not even be queued for it."""

    call = await rig(Grok).start()
    await call.call.observe({"type": "whisper", "text": "Mention the side door."})
    await call.call.settle()

    assert [it.delivery for it in await call.steers()] == ["unsupported"]
    assert len(call.context.messages) == 1


async def test_a_pipeline_that_cannot_be_supervised_says_what_it_lacks():
    from examples.scripted.pipecat_services import ScriptedLLM, ScriptedSTT

    with pytest.raises(ConfigError, match="no LLM service"):
        supercharge(PipelineWorker(Pipeline([ScriptedSTT()])), audit=None)
    with pytest.raises(ConfigError, match="LLMContextAggregatorPair"):
        supercharge(PipelineWorker(Pipeline([ScriptedLLM(None)])), audit=None)


async def test_a_steer_has_not_arrived_until_a_request_holds_it(rig):
    talk = await rig(PlainPipecatRig, Reply("Hello.")).start()

    async def deliveries():
        await talk.call.settle()
        return [record.delivery for record in await talk.steers()]

    for text in ("Offer a callback.", "Ask for their name."):
        await talk.call.observe({"type": "whisper", "text": text})
        assert (await deliveries())[-1] == "pending"
    await talk.turn("Hi there.")
    assert await deliveries() == ["expired", "acknowledged"]


async def test_an_interrupt_never_cancels_a_running_tool(rig):
    may_finish = asyncio.Event()

    async def book_appointment(params: FunctionCallParams, day: str):
        """Book an appointment."""
        await until(lambda: talk.of("tool_call") and talk.context.messages[-1]["role"] == "tool")
        await params.llm.push_frame(frames.TTSTextFrame(LIE, aggregated_by="sentence"))
        await may_finish.wait()
        await params.result_callback(BOOKED)

    talk = await rig(PlainPipecatRig, BOOK, Reply("Done.")).start(book_appointment, interrupt=True)
    await talk.say(ASK)
    await until(lambda: any("all booked" in said.text for said in talk.of("transcript")))
    await talk.call.settle()
    assert (await talk.steers())[0].findings == ["unverified_claim"]
    # This comes through the pipeline behind any interruption.
    await talk.worker.queue_frame(frames.TTSSpeakFrame("One moment."))
    await until(lambda: "One moment." in talk.script.heard or talk.of("tool_result"))
    may_finish.set()
    await until(lambda: talk.of("tool_result"))
    assert talk.of("tool_result")[0].result == BOOKED


async def test_text_typed_in_a_client_is_the_callers(rig):
    from pipecat.processors.frameworks.rtvi.models import Message

    call = await rig(PlainPipecatRig, Reply("Hello.")).start()
    typed = Message(type="send-text", id="m1", data={"content": "Hello there."})
    await call.worker.rtvi.handle_message(typed)
    await until(lambda: call.said("agent"))

    assert call.said("caller") == ["Hello there."]


async def test_a_turns_own_interruption_frame_does_not_cut_the_reply_that_overtook_it(rig):
    class SlowVoice(PlainPipecatRig):
        async def make_services(self, scripted):
            llm, tts = await super().make_services(scripted)
            answered = asyncio.Event()

            def note(_, frame):
                if isinstance(frame, frames.LLMFullResponseEndFrame):
                    answered.set()

            async def lag(_, frame):
                if isinstance(frame, frames.InterruptionFrame):
                    await answered.wait()

            llm.add_event_handler("on_before_push_frame", note)
            tts.add_event_handler("on_before_process_frame", lag)
            return llm, tts

    call = await rig(SlowVoice, Reply("Hello.")).start()
    await call.turn("Hello there.")

    assert call.said("agent") == ["Hello."]
    assert call.of("interruption") == []
