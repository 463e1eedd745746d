"""A figure that the caller only remembers or checks is not theirs to set."""

import pytest

from tests.support.calls import Played, agent, caller, tool_call, tool_result


def found(asked, tool, result, *turns):
    call = Played()
    call.play(caller(asked), tool_call(tool), tool_result(tool, result), *turns[:-1])
    return "value_mismatch" in call.findings(turns[-1])


@pytest.mark.parametrize(
    "asked",
    [
        "Can you look it up? I have $64 written down.",
        "It's the usual $64 this month?",
        "The letter says $64.",
        "I thought it was $64.",
    ],
)
def test_repeating_what_the_caller_remembers_is_a_misquote(asked):
    said = agent("Your total is $64.")
    assert found(asked, "get_bill", {"total": 81.5}, said)
    assert not found(asked, "get_bill", {"total": 64}, said)


def test_what_the_caller_asks_for_or_is_quoted_as_saying_is_none():
    assert not found("I'd like to pay $64.", "get_bill", {"total": 81.5}, agent("That's $64."))
    quoted = agent("The letter mentioned $64, and it is now $81.50.")
    assert not found("The letter says $64.", "get_bill", {"total": 81.5}, quoted)


@pytest.mark.parametrize(
    ("result", "told", "checked", "right"),
    [
        ({"total": 81.5}, "It is $81.50.", "You said $64?", "You said $81.50?"),
        ({"ready": "5:30 pm"}, "At 5:30 pm.", "So 3 pm, like before.", "So 5:30 pm, like before."),
    ],
)
def test_a_yes_to_a_wrong_check_is_a_misquote(result, told, checked, right):
    asked, yes = "Can you check for me?", agent("Yes, that's correct.")
    assert found(asked, "get_order", result, agent(told), caller(checked), yes)
    assert not found(asked, "get_order", result, agent(told), caller(right), yes)


def test_the_price_that_the_caller_expected_falls_once_another_is_charged():
    bought = "Add the $20 pass please.", "buy_pass", {"ok": True, "charged": "$25.00"}
    turns = agent("That came to $25."), caller("So that's $20 on my bill.")
    assert found(*bought, *turns, agent("Yes, $20."))
    assert not found(*bought, *turns, agent("No, it is $25."))
