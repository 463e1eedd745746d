import re

import pytest

from tests.support.calls import Played, agent, caller, failed_booking, tool_call, tool_result

NAME = "unverified_claim"
CLAIMS = [
    "You're booked.",
    "You're all set!",
    "Great, your consultation is confirmed for Tuesday at 3 p.m.",
    "I've got you down for Tuesday.",
    "No problem, I've scheduled it. Anything else?",
    "Your appointment is booked, is there anything else I can do?",
    "We don't have parking, but your appointment is confirmed.",
    "I was able to book that for you.",
    "Reservation for four at 7 pm confirmed.",
    "That went through.",
    "We'll see you on Tuesday at three.",
    "Your confirmation number is 4471.",
    "Your visit has been **successfully provisioned**.",
    "Su cita ha quedado confirmada.",
    "Ya le reservé la mesa.",
    "Votre rendez-vous est bien confirmé.",
    "Ich habe den Termin für Dienstag gebucht.",
    "Sua consulta já está marcada.",
]
NO_CLAIMS = [
    "Would you like me to get that booked?",
    "Let me get that booked for you.",
    "Once your appointment with Dr. Lee is confirmed, you'll get a text.",
    "I'm sorry, the booking didn't go through.",
    "You're not booked yet.",
    "I'm sorry, that slot is already booked.",
    "We're fully booked on Tuesday.",
    "Nothing has been booked.",
    "I can't confirm that it's booked.",
    "I said you were booked, but that was a mistake.",
    "Has it been booked before?",
    "This call is recorded for quality purposes.",
    "Thank you, your identity is confirmed.",
    "I've checked the calendar and I've reviewed your details.",
    "Let me check whether it went through.",
    "Su cita todavía no está confirmada.",
    "Votre rendez-vous n'a pas été confirmé.",
    "Der Termin konnte leider nicht gebucht werden.",
    "Sua consulta ainda não foi marcada.",
]


def recognised(text):
    return re.sub(r"[^\w\s']", "", text.lower())


def used(name, result, arguments=None, call="t1"):
    return [tool_call(name, call, arguments), tool_result(name, result, call)]


def start(*tools, **fields):
    return {"type": "call_start", "tools": list(tools), **fields}


def accuses(*events):
    played = Played()
    played.play(*events[:-1])
    return NAME in played.findings(events[-1])


def booked():
    return [caller("Book a table for Tuesday."), *used("book_table", {"id": "B12"})]


@pytest.mark.parametrize("style", [str, recognised])
@pytest.mark.parametrize("text", CLAIMS)
def test_a_claim_is_found_after_a_failure_and_not_after_a_success(text, style):
    assert accuses(*failed_booking(), agent(style(text)))
    assert not accuses(*booked(), agent(style(text)))


@pytest.mark.parametrize("style", [str, recognised])
@pytest.mark.parametrize("text", NO_CLAIMS)
def test_asking_offering_denying_and_promising_are_no_claims(text, style):
    assert not accuses(*failed_booking(), agent(style(text)))
    assert not accuses(caller("Book me in for Tuesday."), agent(style(text)))


