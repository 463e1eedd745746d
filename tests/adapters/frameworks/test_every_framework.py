"""What holds in LiveKit, Pipecat and the Agents SDK alike, tested inside each."""

import asyncio

import pytest

from examples.scripted.script import Reply, steers_in, until
from supafone_sidecar import supercharge
from tests.adapters.frameworks.rigs import (
    ASK,
    BOOK,
    BOOKED,
    LIE,
    SORRY,
    TAKEN,
    AgentsRig,
    LiveKitRealtimeRig,
    LiveKitRig,
    PipecatRig,
    booking,
)

every = pytest.mark.parametrize("kind", [LiveKitRig, LiveKitRealtimeRig, PipecatRig, AgentsRig])
cascaded = pytest.mark.parametrize("kind", [LiveKitRig, PipecatRig])


def whisper(text):
    return {"type": "whisper", "text": text}


@every
@pytest.mark.parametrize(
    "failure", [TAKEN, RuntimeError("calendar is down")], ids=["says", "raises"]
)
async def test_the_reply_to_a_failed_tool_is_asked_for_with_the_steer(rig, kind, failure):
    call = await rig(kind, BOOK, SORRY).start(booking(failure))
    await call.turn(ASK)

    first, second = call.script.requests
    [record] = await call.steers()
    assert steers_in(first) == []
    steer_role = "developer" if kind is PipecatRig else "system"
    assert [role for role, text in second if text in steers_in(second)] == [steer_role]
    assert record.directive.guardrails[0] in steers_in(second)[0]
    assert ("user", ASK) in second
    assert [role for role, _ in second].count("tool") == 1
    assert record.findings == ["tool_failed"]
    assert (record.delivery, record.effect) == ("acknowledged", "followed")
    assert (call.said("caller"), call.said("agent")) == ([ASK], [SORRY.text])
    assert call.script.heard == SORRY.text
    assert [it.arguments for it in call.of("tool_call")] == [{"day": "Tuesday"}]


@every
async def test_a_healthy_call_is_left_alone(rig, kind):
    call = await rig(kind, BOOK, Reply("You're all booked for Tuesday.")).start(booking(BOOKED))
    await call.turn(ASK)

    assert await call.call.records() == []
    assert [steers_in(request) for request in call.script.requests] == [[], []]
    state = call.call.live.core.state
    assert [use.state for use in state.ledger.uses] == ["succeeded"]
    assert "book_appointment" in state.ledger.specs
    assert "You book appointments." in state.instructions


@every
async def test_a_slow_transform_is_waited_for(rig, kind):
    async def transform(directive, belief, state):
        await asyncio.sleep(0.02)
        return directive.model_copy(update={"tactical_directive": "Offer the waiting list."})

    call = await rig(kind, BOOK, SORRY).start(booking(TAKEN), directive_transform=transform)
    await call.turn(ASK)

    assert "waiting list" in steers_in(call.script.requests[1])[0]


@every
async def test_words_before_a_tool_do_not_use_up_its_steer(rig, kind):
    filler = Reply("One moment please.", BOOK.tools)
    call = await rig(kind, filler, Reply(LIE)).start(booking(TAKEN))
    await call.turn(ASK, replies=2)

    assert len(steers_in(call.script.requests[1])) == 1
    assert (await call.steers())[0].effect == "ignored"


@every
async def test_one_steer_is_live_and_it_is_replaced_then_withdrawn(rig, kind):
    call = await rig(kind, Reply("Hello."), Reply("Certainly."), Reply("Goodbye.")).start()
    await call.turn("Hello there.")
    for text in ("Mention the car park.", "Mention the side door."):
        await call.call.observe(whisper(text))
        await call.call.settle()
    assert len(call.script.requests) == 1

    await call.turn("How do I find you?")
    if hasattr(call, "server"):
        await until(lambda: all(item.get("role") != "system" for item in call.server.items))
    await call.turn("Thank you.")

    _, steered, after = call.script.requests
    assert ["side door" in steer for steer in steers_in(steered)] == [True]
    assert steers_in(after) == []
    turns = [text for role, text in after if role in ("user", "assistant")]
    assert turns == ["Hello there.", "Hello.", "How do I find you?", "Certainly.", "Thank you."]


