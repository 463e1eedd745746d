import pytest

from supafone_sidecar.core.reflex import Finding, Rank, Reflex
from supafone_sidecar.core.render import render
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


def test_general_advice_is_given_once():
    played = Played({"cooldown_seconds": 0})
    assert reasons(played, model_says(), model_says()) == [None, "duplicate"]
    assert reasons(played, agent("What time suits you?"), model_says()) == ["duplicate"]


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


RANKS = {"tone": Rank.TONE, "truth": Rank.TRUTH, "emergency": Rank.SAFETY, "opt_out": Rank.TRUTH}


class Named(Reflex):
    """Raises the findings that a stage is named after."""

    name, cues = "named", frozenset({"stage"})

    def notice(self, event, call):
        for name in event.stage.split():
            rank, rules = RANKS.get(name, Rank.FLOW), (f"Rule on {name}.",)
            yield Finding(name, 0.9, rank, f"Act on {name}.", "", rules, holds=name == "opt_out")


def found(names, **fields):
    return {"type": "stage", "stage": names, **fields}


def whisper(text):
    return {"type": "whisper", "text": text}


def steers(records):
    return [render(record.directive) for record in records if record.directive]


@pytest.mark.parametrize("before", ["tone", "truth"])
@pytest.mark.parametrize("name", ["human_requested", "opt_out", "emergency"])
def test_what_is_owed_to_the_caller_waits_for_no_cooldown_or_budget(before, name):
    played = Played({"max_steers_per_call": 1}, reflexes=[Named])
    assert reasons(played, found(before), found(name), found("truth")) == [None, None, "budget"]


def test_a_whisper_and_an_emergency_that_only_a_model_saw_pass_the_budget():
    played, emergency = Played({"max_steers_per_call": 0}), {"findings": ["emergency"]}
    assert reasons(played, whisper("Offer Wednesday."), model_says() | emergency) == [None, None]
    more = model_says(tactical_directive="More.") | emergency | {"trigger": "e2"}
    assert reasons(played, more) == ["cooldown"]


def test_essential_findings_of_one_turn_share_a_steer_and_an_opt_out_still_holds():
    played = Played(reflexes=[Named])
    (steer,) = steers(played.play(found("human_requested truth opt_out emergency")))
    assert all(f"Act on {name}." in steer for name in ("emergency", "opt_out", "human_requested"))
    (later,) = steers(played.play(agent("Hello."), found("tone", ts=100)))
    assert "Rule on opt_out." in later


def test_advice_on_tone_is_given_once_and_a_fresh_fault_is_marked_as_a_repeat():
    def told(name):
        turns = [(found(name, ts=20 * n), agent("Hello.")) for n in range(12)]
        return steers(Played(reflexes=[Named]).play(*(event for it in turns for event in it)))

    assert len(told("tone")) == 1
    faults = told("truth")
    assert len(set(faults)) == 12
    assert "Again: Act on" in faults[1] and "Again (3 times now): Act on" in faults[2]


def test_a_long_whisper_is_refused_with_the_limit():
    (record,) = Played().play(whisper("Offer a refund. " * 15 + "Only if they ask."))
    assert (record.reason, record.directive) == ("too_long", None)
    assert "limit is 240" in record.detail


@pytest.mark.parametrize(
    ("status", "reason"), [("failed", None), ("expired", None), ("sent", "duplicate")]
)
def test_a_whisper_that_was_not_delivered_can_be_sent_again(status, reason):
    played = Played()
    (first,) = played.play(whisper("Offer Wednesday."))
    played.play({"type": "delivery", "record_id": first.id, "status": status})
    assert reasons(played, whisper("Offer Wednesday.")) == [reason]