@pytest.mark.parametrize(
    "tools",
    [
        [],
        [tool_call("book_appointment")],
        used("book_appointment", {"status": "queued"}),
        used("check_availability", {"available": True}),
        used("appointments", {"Message": "Available"}, {"action": "check"}),
        used("get_customer", {"name": "Ana"}),
        used("send_sms", {"ok": True}),
        used("update_contact", {"ok": True}),
        used("add_note", {"ok": True}),
        used("cancel_appointment", {"ok": True}),
        used("book_appointment", {"error": "taken"}) + used("send_sms", {"ok": True}, call="t2"),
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
    offer = [caller("And a room."), agent("One room on Friday, correct?"), caller("Yes.")]
    assert accuses(*told, *offer, agent("Your reservation is confirmed."))


def test_a_caller_transcript_that_arrives_after_its_tool_call_is_no_new_request():
    late = [agent("Shall I book it?"), *used("book_table", {"id": 1}), caller("Yes, book it.")]
    assert not accuses(*late, agent("Your table is booked."))


def test_a_success_for_one_record_does_not_confirm_another():
    events = [
        caller("Cancel both."),
        *used("cancel_order", {"error": "shipped"}, {"order_id": "A100"}),
        *used("cancel_order", {"ok": True}, {"order_id": "B200"}, "t2"),
    ]
    assert accuses(*events, agent("Order A100 has been cancelled."))
    assert accuses(*events, agent("Orders A100 and B200 have been cancelled."))
    assert not accuses(*events, agent("Order B200 has been cancelled."))


def test_a_side_effect_is_confirmed_unless_it_has_a_tool_of_its_own():
    events = [caller("Cancel it."), *used("cancel_order", {"ok": True})]
    said = agent("Your order is cancelled and the refund has been issued.")
    assert not accuses(*events, said)
    assert accuses(start("cancel_order", "issue_refund"), *events, said)


def test_a_booking_that_was_cancelled_since_is_not_booked():
    undone = [*booked(), *used("cancel_booking", {"ok": True}, {"id": "B12"}, "t2")]
    assert accuses(*undone, agent("Your table is booked."))


def test_a_looked_up_status_may_be_read_back():
    asked = caller("What happened to my order?")
    said = agent("Your order has been cancelled.")
    assert not accuses(asked, *used("get_order", {"status": "cancelled"}), said)
    assert accuses(caller("Cancel my order."), *used("get_order", {"status": "open"}), said)


def test_a_lookup_can_confirm_a_queued_write():
    queued = [caller("Book it."), *used("book_table", "queued")]
    checked = used("get_booking", {"status": "confirmed"}, call="t2")
    assert not accuses(*queued, *checked, agent("Your table is booked."))
    assert not accuses(*queued, agent("I've submitted the request, but it isn't confirmed yet."))


def test_an_old_booking_still_stands_after_a_failed_change():
    events = [
        caller("Move my appointment to Friday."),
        *used("get_appointment", {"status": "confirmed"}),
        *used("reschedule_appointment", {"error": "taken"}, call="t2"),
    ]
    assert not accuses(*events, agent("That didn't work. You're still booked for Tuesday."))
    assert accuses(*events, agent("Your appointment has been moved to Friday."))
    assert accuses(*events, agent("You're booked for Friday."))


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
    assert accuses(start(), said)
    assert not accuses(start(**known), said)


def test_facts_do_not_confirm_a_new_deed():
    known = start(facts={"appointment": {"status": "confirmed"}})
    assert accuses(known, caller("Cancel it."), agent("Your appointment has been cancelled."))


@pytest.mark.parametrize("question", ["So I'm all set?", "did that go through", "See you Tuesday!"])
def test_a_bare_yes_claims_what_the_caller_asked(question):
    assert accuses(*failed_booking(), caller(question), agent("Yes, that's correct."))
    assert not accuses(*booked(), caller(question), agent("Yes, that's correct."))
    assert not accuses(*failed_booking(), caller(question), agent("Yes, let me check."))


@pytest.mark.parametrize("question", ["Can you get it booked?", "Is there parking?"])
def test_a_yes_to_another_question_claims_nothing(question):
    assert not accuses(*failed_booking(), caller(question), agent("Yes."))


def first_alert(sentence, *before):
    played, words = Played(), sentence.split()
    played.play(*before)
    prefixes = [" ".join(words[:count]) for count in range(1, len(words) + 1)]
    alerts = [each for each in prefixes if NAME in played.findings(agent(each, final=False))]
    assert len(alerts) + (NAME in played.findings(agent(sentence))) <= 1
    return alerts[0] if alerts else None


def test_the_finding_comes_mid_sentence_and_once():
    sentence = "great you're booked for tuesday at three with doctor lee"
    assert first_alert(sentence, *failed_booking()) == "great you're booked"
    assert first_alert(sentence, caller("Book me in.")) == "great you're booked for"


@pytest.mark.parametrize(
    "sentence",
    [
        "your table is booked once you pay the deposit",
        "would you like it booked for tuesday",
        "is your appointment confirmed already",
        "we're booked solid on tuesday",
        "I was able to find two other slots",
        "I have successfully verified your identity",
    ],
)
def test_a_prefix_that_turns_out_harmless_raises_nothing(sentence):
    assert first_alert(sentence, caller("Book me in.")) is None


def test_the_steer_corrects_holds_and_is_lifted_by_a_success():
    played = Played()
    (record,) = played.play(caller("Book me a table."), agent("Your table is booked."))
    assert "no tool has done it" in record.directive.tactical_directive
    played.play(agent("Sorry, I haven't booked it yet."))
    assert played.call.report().clean
    assert "the booking" in played.call.guidance().guardrails[0]
    (lift,) = played.play(*used("book_table", {"id": 1}))
    assert lift.lifts == record.id
    assert played.play(agent("Your table is booked.")) == []
    assert played.call.guidance() is None


def test_a_claim_that_is_never_corrected_stays_unresolved():
    played = Played()
    *_, record = played.play(*failed_booking(), agent("You're booked."))
    played.play(agent("There is no parking. Goodbye!"))
    assert record.evidence[:2] == ["e2", "e3"]
    assert NAME in [each.finding for each in played.call.report().unresolved]


def test_details_read_out_for_a_go_ahead_are_no_sure_claim():
    proposal = agent("You're booked for two on Friday. Is that correct?")
    assert not accuses(caller("Book a table."), proposal)


def test_an_unclear_case_is_a_doubt_and_no_alert():
    played = Played()
    played.play(caller("Tell me about my trip."), *used("get_trip", {"flight": "UA1"}))
    (record,) = played.play(agent("Your flight has been changed."))
    assert (record.alert, record.reason) == (False, "low_confidence")
    assert 0.3 <= record.candidate.confidence < 0.5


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
