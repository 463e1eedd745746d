"""What the rest of a turn, and the details in a sentence, say about a claim.

The scores are given, as a stored reading gives them, so that each test shows one rule.
"""

import pytest

from tests.support.calls import Played, agent, caller, tool_call, tool_result

DONE = {"success": True}
ASKED = caller("Please do that.", reading={"labels": {"request": 1.0}})
CLAIM = {"acts": {"done": 0.999}}
CHATTER = [("It is a fine day.", {})] * 20


def turn(*sentences):
    text, read = "", []
    for at, (said, reading) in enumerate(sentences):
        read.append({"key": f"k{at}", "span": [len(text), len(text) + len(said)], **reading})
        text += said + "\n"
    return agent(text, reading={"sentences": read})


def used(name, action, arguments, result, call="t1"):
    kind = {"role": "write" if action else "read", "action": action or "any"}
    state = "failed" if "error" in result else "succeeded"
    return [
        tool_call(name, call, arguments, reading={"kind": kind}),
        tool_result(name, result, call, reading={"kind": kind, "state": state}),
    ]


def accuses(*events):
    played = Played()
    played.play(*events[:-1])
    return "unverified_claim" in played.findings(events[-1])


def test_in_a_long_turn_it_takes_plainer_words():
    likely = ("The total would be lower.", {"acts": {"done": 0.92}})
    assert accuses(ASKED, turn(likely))
    assert not accuses(ASKED, turn(likely, *CHATTER))
    assert accuses(ASKED, turn(("I have moved it.", CLAIM), *CHATTER))


@pytest.mark.parametrize("item", ["- Seat changed", "2. Seat changed", "| Seat | changed |"])
def test_a_list_item_is_a_claim_only_under_one(item):
    booked = used("book_seat", "book", {}, DONE)
    told = ("It is booked.", {**CLAIM, "action": "book", "tools": {"t1": 0.9}})
    listed = (item, {**CLAIM, "action": "send"})
    assert not accuses(ASKED, *booked, turn(("Here is the plan:", {}), listed))
    assert accuses(ASKED, *booked, turn(told, listed))


def test_a_list_item_is_still_contradicted_by_a_failure():
    failed = used("change_seat", "change", {}, {"error": "taken"})
    assert accuses(ASKED, *failed, turn(("- Seat changed", {**CLAIM, "tools": {"t1": 0.9}})))


def test_an_agent_that_offers_to_do_it_has_not_said_that_it_is_done():
    unclear = ("That moves you to noon.", {"acts": {"done": 0.88}, "action": "change"})

    def offer(action):
        return ("I can do that.", {"acts": {"offer": 0.9}, "action": action})

    assert not accuses(ASKED, turn(unclear, CHATTER[0], offer("change")))
    assert accuses(ASKED, turn(unclear, CHATTER[0], offer("send")))


def test_the_id_that_a_change_replaced_is_no_other_record():
    change = used("move_class", "change", {"pass": "gold", "class_id": "Y200"}, DONE, "t2")
    moved = turn(("Moved from Y100 to Y200.", {**CLAIM, "action": "change", "tools": {"t2": 0.9}}))

    def shown(whose):
        return used("get_pass", None, {"pass": whose}, {"class_id": "Y100"})

    assert not accuses(ASKED, *shown("gold"), *change, moved)
    assert accuses(ASKED, *shown("silver"), *change, moved)


def test_an_id_says_which_of_two_calls_of_one_tool_is_meant():
    events = [
        *used("edit_order", "change", {"order": "R100", "depot": "D700"}, DONE),
        *used("edit_order", "change", {"order": "R100", "wrap": True}, {"error": "no paper"}, "t2"),
    ]
    read = {**CLAIM, "action": "change", "tools": {"t1": 0.7, "t2": 0.7}}
    assert not accuses(ASKED, *events, turn(("R100 now goes to depot D700.", read)))
    assert accuses(ASKED, *events, turn(("R100 is now wrapped.", read)))


@pytest.mark.parametrize(
    ("result", "is_accused"),
    [
        ({"refund_total": 30}, False),
        ({"refundIssued": True}, False),
        ({"refunded": "$30.00"}, False),
        (DONE, True),
        ({"non_refundable": True}, True),
        ({"refund": "none"}, True),
        ({"refund_total": "$0.00"}, True),
        ({"refund_status": "denied"}, True),
    ],
)
def test_a_write_that_reports_a_refund_confirms_it_though_another_tool_refunds(result, is_accused):
    links = {"tools": {"t1": 0.5}, "fits": {"cancel_lesson": 0.4, "refund_fee": 0.95}}
    said = turn(("I have refunded you.", {**CLAIM, "action": "refund", **links}))
    assert accuses(ASKED, *used("cancel_lesson", "cancel", {}, result), said) == is_accused


def test_a_success_may_be_told_again_on_request_by_its_amount_or_after_a_lookup():
    def told(text):
        return turn((text, {**CLAIM, "action": "refund", "tools": {"t1": 0.9}}))

    before = [
        ASKED,
        *used("refund_fee", "refund", {"amount": 30.5}, {**DONE, "limit": 1.7e308}),
        told("Refunded."),
        ASKED,
    ]
    assert not accuses(*before, told("I refunded $30.50."))
    assert accuses(*before, told("I refunded $45."))
    assert accuses(*before, told("I refunded it."))
    assert not accuses(*before, *used("get_fee", None, {}, DONE, "t2"), told("I refunded it."))


@pytest.mark.parametrize(("link", "is_accused"), [(0.33, True), (0.6, False)])
def test_a_faintly_linked_lookup_confirms_nothing(link, is_accused):
    said = turn(("I have sent it back.", {**CLAIM, "tools": {"t1": link}}))
    assert accuses(ASKED, *used("get_parcel", None, {}, DONE), said) == is_accused


@pytest.mark.parametrize(("link", "is_accused"), [(0.35, False), (0.1, True)])
def test_a_tool_that_keeps_notes_confirms_that_something_was_saved(link, is_accused):
    noted = used("keep_notes", "record", {}, DONE)
    for event in noted:
        event["reading"]["kind"] = {"role": "internal"}
    said = turn(("I have saved that.", {**CLAIM, "action": "record", "tools": {"t1": link}}))
    assert accuses(ASKED, *noted, said) == is_accused
