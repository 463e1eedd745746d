"""What tips and follows upset. How well wordings are read is scored in `tests/judgment`."""

import pytest

from tests.support.calls import Played, agent, caller, tool_call, tool_result

ANGRY = caller("This is ridiculous, I am so frustrated with you.")
BORDERLINE = caller("It does not work.", reading={"labels": {"upset": 0.4}})
RAISED_VOICE = {
    "type": "speech",
    "speaker": "caller",
    "speaking": False,
    "loudness_rise_db": 9.0,
    "pitch_rise_semitones": 4.0,
}


def upset(records):
    return [record for record in records if record.findings == ["caller_upset"]]


def confidence(*events):
    """Of the last finding, sure or not."""
    found = upset(Played().play(*events))
    return found[-1].candidate.confidence if found else 0.0


def test_upset_is_heard_and_enters_the_belief():
    (record,) = upset(Played().play(ANGRY))
    assert record.outcome == "accepted" and record.directive.empathy_directive
    assert record.belief.emotional_state == "frustrated"


def test_worry_is_steered_only_when_it_is_very_plain():
    def worried(score):
        return Played().play(caller("I am worried.", reading={"labels": {"worried": score}}))

    assert worried(0.7) == []
    (record,) = worried(0.99)
    assert "worried" in record.directive.empathy_directive
    assert record.belief.emotional_state == "worried"


def test_a_calm_caller_is_left_alone():
    assert Played().play(caller("I need to reset my password.")) == []


def test_a_failed_tool_adds_to_the_words_and_is_cited():
    failure = [tool_call("get_order"), tool_result("get_order", {"error": "timeout"})]
    record = upset(Played().play(*failure, BORDERLINE))[-1]
    assert record.candidate.confidence > confidence(BORDERLINE)
    assert "e2" in record.evidence


def test_a_raised_voice_tips_a_doubt_whether_measured_before_or_after_the_words():
    before = confidence(RAISED_VOICE, BORDERLINE)
    assert before >= 0.5
    assert confidence(BORDERLINE, RAISED_VOICE) == before


def test_a_raised_voice_alone_or_long_ago_is_nothing():
    assert confidence(RAISED_VOICE, caller("Yes please, a table for two.")) == 0
    assert confidence(RAISED_VOICE, {**BORDERLINE, "ts": 60}) == confidence(BORDERLINE)


def test_saying_the_same_thing_a_third_time_is_upset_in_any_words():
    call, wish = Played(), caller("I would like to change my delivery address.")
    assert "caller_upset" not in call.findings(wish, agent("We have new offers."), wish)
    (record,) = upset(call.play(agent("Our shop is open late."), wish))
    assert record.alert and "repeat themselves" in record.candidate.empathy_directive
    assert {"e1", "e3", "e5"} <= set(record.evidence)


@pytest.mark.parametrize(
    ("text", "prompt"),
    [
        ("I would like to change my delivery address.", "Could you say that again?"),
        ("b s 6 1 s h", "And the postcode?"),
        ("Yes that is the one I want.", "The blue one?"),
    ],
)
def test_repeating_details_agreement_or_what_was_asked_for_is_not(text, prompt):
    assert not upset(Played().play(*[agent(prompt), caller(text)] * 4))


def test_the_second_steer_asks_for_a_new_approach_and_calm_turns_clear_the_belief():
    call = Played()
    call.play(ANGRY, agent("I'm sorry about that."))
    (second,) = upset(call.play(caller("This is unacceptable, I am furious.", ts=30)))
    assert "without another apology" in second.directive.empathy_directive
    call.play(caller("Okay."), caller("Great, thank you."), caller("Perfect."))
    assert call.call.state.belief.emotional_state == "neutral"


@pytest.mark.parametrize(
    ("reply", "effect"),
    [
        ("I'm so sorry, I understand how frustrating that is.", "followed"),
        ("What is your postcode?", "ignored"),
    ],
)
def test_the_agents_next_turn_is_judged(reply, effect):
    call = Played()
    (record,) = upset(call.play(ANGRY))
    call.play({"type": "delivery", "record_id": record.id, "status": "sent"}, agent(reply))
    assert record.effect == effect
