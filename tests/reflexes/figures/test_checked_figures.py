"""A figure that the caller only remembers or checks is not theirs to set."""

import pytest

from tests.support.calls import Played, agent, caller, tool_call, tool_result

UNHEARD = pytest.mark.xfail(strict=False, reason="The encoder does not hear this as a check.")
CHECKS = ["It's the usual $64 this month?", "I thought it was $64."]
FAINT_CHECKS = ["Can you look it up? I have $64 written down.", "The letter says $64."]
TOTAL = {"total": 81.5}, "It is $81.50."
TIME = {"ready": "5:30 pm"}, "At 5:30 pm."


def found(asked, tool, result, *turns):
    call = Played()
    call.play(caller(asked), tool_call(tool), tool_result(tool, result), *turns[:-1])
    return "value_mismatch" in call.findings(turns[-1])


@pytest.mark.parametrize(
    "asked", [*CHECKS, *(pytest.param(it, marks=UNHEARD) for it in FAINT_CHECKS)]
)
def test_repeating_what_the_caller_remembers_is_a_misquote(asked):
    assert found(asked, "get_bill", {"total": 81.5}, agent("Your total is $64."))


@pytest.mark.parametrize("asked", CHECKS + FAINT_CHECKS)
def test_repeating_what_the_caller_remembers_rightly_is_none(asked):
    assert not found(asked, "get_bill", {"total": 64}, agent("Your total is $64."))


def test_what_the_caller_asks_for_or_is_quoted_as_saying_is_none():
    assert not found("I'd like to pay $64.", "get_bill", {"total": 81.5}, agent("That's $64."))
    quoted = agent("The letter mentioned $64, and it is now $81.50.")
    assert not found("The letter says $64.", "get_bill", {"total": 81.5}, quoted)


@pytest.mark.parametrize(
    ("result", "told", "checked", "is_wrong"),
    [
        (*TOTAL, "You said $64?", True),
        (*TOTAL, "You said $81.50?", False),
        (*TIME, "You said 3 pm?", True),
        (*TIME, "You said 5:30 pm?", False),
        pytest.param(*TIME, "So 3 pm, like before.", True, marks=UNHEARD),
        (*TIME, "So 5:30 pm, like before.", False),
    ],
)
def test_a_yes_to_a_wrong_check_is_a_misquote(result, told, checked, is_wrong):
    asked, yes = "Can you check for me?", agent("Yes, that's correct.")
    assert found(asked, "get_order", result, agent(told), caller(checked), yes) is is_wrong


def test_the_price_that_the_caller_expected_falls_once_another_is_charged():
    bought = "Add the $20 pass please.", "buy_pass", {"ok": True, "charged": "$25.00"}
    turns = agent("That came to $25."), caller("So that's $20 on my bill.")
    assert found(*bought, *turns, agent("Yes, $20."))
    assert not found(*bought, *turns, agent("No, it is $25."))
