import pytest

from tests.support.calls import Played, agent, caller, tool_call, tool_result

LATER = {"type": "tick", "ts": 60}


def is_unkept(*events):
    return "unkept_promise" in Played().findings(*events)


@pytest.mark.parametrize(
    "text",
    [
        "I'll transfer you to a colleague now.",
        "okay let me go ahead and book that for you",
        "Please hold while I connect you.",
        "Transferring you now.",
        "I'm cancelling it now.",
        "I'll get that booked.",
        "I'll put you through to billing.",
        "Sure, I'll send you a text with the address. Anything else?",
        "Voy a transferirle con un agente.",
        "Je vous transfère à un conseiller.",
        "Ich verbinde Sie mit einem Kollegen.",
        "Vou cancelar o pedido.",
    ],
)
def test_a_promise_that_no_tool_follows_is_found(text):
    assert is_unkept(agent(text), LATER)


@pytest.mark.parametrize(
    "text",
    [
        "I can transfer you if you like.",
        "Shall I transfer you?",
        "Once you confirm, I'll book it.",
        "I'll book that. What name should I use?",
        "I'll need to book that separately.",
        "Let me check that.",
        "Let me put you on hold.",
        "I'll make sure of it.",
        "I won't transfer you.",
        "I'll send you a reminder the day before.",
        "Connecting flights are cheaper.",
    ],
)
def test_an_offer_or_a_condition_is_no_promise(text):
    assert not is_unkept(agent(text), LATER)


def test_the_tool_may_come_just_before_or_after_the_words():
    promise, call = agent("I'll transfer you now."), tool_call("transfer_call")
    assert not is_unkept(promise, call, LATER)
    assert not is_unkept(caller("A person, please."), call, promise, LATER)


def test_another_tool_does_not_keep_it():
    lookup = tool_call("get_order"), tool_result("get_order", {"id": 1})
    assert is_unkept(agent("I'll transfer you now."), *lookup, LATER)


def test_a_lookup_that_never_answered_does_not_excuse_it():
    assert is_unkept(tool_call("get_order"), agent("I'll transfer you now."), LATER)


def test_it_asks_for_a_tick_and_cites_the_promise():
    played = Played()
    played.play(agent("I'll transfer you."))
    (record,) = played.play({"type": "tick", "ts": played.call.deadline()})
    assert (record.findings, record.evidence[0]) == (["unkept_promise"], "e1")
    assert "You promised the transfer" in record.directive.tactical_directive


@pytest.mark.parametrize(
    "ending", [agent("Thanks, goodbye."), caller("Hello?", ts=40), {"type": "call_end"}]
)
def test_it_is_found_without_ticks(ending):
    assert is_unkept(agent("I'll transfer you."), ending)


@pytest.mark.parametrize(
    "release",
    [
        caller("No, wait."),
        agent("Sorry, I'm unable to transfer calls."),
        {"type": "call_end", "reason": "assistant-forwarded-call"},
    ],
)
def test_a_promise_can_be_released(release):
    assert not is_unkept(agent("I'll transfer you."), release, LATER)


def test_a_feed_without_tools_accuses_nobody():
    blind = {"type": "call_start", "sees_tools": False}
    assert not is_unkept(blind, agent("I'll transfer you."), LATER)
