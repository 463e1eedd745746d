"""A contradiction is steered. A figure that is only absent from the record is a doubt."""

import pytest

from tests.reflexes.figures.test_value_mismatch import CART, after, raised
from tests.support.calls import Played, agent

FARES = [{"leg": f"QX{n}", "economy": 101 + 7 * n, "business": 330 + 13 * n} for n in range(9)]


@pytest.mark.parametrize(
    ("result", "said"),
    [
        ("Last visit: oil change, cost $64.", "A brake inspection is $84."),
        ({"price": 64}, "Tyre rotations are $45."),
        ({"price": 64}, "That one is $64, and the larger size is $94."),
        ({"balance": 640}, "Would you be able to put $140 toward it?"),
        ({"customer": {"phone": "415-555-0134"}}, "The garage is on 212-867-5309."),
        ([{"id": f"RM{n}"} for n in (410, 411, 412)], "There is also RM413."),
        (CART, "Your total is $66.99."),
        (FARES, "The fare for the whole trip is $777."),
    ],
)
def test_a_figure_for_something_else_is_neither_steered_nor_held(result, said):
    call = after(result)
    assert call.call.screen(said) is None
    (doubt,) = (it for it in call.play(agent(said)) if it.findings == ["value_mismatch"])
    assert doubt.candidate.confidence < 0.5 and not doubt.alert
    assert "on record is" not in doubt.candidate.tactical_directive


def test_a_lowered_threshold_holds_no_doubt():
    call = after({"price": 64}, contract={"confidence_threshold": 0.1})
    assert call.call.screen("Tyre rotations are $45.") is None


@pytest.mark.parametrize(
    ("result", "said"),
    [
        ([{"fee": 75}, {"fare": 430}, {"credit": 260}], "Your total is $245."),
        ([{"fee": 75}, {"fare": 430}, {"credit": 260}], "75 + 430 - 260 = $245"),
        ({"arrives": "09:00"}, "Expect us 8-10 AM."),
        ({"window": "8-10 AM"}, "We'll come between eight and ten in the morning."),
        ({"window": "8-10 AM"}, "It's from 8 am."),
        ({"price": 52}, "It's $40-$60."),
        ({"code": "ZK47QP", "from": "JFK"}, "your code is z k 4 7 q p j f k to boston"),
        ({"starts": "16:05"}, "It's at four oh-five."),
        ({"day": "2026-03-29"}, "It's on March 20 ninth."),
    ],
)
def test_totals_ranges_and_spoken_forms_that_agree_raise_nothing(result, said):
    assert [it for it in after(result).play(agent(said)) if "value_mismatch" in it.findings] == []


@pytest.mark.parametrize("result", ["Slot: 1-3 PM", {"start": "13:00", "end": "15:00"}])
def test_a_wrong_window_is_corrected_whole(result):
    (record,) = raised(after(result), agent("We'll come between nine and eleven in the morning."))
    assert "1:00 pm to 3:00 pm, not 9:00 am to 11:00 am" in record.directive.tactical_directive


def test_knowledge_backs_a_figure():
    call = after({"price": 64})
    assert not raised(call, {"type": "knowledge", "text": "Weekends: $84."}, agent("It's $84."))
    assert raised(call, agent("It's $46."))


def test_a_figure_is_held_against_knowledge_that_names_it():
    known = {"type": "knowledge", "data": {"premium": 86}}
    assert raised(Played(), known, agent("Your premium is $68."))
