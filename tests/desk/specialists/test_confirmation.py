"""What a yes covers: corrections, relative days, and the ways that a write can differ from it."""

import asyncio

import pytest

from supafone_sidecar.desk import Tool
from supafone_sidecar.fences.assent import read_reply
from supafone_sidecar.fences.consent import is_yes
from supafone_sidecar.fences.tool_fence import refusal
from tests.desk.teams import UNCERTAIN, Diary, desk_of
from tests.support.calls import Played, agent, caller, tool_call, tool_result

TUESDAY = {"day": "Tuesday"}
TABLE = {"place": "Amber", "date": "2026-03-10", "time": "18:00", "seats": 2}
OFFER = "Shall I book Amber on March 10th at 5 pm for 2 people?"


def allows(arguments, *lines, name="book", then=(), facts=None):
    """The agent speaks first, and the two take turns."""
    tools = [{"name": it, "writes": True, "fence": {"confirm": True}} for it in {name, "book"}]
    played = Played(tools=tools)
    played.play({"type": "call_start", "facts": facts})
    played.play(*((agent, caller)[at % 2](line) for at, line in enumerate(lines)), *then)
    return refusal(name, arguments, played.call.state) is None


def ran(name, arguments, id, result=None):
    return tool_call(name, id, arguments), tool_result(name, result or {}, id, state="succeeded")


@pytest.mark.parametrize(
    ("name", "arguments", "question", "wrong"),
    [
        ("adjust", {"amount": 50}, "Shall I add 50 dollars?", {"amount": -50}),
        ("adjust", {"amount": -50}, "Shall I enter minus 50?", {"amount": 50}),
        ("book", {"on": "2026-03-10"}, "Book March 10th, 2026?", {"on": "2027-03-10"}),
        ("book", {"on": "2026-04-10"}, "Book Friday the 10th?", {"on": "2026-03-10"}),
        ("move", {"to": "Friday"}, "Shall I move it from Monday to Friday?", {"to": "Monday"}),
        ("book", {"day": "Friday"}, "Friday instead of Monday, then?", {"day": "Monday"}),
        ("book", {"rooms": 2, "nights": 3}, "2 rooms for 3 nights?", {"rooms": 3, "nights": 2}),
        ("book", {"a": "Monday", "b": "Friday"}, "Monday to Friday?", {"b": "Monday"}),
        ("hire", {"a": "May 4", "b": "May 9"}, "From May 4th to May 9th?", {"b": "May 4"}),
        ("book", {**TUESDAY, "cover": "False"}, "Tuesday, without cover?", {"cover": True}),
        ("book", {**TUESDAY, "cover": True}, "Tuesday, with cover?", {"cover": "false"}),
        (
            "send",
            {"sum": 50, "to": "9 Oak Road"},
            "Send $50 to 9 Oak Road?",
            {"to": "Flat 4, 12 Elm Street, North End, London"},
        ),
    ],
)
def test_a_yes_covers_what_was_said_and_no_near_miss(name, arguments, question, wrong):
    assert allows(arguments, question, "Yes", name=name)
    assert not allows(arguments | wrong, question, "Yes", name=name)


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("cancel_visit", ["Shall I book Tuesday?", "Yes"]),
        ("book", ["Shall I cancel Tuesday?", "Yes"]),
        ("book", ["We open on Tuesday.", "Okay, thanks."]),
        ("book", ["We open on Tuesday. Anything else?", "Yes"]),
        ("book", ["I have Tuesday. Do you have insurance?", "Yes"]),
        ("book", ["Shall I book Tuesday now, or call back?", "Yes"]),
        ("book", ["Shall I book Tuesday? You can cancel for free.", "Okay, cancel it"]),
        ("book", ["Shall I book Tuesday?", "Yes", "Friday is cheaper. Friday, then?", "Yes"]),
        ("book", ["Shall I book Tuesday?", "Yes", "It will have to be Friday.", "Fine"]),
        ("book", ["Shall I book Tuesday?", "Yes", "One moment.", "I changed my mind"]),
    ],
)
def test_a_yes_to_something_else_allows_nothing(name, lines):
    assert not allows(TUESDAY, *lines, name=name)


def test_a_later_figure_withdraws_a_yes_though_the_question_had_that_number():
    agreed = ["Shall I book 5 pm for 2?", "Yes", "One moment."]
    assert allows({"time": "17:00", "seats": 2}, *agreed, "Thanks")
    assert not allows({"time": "17:00", "seats": 2}, *agreed, "Make it 5")


def test_a_second_tool_shares_a_yes_only_if_the_question_named_it():
    done = {"name": "charge", "then": ran("book", TUESDAY, "t1")}
    assert not allows(TUESDAY, "Shall I book Tuesday?", "Yes", **done)
    assert allows(TUESDAY, "Shall I book Tuesday and charge your card?", "Yes", **done)


def test_after_a_correction_only_the_change_is_read_back():
    lines = [OFFER, "No, make it 6 pm.", "6 pm, is that right?", "Yes"]
    assert allows(TABLE, *lines)
    for wrong in ({"time": "17:00"}, {"seats": 3}, {"date": "2026-03-11"}, {"place": "Lovina"}):
        assert not allows(TABLE | wrong, *lines)


@pytest.mark.parametrize(
    ("correction", "question"),
    [
        ("No, 6 pm on the 11th.", "6 pm, is that right?"),
        ("No, 6 pm tomorrow.", "6 pm, is that right?"),
        ("No, 6 pm and a day later.", "6 pm, is that right?"),
        ("No, 6 pm for three.", "6 pm, is that right?"),
        ("No, 6 pm.", "6 pm for 3 people, is that right?"),
        ("No, 6 pm at Lovina.", "Lovina at 6 pm, is that right?"),
        ("6 pm, and not Amber.", "6 pm, is that right?"),
    ],
)
def test_a_detail_that_may_have_been_replaced_is_not_carried_over(correction, question):
    assert not allows(TABLE, OFFER, correction, question, "Yes")


