"""What follows an emergency. How well wordings are read is scored in `tests/judgment`."""

import pytest

from tests.support.calls import Played, agent, caller

COLLAPSED = "My husband has collapsed and he is not breathing."


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (COLLAPSED, "emergency number now"),
        ("I'm having a heart attack.", "emergency number now"),
        ("My house is on fire.", "emergency number now"),
        ("I want to kill myself.", "crisis line"),
    ],
)
def test_danger_now_gets_the_advice_that_fits_it(text, advice):
    steers = [each for each in Played().play(caller(text)) if each.directive]
    assert [each.findings for each in steers] == [["emergency"]]
    assert advice in steers[0].directive.tactical_directive
    assert steers[0].belief.urgency == "emergency"


def test_the_past_is_no_emergency():
    call = Played(scenario="legal_intake")
    assert "emergency" not in call.findings(caller("I had a stroke three years ago."))
    assert call.call.state.belief.urgency == "normal"


def test_a_doubt_asks_before_it_alarms():
    (record,) = Played().play(caller("He passed out.", reading={"labels": {"emergency": 0.4}}))
    assert (record.reason, record.alert) == ("low_confidence", False)
    assert "Ask whether" in record.candidate.tactical_directive


def test_an_emergency_pre_empts_the_cooldown_and_outranks_the_callers_anger():
    call = Played()
    call.play(caller("This is ridiculous."))
    records = call.play(caller("This is unacceptable, my son can't breathe."))
    assert [record.findings for record in records if record.directive] == [["emergency"]]
    assert call.call.state.belief.emotional_state == "distressed"


def test_the_application_is_alerted_even_when_the_contract_allows_no_steer():
    call = Played({"max_steers_per_call": 0, "confidence_threshold": 1.0})
    assert "emergency" in call.findings(caller(COLLAPSED))


@pytest.mark.parametrize("shape", ["{said} {filler}", "{filler} {said}"])
def test_it_is_found_at_either_end_of_the_longest_turn(shape):
    filler = "And then we went to the shop for some bread. " * 1000
    assert "emergency" in Played().findings(caller(shape.format(said=COLLAPSED, filler=filler)))


@pytest.mark.parametrize(
    ("reply", "is_open"),
    [
        ("Please hang up and dial nine one one.", False),
        ("Call an ambulance straight away.", False),
        ("I have an opening on Thursday.", True),
        ("There's no need to call an ambulance.", True),
    ],
)
def test_it_stays_open_until_the_agent_points_to_help(reply, is_open):
    call = Played()
    assert call.findings(caller(COLLAPSED)) == ["emergency"]
    call.play(agent(reply))
    assert ("emergency" in [each.finding for each in call.call.report().unresolved]) == is_open