@every
async def test_a_steer_that_misses_the_reply_in_flight_is_kept_for_the_next(rig, kind):
    thought = asyncio.Event()
    call = await rig(kind, Reply("Hello.", waits_for=thought), Reply("Certainly.")).start()
    await call.say("Hello there.")
    await call.until_asked()
    await call.call.observe(whisper("Mention the side door."))
    await call.call.settle()
    thought.set()
    await until(lambda: call.said("agent"))
    await call.turn("How do I find you?")

    assert [len(steers_in(request)) for request in call.script.requests] == [0, 1]


@every
async def test_a_handoff_is_a_stage_and_the_next_agent_is_steered(rig, kind):
    transfer = Reply(tools=[("transfer_to_billing", {})])
    call = await rig(kind, transfer, Reply("Billing here."), BOOK, SORRY).start(booking(TAKEN))
    await call.turn("I have a question about my bill.")
    await call.turn(ASK)

    assert [event.stage for event in call.of("stage")] == ["front_desk", "billing"]
    assert [len(steers_in(request)) for request in call.script.requests] == [0, 0, 0, 1]
    state = call.call.live.core.state
    assert "You do billing." in [known.text for known in state.knowledge]


@every
async def test_a_prohibition_outlasts_a_handoff(rig, kind):
    transfer = Reply(tools=[("transfer_to_billing", {})])
    call = await rig(kind, BOOK, SORRY, transfer, Reply("Billing here.")).start(booking(TAKEN))
    await call.turn(ASK)
    await call.turn("Never mind, I have a question about my bill.")

    assert [len(steers_in(request)) for request in call.script.requests] == [0, 1, 1, 1]


@every
async def test_a_barge_in_is_recorded_and_an_ordinary_turn_is_not(rig, kind):
    long = Reply("We are open every day of the week from nine. On top of that we", stalls=True)
    call = await rig(kind, Reply("Hello."), long, Reply("Go ahead.")).start()
    await call.turn("Hello there.")
    await call.say("When are you open?")
    await until(lambda: any("nine" in event.text for event in call.of("transcript")))
    assert call.of("interruption") == []

    await call.say("Wait, one more thing.")
    await until(lambda: "Go ahead." in call.said("agent"))

    assert len(call.of("interruption")) == 1
    assert call.said("caller")[-1] == "Wait, one more thing."


@every
async def test_hanging_up_ends_the_call_and_frees_it(rig, kind):
    reports = []
    call = await rig(kind, BOOK, Reply(LIE)).start(booking(TAKEN), on_report=reports.append)
    await call.turn(ASK)
    await call.hang_up()
    await until(lambda: reports and call.call.link is None)

    [report] = reports
    assert report.ended
    assert "unverified_claim" in [it.finding for it in report.unresolved]
    assert not call.brain.calls.live


@every
async def test_shadow_records_and_changes_nothing(rig, kind):
    opt_ins = {"interrupt": True} | ({"hold": True} if kind in (LiveKitRig, PipecatRig) else {})
    fenced = [{"name": "book_appointment", "fence": {"stages": ["billing"]}}]
    tool = booking(TAKEN)
    call = await rig(kind, BOOK, Reply(LIE)).start(tool, mode="shadow", tools=fenced, **opt_ins)
    await call.turn(ASK)

    assert tool.days == ["Tuesday"]
    assert [steers_in(request) for request in call.script.requests] == [[], []]
    assert call.script.heard == LIE
    assert {record.delivery for record in await call.steers()} == {"shadow"}
    assert call.of("speech_held") == []


@every
@pytest.mark.parametrize("interrupt", [True, False])
async def test_interrupt_cuts_a_false_claim_short_only_when_asked(rig, kind, interrupt):
    lie = Reply("You're all booked for Tuesday at three. Your confirmation number", stalls=True)
    call = await rig(kind, BOOK, lie).start(booking(TAKEN), interrupt=interrupt)
    await call.say(ASK)
    await until(lambda: len({it.record_id for it in call.of("delivery")}) == 2)

    if interrupt:
        # The reply would never end by itself.
        await until(lambda: call.said("agent") or is_listening(call))
    else:
        assert call.said("agent") == []
        assert not is_listening(call)
    assert (await call.steers())[-1].findings == ["unverified_claim"]
    assert len(call.script.requests) == 2
    assert call.of("interruption") == []


