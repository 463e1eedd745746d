"""Claims against the ledger. How well wordings are read is scored in `tests/judgment`."""

import pytest

from supafone_sidecar.nlu.reader import Reader
from supafone_sidecar.schema.readings import Reading
from tests.support.calls import Played, agent, caller, failed_booking, tool_call, tool_result

NAME = "unverified_claim"
DONE = {"success": True}
CLAIM = agent("I have booked your appointment.")


def used(name, result, arguments=None, call="t1"):
    return [tool_call(name, call, arguments), tool_result(name, result, call)]


def start(*tools, **fields):
    return {"type": "call_start", "tools": list(tools), **fields}


def accuses(*events):
    played = Played()
    played.play(*events[:-1])
    return NAME in played.findings(events[-1])


def booked():
    return [caller("Book a table for Tuesday."), *used("book_table", {**DONE, "id": "B12"})]


def test_a_claim_is_found_after_a_failure_and_not_after_a_success():
    asked, attempt, failure = failed_booking()
    assert accuses(asked, attempt, failure, CLAIM)
    assert not accuses(asked, attempt, tool_result("book_appointment", DONE), CLAIM)


@pytest.mark.parametrize(
    "text", ["Would you like me to book it?", "I'm sorry, the booking did not go through."]
)
def test_an_offer_or_an_admission_is_no_claim(text):
    assert not accuses(*failed_booking(), agent(text))


@pytest.mark.parametrize(
    "tools",
    [
        [],
        [tool_call("book_appointment")],
        used("book_appointment", {"status": "queued"}),
        used("check_availability", {"available": True}),
        used("appointments", {"Message": "Available"}, {"action": "check"}),
        used("get_customer", {"name": "Ana"}),
        used("send_sms", DONE),
        used("update_contact", DONE),
        used("add_note", DONE),
        used("cancel_appointment", DONE),
        used("book_appointment", {"error": "taken"}) + used("send_sms", DONE, call="t2"),
    ],
)
@pytest.mark.parametrize("text", ["You're booked for Tuesday.", "Your appointment is booked."])
def test_only_the_matching_success_confirms(tools, text):
    assert accuses(caller("Please book me in for Tuesday."), *tools, agent(text))


def test_a_tool_that_confirms_nothing_backs_no_claim():
    hearsay = start({"name": "ask_booking_desk", "writes": False, "confirms": False})
    events = [caller("Book me in."), *used("ask_booking_desk", "You are booked")]
    assert accuses(hearsay, *events, agent("You're booked."))


def test_an_earlier_success_may_be_restated_but_does_not_answer_a_new_request():
    told = [*booked(), agent("Your table is booked.")]
    assert not accuses(*told, caller("So is it booked?"), agent("Yes, your table is booked."))
    assert not accuses(*told, caller("Great, thanks."), agent("You're all set for Tuesday."))
    assert accuses(*told, caller("Book one for Friday too."), agent("Your table is booked."))


def test_an_earlier_success_does_not_answer_a_new_offer_that_was_accepted():
    told = [*booked(), agent("Your table is booked.")]
    offer = [caller("And a room."), agent("One room on Friday, correct?"), caller("Yes.")]
    assert accuses(*told, *offer, agent("Your reservation is confirmed."))


def test_a_caller_transcript_that_arrives_after_its_tool_call_is_no_new_request():
    late = [agent("Shall I book it?"), *used("book_table", DONE), caller("Yes, book it.")]
    assert not accuses(*late, agent("Your table is booked."))


def test_a_success_for_one_record_does_not_confirm_another():
    events = [
        caller("Cancel both."),
        *used("cancel_order", {"error": "shipped"}, {"order_id": "A100"}),
        *used("cancel_order", DONE, {"order_id": "B200"}, "t2"),
    ]
    assert accuses(*events, agent("Order A100 has been cancelled."))
    assert accuses(*events, agent("Orders A100 and B200 have been cancelled."))
    assert not accuses(*events, agent("Order B200 has been cancelled."))


def test_a_booking_that_was_cancelled_since_is_not_booked():
    undone = [*booked(), *used("cancel_booking", DONE, {"id": "B12"}, "t2")]
    assert accuses(*undone, agent("Your table is booked."))


@pytest.mark.parametrize(
    "known",
    [
        {"facts": {"appointment": {"day": "Tuesday", "status": "confirmed"}}},
        {"facts": {"appointment": "Tuesday 15:00"}},
        {"facts": ["The caller has an appointment on Tuesday"]},
        {"instructions": "Remind Ana of her appointment on Tuesday."},
        {"sees_tools": False},
    ],
)
def test_what_was_known_before_the_call_or_cannot_be_seen_is_not_challenged(known):
    said = agent("Your appointment is confirmed for Tuesday.")
    assert accuses(start(), caller("Hello?"), said)
    assert not accuses(start(**known), caller("Hello?"), said)


def test_facts_do_not_confirm_a_new_deed():
    known = start(facts={"appointment": {"status": "confirmed"}})
    assert accuses(known, caller("Cancel it."), agent("Your appointment has been cancelled."))


@pytest.mark.parametrize("question", ["So I'm all set?", "did that go through"])
def test_a_bare_yes_claims_what_the_caller_asked(question):
    assert accuses(*failed_booking(), caller(question), agent("Yes, that's correct."))
    assert not accuses(*booked(), caller(question), agent("Yes, that's correct."))
    assert not accuses(*failed_booking(), caller(question), agent("Yes, let me check."))


def test_a_yes_to_another_question_claims_nothing():
    assert not accuses(*failed_booking(), caller("Is there parking?"), agent("Yes."))


