import pytest

from tests.reflexes.callers.test_requests import forms
from tests.support.calls import Played, agent, caller, tool_call, tool_result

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


@pytest.fixture(scope="module")
def borderline():
    """Words that leave a doubt. Chosen afresh, so that new weights do not break these tests."""
    mild = ["It does not work.", "It failed again.", "I can't believe it.", "That is a problem."]
    mild += ["Nothing happens.", "It keeps asking me.", "I tried that.", "It's the same."]
    mild += ["It is broken again.", "That is not good.", "Why is it like this?", "Same thing."]
    mild += ["It keeps failing.", "I did that.", "That is a shame.", "It is still there."]
    return next(caller(text) for text in mild if 0.3 <= confidence(caller(text)) < 0.5)


@pytest.mark.parametrize(
    ("text", "mood"),
    [
        ("It still does not work.", "frustrated"),
        ("I already tried that.", "frustrated"),
        ("I've been waiting for three weeks.", "frustrated"),
        ("You people are useless.", "angry"),
        ("I am really worried about this.", "worried"),
        ("Todavía no funciona.", "frustrated"),
    ],
)
def test_upset_is_heard_and_enters_the_belief(text, mood):
    for form in forms(text):
        (record,) = upset(Played().play(caller(form)))
        assert record.outcome == "accepted" and record.directive.empathy_directive
        assert record.belief.emotional_state == mood


@pytest.mark.parametrize(
    "text",
    [
        "I'm not angry, I only want to know.",
        "Is the room still available?",
        "I already have an account.",
        "I need to reset my password.",
        "No, that will be all.",
        "It was so frustrating before but it works now.",
        "Stop de wekker voor morgen",
        "A cleaning is still ninety, isn't it?",
        "The brochure said twenty a week. Is that what I pay?",
        "Please add the free month that I was promised.",
    ],
)
def test_a_calm_caller_is_left_alone(text):
    assert "caller_upset" not in Played().findings(caller(text))


def test_a_failed_tool_adds_to_the_words_and_is_cited(borderline):
    failure = [tool_call("get_order"), tool_result("get_order", {"error": "timeout"})]
    record = upset(Played().play(*failure, borderline))[-1]
    assert record.candidate.confidence > confidence(borderline)
    assert "e2" in record.evidence


def test_a_raised_voice_tips_a_doubt_whether_measured_before_or_after_the_words(borderline):
    before = confidence(RAISED_VOICE, borderline)
    assert before >= 0.5
    assert confidence(borderline, RAISED_VOICE) == before


def test_a_raised_voice_alone_or_long_ago_is_nothing(borderline):
    assert confidence(RAISED_VOICE, caller("Yes please, a table for two.")) == 0
    assert confidence(RAISED_VOICE, {**borderline, "ts": 60}) == confidence(borderline)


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
    call.play(caller("This is ridiculous."), agent("I'm sorry about that."))
    (second,) = upset(call.play(caller("It still doesn't work.", ts=30)))
    assert "without another apology" in second.directive.empathy_directive
    call.play(caller("Okay."), caller("Great, thank you."), caller("Perfect."))
    assert call.call.state.belief.emotional_state == "neutral"


@pytest.mark.parametrize(
    ("reply", "effect"),
    [("I'm sorry, let me look.", "followed"), ("What is your postcode?", "ignored")],
)
def test_the_agents_next_turn_is_judged(reply, effect):
    call = Played()
    (record,) = upset(call.play(caller("This is ridiculous.")))
    call.play({"type": "delivery", "record_id": record.id, "status": "sent"}, agent(reply))
    assert record.effect == effect