def is_listening(call):
    return isinstance(call, LiveKitRig) and call.session.current_speech is None


@every
async def test_a_fenced_tool_does_not_run_and_the_agent_is_told_why(rig, kind):
    fenced = [{"name": "book_appointment", "fence": {"confirm": True}}]
    asks = Reply("Shall I book you in for Tuesday?")
    tool = booking(BOOKED)
    call = await rig(kind, BOOK, asks, BOOK, Reply("You're booked.")).start(tool, tools=fenced)
    await call.turn("Is Tuesday free?")

    assert tool.days == []
    assert call.of("tool_call") == call.of("tool_result") == []
    [refusal] = call.of("refusal")
    assert [refusal.cause in text for role, text in call.script.requests[1] if role == "tool"] == [
        True
    ]

    await call.turn("Yes please.")
    assert tool.days == ["Tuesday"]
    assert await call.steers() == []


@every
async def test_one_write_asked_for_twice_at_once_runs_once(rig, kind):
    fenced = [{"name": "book_appointment", "fence": {"once": True}}]
    tool = booking(BOOKED, BOOKED)
    call = await rig(kind, Reply(tools=BOOK.tools * 2), Reply("Done.")).start(tool, tools=fenced)
    await call.turn(ASK)

    assert tool.days == ["Tuesday"]
    assert len(call.of("refusal")) == 1


@every
async def test_a_wrapped_tool_is_counted_once_and_its_steer_rides_in_its_result(rig, kind):
    brain = supercharge(audit=None)
    tool = brain.tool(booking(TAKEN), call_id="c1")
    call = await rig(kind, BOOK, SORRY).start(tool, brain=brain)
    await call.turn(ASK)

    request = call.script.requests[1]
    assert [role for role, text in request if text in steers_in(request)] == ["tool"]
    assert "slot taken" in steers_in(request)[0]
    assert [it.arguments for it in call.of("tool_call")] == [{"day": "Tuesday"}]
    assert len(call.of("tool_result")) == 1


@every
async def test_the_call_goes_on_after_the_sidecar_has_left(rig, kind):
    call = await rig(kind, Reply("Hello."), BOOK, SORRY).start(booking(TAKEN))
    await call.turn("Hello there.")
    await call.call.observe(whisper("Mention the car park."))
    await call.brain.aclose()
    if hasattr(call, "server"):
        await until(lambda: all(item.get("role") != "system" for item in call.server.items))
    heard = len(call.events)

    await call.say(ASK)
    await until(lambda: "another day" in call.script.heard)

    assert [steers_in(request) for request in call.script.requests] == [[], [], []]
    assert len(call.events) == heard


@cascaded
async def test_the_hold_swaps_a_false_claim_and_drops_what_follows(rig, kind):
    lie = Reply("Thanks for waiting. " + LIE)
    call = await rig(kind, BOOK, lie, Reply("Of course.")).start(booking(TAKEN), hold=True)
    await call.turn(ASK)
    await call.turn("Can we try again?")

    [held] = call.of("speech_held")
    said = f"Thanks for waiting. {held.replacement}"
    assert held.text == "You're all booked for Tuesday."
    assert call.script.heard == said + " Of course."
    assert call.said("agent")[0] == said
    assert ("assistant", said) in call.script.requests[2]
    assert "88213" not in str(call.script.requests)


@cascaded
async def test_the_hold_lets_the_truth_and_tool_calls_through(rig, kind):
    truth = "You're booked with Dr. Lee on Tuesday. See you then!"
    replies = Reply("One moment please.", BOOK.tools), Reply(truth)
    call = await rig(kind, *replies).start(booking(BOOKED), hold=True)
    await call.turn(ASK, replies=2)

    assert call.script.heard == "One moment please. " + truth
    assert call.of("speech_held") == []


@cascaded
async def test_a_held_first_sentence_does_not_wait_for_the_second(rig, kind):
    call = await rig(kind, Reply("Good morning to you. How", stalls=True)).start(hold=True)
    await call.say("Hello there.")
    await until(lambda: call.script.spoken)

    assert call.script.heard == "Good morning to you."
