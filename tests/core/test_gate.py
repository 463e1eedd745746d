import pytest

from tests.support.calls import Played, agent, caller, failed_booking, tool_call, tool_result
from tests.support.packets import model_says


def reasons(played, *events):
    return [record.reason for record in played.play(*events)]


@pytest.mark.parametrize("confidence", [0.49, "0.9", "high", True, None, -1, 1.01, 90, [0.9]])
def test_only_a_real_probability_at_the_threshold_passes(confidence):
    assert reasons(Played(), model_says(confidence=confidence)) == ["low_confidence"]


@pytest.mark.parametrize("confidence", [0.5, 1])
def test_the_threshold_itself_passes(confidence):
    assert reasons(Played(), model_says(confidence=confidence)) == [None]


def test_kind_is_judged_on_the_content_as_well_as_the_label():
    mislabelled = model_says(empathy_directive="Be warm.", tactical_directive="")
    only_tactical = {"allowed_kinds": ["tactical"]}
    assert reasons(Played(only_tactical), mislabelled) == ["kind_not_allowed"]
    assert reasons(Played(only_tactical), model_says(kind="empathy")) == ["kind_not_allowed"]
    assert reasons(Played(only_tactical), model_says()) == [None]


def test_a_packet_with_nothing_left_is_empty():
    assert reasons(Played({"tactical_directive": False}), model_says()) == ["empty"]


def test_the_cooldown_runs_in_call_time():
    replies = [model_says(ts=ts, tactical_directive=f"Move {ts}.") for ts in (1, 8.9, 9)]
    assert reasons(Played(), *replies) == [None, "cooldown", None]


def test_truth_and_a_person_pre_empt_the_cooldown_and_a_model_never_does():
    played = Played()
    assert reasons(played, model_says(), *failed_booking()) == [None, None]
    assert reasons(played, {"type": "whisper", "text": "Offer Wednesday."}) == [None]
    assert reasons(played, model_says(kind="guardrail", guardrails=["Stop."])) == ["cooldown"]


def test_the_same_text_is_a_duplicate_while_its_steer_is_live():
    played = Played({"cooldown_seconds": 0})
    assert reasons(played, model_says(), model_says()) == [None, "duplicate"]
    assert reasons(played, agent("What time suits you?"), model_says()) == [None]


def test_advice_is_stale_once_the_caller_has_spoken_again():
    events = caller("Hello."), caller("Actually, never mind."), model_says(seen=1)
    assert reasons(Played(), *events) == ["stale"]


def test_the_budget_ends_steers_but_not_alerts():
    (record,) = Played({"max_steers_per_call": 0}).play(*failed_booking())
    assert (record.reason, record.alert) == ("budget", True)


def test_a_strict_threshold_silences_no_emergency():
    played = Played({"confidence_threshold": 1.0, "allowed_kinds": []})
    assert "emergency" in played.findings(caller("My husband collapsed and he is not breathing!"))


def test_pausing_stops_everything_but_a_whisper():
    played = Played()
    assert reasons(played, {"type": "steering", "paused": True}, *failed_booking()) == ["paused"]
    assert reasons(played, {"type": "whisper", "text": "Offer Wednesday."}) == [None]


def test_a_spoken_false_claim_gets_its_own_record_after_the_warning():
    records = Played().play(*failed_booking(), agent("You're booked for Tuesday at three."))
    assert [(r.findings, r.outcome) for r in records] == [
        (["tool_failed"], "accepted"),
        (["unverified_claim"], "accepted"),
    ]


def test_a_prohibition_rides_in_later_steers_until_the_tool_succeeds():
    played = Played({"cooldown_seconds": 0})
    (warning,) = played.play(*failed_booking())
    played.play(agent("I'm sorry, that did not go through. Shall I try four?"))
    (later,) = played.play(model_says())
    assert later.directive.guardrails == warning.directive.guardrails != []
    (lift,) = played.play(
        tool_call("book_appointment", "t2", {"day": "Tuesday", "time": "16:00"}),
        tool_result("book_appointment", {"status": "confirmed"}, "t2"),
    )
    assert (lift.lifts, lift.directive.guardrails) == (warning.id, [])


def test_an_ignored_warning_gets_one_correction_and_then_an_alert():
    played, records = Played(), []
    for events in (
        failed_booking(),
        [agent("You're booked.")],
        [agent("Yes, you are all booked.")],
    ):
        (record,) = played.play(*events)
        played.play({"type": "delivery", "record_id": record.id, "status": "sent"})
        records.append(record)
    assert [(r.outcome, r.effect, r.escalated) for r in records] == [
        ("accepted", "ignored", False),
        ("accepted", "ignored", False),
        ("suppressed", "unknown", True),
    ]
    assert played.call.report().needs_person and not played.call.report().clean
