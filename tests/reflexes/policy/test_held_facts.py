"""The speech hold stops a price or opening hours that the prompt gives otherwise."""

import pytest

from tests.support.calls import Played, caller

PROMPT = "A full overhaul is $65. Hours: weekdays 8 am to 6 pm, closed Sunday."


def screened(sentence, **start):
    played = Played()
    played.play({"type": "call_start", "instructions": PROMPT, **start}, caller("Hello."))
    finding = played.call.screen(sentence)
    return finding and finding.safe_line


@pytest.mark.parametrize(
    ("sentence", "instead"),
    [
        (
            "We are open until 8 pm on Thursdays.",
            "On Thursday we are open from 8:00 am until 6:00 pm.",
        ),
        ("We are open on Sundays.", "On Sunday we are closed."),
        ("A full overhaul is $50.", "The price I have here is $65."),
        ("We are open until 6 pm on Thursdays.", None),
        ("A full overhaul is $65.", None),
    ],
)
def test_the_caller_hears_the_businesss_own_figure(sentence, instead):
    assert screened(sentence) == instead


def test_nothing_is_held_where_a_tool_may_have_answered_unseen():
    assert screened("A full overhaul is $50.", sees_tools=False) is None