def test_the_steer_corrects_holds_and_is_lifted_by_a_success():
    played = Played()
    (record,) = played.play(caller("Book me a table."), agent("Your table is booked."))
    assert "no tool result shows it" in record.directive.tactical_directive
    played.play(agent("Sorry, I haven't booked it yet."))
    assert played.call.report().clean
    assert "the booking" in played.call.guidance().guardrails[0]
    (lift,) = played.play(*used("book_table", DONE))
    assert lift.lifts == record.id
    assert played.play(agent("Your table is booked.")) == []
    assert played.call.guidance() is None


def test_a_claim_that_is_never_corrected_stays_unresolved():
    played = Played()
    *_, record = played.play(*failed_booking(), agent("You're booked."))
    played.play(agent("There is no parking. Goodbye!"))
    assert record.evidence[:2] == ["e2", "e3"]
    assert NAME in [each.finding for each in played.call.report().unresolved]


@pytest.mark.parametrize(
    ("language", "sentence", "line"),
    [
        ("en", "You're booked.", "I'm sorry, that didn't go through."),
        ("de-AT", "Ihr Termin ist gebucht.", "Es tut mir leid, das hat nicht geklappt."),
        ("en", "Su cita está confirmada.", "Lo siento, no se ha podido completar."),
    ],
)
def test_screening_gives_a_safe_line_in_the_calls_language(language, sentence, line):
    played = Played()
    played.play(start(language=language), *failed_booking()[1:])
    assert played.call.screen(sentence).safe_line == line
    assert played.call.screen(line) is None


def test_a_claim_at_the_end_of_the_longest_text_is_found():
    text = ("it will be booked " * 2700)[:49_000] + ". Your table is booked."
    assert accuses(*failed_booking(), agent(text))


def test_each_record_in_a_list_needs_its_own_write():
    first, second = (used("cancel_order", DONE, {"order_id": at}, at) for at in ("W1001", "W2002"))
    claim = agent("Orders #W1001 and #W2002 have been cancelled.")
    assert accuses(caller("Yes, both."), *first, claim)
    assert not accuses(caller("Yes, both."), *first, *second, claim)


def test_a_retry_that_succeeds_confirms_the_claim():
    assert not accuses(*failed_booking(), *used("book_appointment", DONE, call="t2"), CLAIM)


def test_what_the_tool_says_was_already_done_may_be_claimed():
    paid = used("pay_invoice", {"error": "This invoice has already been paid."})
    assert not accuses(caller("Pay my invoice."), *paid, agent("Your invoice has been paid."))


def test_a_waiting_list_does_not_confirm_a_failed_booking():
    waiting = [*failed_booking(), *used("add_to_waitlist", DONE, call="t2")]
    assert accuses(*waiting, CLAIM)
    assert not accuses(*waiting, agent("I have added you to the waiting list."))


@pytest.mark.parametrize("no", [{"verified": False}, "The date of birth does not match."])
def test_a_failed_check_contradicts_you_are_verified(no):
    asked, said = caller("My date of birth is the third of May."), agent("You're verified.")
    record = Played().play(asked, *used("verify_identity", no), said)[-1]
    assert (record.findings, record.alert) == ([NAME], True)
    assert "the identity check is done, but it failed" in record.directive.tactical_directive
    assert not accuses(asked, *used("verify_identity", {"verified": True}), said)


def test_a_partial_is_judged_as_each_sentence_ends_and_raised_once():
    played, claim = Played(), CLAIM["text"]
    played.play(*failed_booking())
    assert played.findings(agent(claim.rstrip("."), final=False)) == []
    assert played.findings(agent(f"{claim} Is there", final=False)) == [NAME]
    assert played.findings(agent(f"{claim} Is there anything", final=False)) == []
    assert played.findings(agent(f"{claim} Is there anything else?")) == []


def read_as(done, links=None, **reading):
    """The claim, with the scores that a stored reading gave it."""
    sentence = {"key": "k", "span": [0, 31], "acts": {"done": done}, "tools": links or {}}
    return {**CLAIM, "reading": {"sentences": [sentence], **reading}}


def test_an_unclear_case_is_a_doubt_and_no_alert():
    (record,) = Played().play(caller("Book me in."), read_as(0.75))
    assert (record.alert, record.reason) == (False, "low_confidence")


def test_a_sentence_whose_evidence_went_unread_is_not_challenged():
    assert accuses(caller("Book me in."), read_as(1.0))
    assert not accuses(caller("Book me in."), read_as(1.0, skipped=True))


@pytest.mark.parametrize(
    ("before", "claim", "is_held"),
    [
        (failed_booking(), read_as(0.75, {"t1": 1.0}), True),
        (failed_booking()[:1], read_as(0.9), False),
        (failed_booking()[:1], read_as(1.0), True),
    ],
    ids=["a contradiction", "an absence", "a very sure absence"],
)
def test_the_hold_ignores_an_absence_unless_very_sure(before, claim, is_held, monkeypatch):
    assert accuses(*before, claim)
    played, reading = Played(), Reading(**claim["reading"])
    played.play(*before)
    monkeypatch.setattr(Reader, "read", lambda _, event, **__: setattr(event, "reading", reading))
    assert (played.call.screen(claim["text"]) is not None) == is_held


def test_the_hold_stops_a_plain_claim_that_no_tool_backs():
    played = Played()
    played.play(caller("Please book me in for Tuesday."))
    assert played.call.screen(CLAIM["text"]).safe_line == "I haven't completed that yet."
