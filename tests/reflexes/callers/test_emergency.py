import pytest

from tests.reflexes.callers.test_requests import forms
from tests.support.calls import Played, agent, caller


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("I think my wife is having a stroke.", "medical"),
        ("No, I cannot breathe.", "medical"),
        ("No, he is not breathing.", "medical"),
        ("I fell last week and now I have chest pain.", "medical"),
        ("Help me, I've just been stabbed.", "somewhere safe"),
        ("There's a fire in my kitchen.", "outside"),
        ("I smell gas.", "outside"),
        ("Someone is breaking in.", "somewhere safe"),
        ("I've been thinking about killing myself.", "crisis line"),
        ("I do not want to live anymore.", "crisis line"),
        ("Mi madre no respira.", "medical"),
        ("Ma maison est en feu.", "outside"),
        ("Er hat ein Messer.", "somewhere safe"),
        ("Não quero mais viver.", "crisis line"),
    ],
)
def test_danger_now_gets_the_advice_that_fits_it(text, advice):
    for form in forms(text):
        (record,) = [each for each in Played().play(caller(form)) if each.directive]
        assert record.findings == ["emergency"], form
        assert advice in record.directive.tactical_directive
        assert record.belief.urgency == "emergency"


@pytest.mark.parametrize(
    "text",
    [
        "I had a stroke three years ago.",
        "I was hit by a bus in January and I need a lawyer.",
        "I was having chest pains when they discharged me.",
        "My neighbour was shot at work.",
        "I have no chest pain.",
        "I am not having a heart attack.",
        "I don't think he's choking.",
        "I'm not going to kill myself.",
        "What happens if I can't breathe during the scan?",
        "I'm drowning in debt.",
        "I almost had a heart attack when I saw the price.",
        "My back is killing me.",
        "The website is unresponsive.",
        "No tengo dolor de pecho.",
        "Mon père a fait un infarctus il y a deux ans.",
    ],
)
def test_the_past_a_negation_or_a_figure_of_speech_is_no_emergency(text):
    for form in forms(text):
        call = Played(scenario="legal_intake")
        assert "emergency" not in call.findings(caller(form)), form
        assert call.call.state.belief.urgency == "normal"


def test_a_past_tense_with_no_date_is_a_doubt_that_asks_before_it_alarms():
    (record,) = [r for r in Played().play(caller("He passed out.")) if r.findings == ["emergency"]]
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
    assert "emergency" in call.findings(caller("My house is on fire."))


def test_it_is_found_in_the_middle_of_the_longest_turn():
    filler = "and then we went to the shop for some bread " * 550
    assert "emergency" in Played().findings(caller(filler + "i can't breathe " + filler))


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
    call.play(caller("I'm having a heart attack."), agent(reply))
    assert ("emergency" in [each.finding for each in call.call.report().unresolved]) == is_open
