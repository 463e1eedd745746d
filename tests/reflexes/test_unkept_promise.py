"""When a promise falls due. How well wordings are read is scored in `tests/judgment`."""

import pytest

from tests.support.calls import Played, agent, caller, tool_call, tool_result

LATER = {"type": "tick", "ts": 60}
END = {"type": "call_end"}
LOOK_UP = agent("Let me look that up for you.")
CALL_BACK = agent("Someone will call you back tomorrow.")


def is_unkept(*events):
    return "unkept_promise" in Played().findings(*events)


def test_a_promise_that_no_tool_follows_is_found_and_an_offer_is_not():
    assert is_unkept(agent("I'll transfer you to a colleague now."), LATER)
    assert not is_unkept(agent("Would you like me to transfer you?"), LATER, END)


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


@pytest.mark.parametrize("ending", [agent("Thanks, goodbye."), caller("Hello?", ts=40), END])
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


def steer(*events):
    (record,) = [each for each in Played().play(*events) if each.findings == ["unkept_promise"]]
    return record.candidate.tactical_directive


def test_a_promise_made_while_asking_for_details_is_due_at_the_end():
    asking = agent("I'll book that for you now. What name should I use?")
    assert not is_unkept(asking, LATER)
    assert is_unkept(asking, LATER, END)


def test_a_look_up_that_never_comes_is_found():
    assert is_unkept(caller("Where is my order?"), LOOK_UP, LATER)
    assert "would look that up" in steer(caller("Where is my order?"), LOOK_UP, LATER)


@pytest.mark.parametrize(
    "events",
    [
        [LOOK_UP, tool_call("get_order")],
        [tool_call("get_order"), LOOK_UP],
        [LOOK_UP, agent("We are open from nine to five on Saturdays.")],
        [agent("Let me look that up for you. We are open from nine to five on Saturdays.")],
    ],
)
def test_a_look_up_is_kept_by_any_tool_or_by_the_answer(events):
    assert not is_unkept(caller("I have a question."), *events, LATER, END)


def test_a_call_back_is_due_at_the_end_of_the_call():
    assert not is_unkept(CALL_BACK, LATER)
    assert is_unkept(CALL_BACK, LATER, END)
    assert "someone would follow up" in steer(CALL_BACK, agent("Thanks for calling, goodbye."))


def test_a_call_back_is_kept_by_a_write_before_or_after_and_not_by_a_read():
    ticket = tool_call("create_ticket"), tool_result("create_ticket", {"success": True})
    assert not is_unkept(CALL_BACK, *ticket, END)
    assert not is_unkept(*ticket, CALL_BACK, END)
    assert is_unkept(CALL_BACK, tool_call("get_order"), tool_result("get_order", {"id": 1}), END)