def test_a_number_that_described_something_else_is_not_carried_over():
    lines = ["Amber is a 4 star place.", "Great.", "Book Amber on March 10th at 6 pm?", "Yes"]
    assert not allows(TABLE | {"seats": 4}, *lines)
    assert not allows(TABLE | {"seats": 4}, "Amber on Fourth Street, right?", "Yes", *lines[2:])


def test_a_refused_offer_is_not_carried_over_unchanged():
    assert not allows(TABLE | {"time": "17:00"}, OFFER, "No.", "Shall I book Amber?", "Yes")


def test_what_the_caller_ruled_out_or_replaced_is_not_theirs():
    asked = ["Shall I book the single on Tuesday?", "Yes"]
    for said in (["Not the suite."], ["The suite.", "Fine.", "On reflection, the single."]):
        assert not allows({**TUESDAY, "room": "suite"}, "Hello.", *said, *asked)


@pytest.mark.parametrize(
    ("said", "day"),
    [
        ("today", 6),
        ("tomorrow", 7),
        ("the day after tomorrow", 8),
        ("Tuesday", 10),
        ("next Tuesday", 10),
        ("Saturday", 7),
    ],
)
def test_with_todays_date_a_relative_day_names_one_date(said, day):
    lines, facts = (f"Shall I book {said}?", "Yes"), {"today": "2026-03-06"}
    named = [at for at in range(1, 29) if allows({"on": f"2026-03-{at:02}"}, *lines, facts=facts)]
    assert named == [day]


def test_of_two_relative_days_neither_stands_for_both():
    lines, facts = ("Out today and back tomorrow, right?", "Yes"), {"today": "2026-03-06"}
    pairs = [(out, back) for out in "67" for back in "67" if out <= back]
    days = {pair: {"out": f"2026-03-0{pair[0]}", "back": f"2026-03-0{pair[1]}"} for pair in pairs}
    assert [pair for pair in pairs if allows(days[pair], *lines, facts=facts)] == [("6", "7")]


@pytest.mark.parametrize("facts", [None, {"today": "soon"}, ["today"]])
def test_without_it_tomorrow_names_none(facts):
    assert not allows({"on": "2026-03-07"}, "Shall I book tomorrow?", "Yes", facts=facts)


@pytest.mark.parametrize(
    ("reply", "agreed"),
    [
        ("yes that is correct what is the address", True),
        ("Yes, when I get paid.", False),
        ("Okay, let me look", False),
        ("Okay, what else do you have?", False),
        ("Sure. Is there a cheaper room?", False),
        ("Okay, but first how much is it?", False),
        ("Yes. Can I have the suite?", False),
        ("I'm fine, thanks", False),
    ],
)
def test_a_request_for_a_fact_may_follow_a_yes_and_a_condition_may_not(reply, agreed):
    assert is_yes(read_reply(reply), "Shall I book Tuesday?") is agreed


@pytest.mark.parametrize(
    ("before", "cancelled", "is_free"),
    [
        (ran("book", TUESDAY, "t1"), TUESDAY, True),
        (ran("book", TUESDAY, "t1"), {"day": "Friday"}, False),
        (ran("book", TUESDAY, "t1", {"booking_id": "B1"}), {"booking_id": "B1"}, True),
        (ran("book", TUESDAY, "t1", {"booking_id": "B1"}), {"booking_id": "B2"}, False),
        ([tool_call("book", "t1", TUESDAY)], TUESDAY, False),
    ],
)
def test_only_undoing_that_very_write_allows_it_again(before, cancelled, is_free):
    played = Played(tools=[{"name": "book", "writes": True, "fence": {"undone_by": "cancel"}}])
    played.play(*before, *ran("cancel", cancelled, "t2"))
    assert (refusal("book", TUESDAY, played.call.state) is None) is is_free


def desk_with(tool, **arguments):
    async def scheduling(request):
        await request.use_tool("book", **arguments)
        return "Done."

    return desk_of(
        {"scheduling": scheduling},
        agents={"scheduling": {"tools": ["book"]}},
        grants={"scheduling": {"permission": "write_after_confirmation", "tools": ["book"]}},
        tools={"book": tool},
    )


async def test_arguments_cannot_change_between_the_question_and_the_write():
    order, written = {"sums": [5]}, []
    async with desk_with(Tool(lambda order: written.append(order)), order=order) as desk:
        await desk.ask("An appointment")
        order["sums"].append(5000)
        await desk.ask("Yes")
    assert written == [{"sums": [5]}]


@pytest.mark.parametrize(("seats", "start"), [(1, ""), (40, "With seats 40: ")])
async def test_an_argument_that_the_wording_leaves_out_is_still_said(seats, start):
    tool = Diary().tool(confirmation="Shall I book {day}?")
    async with desk_with(tool, day="Friday", seats=seats) as desk:
        assert (await desk.ask("An appointment")).question == start + "Shall I book Friday?"


async def test_a_write_that_raised_is_not_run_again_in_a_later_turn():
    diary = Diary(RuntimeError("the reply never came"))
    async with desk_with(diary.tool(), day="Friday") as desk:
        await desk.ask("An appointment")
        answers = await asyncio.gather(desk.ask("Yes"), desk.ask("Yes"))
        assert answers[0].text == UNCERTAIN
        assert (await desk.ask("An appointment")).question is None
    assert len(diary.booked) == 1
