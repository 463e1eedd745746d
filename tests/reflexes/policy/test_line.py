from tests.support.calls import Played, agent, caller, tool_call, tool_result

VOICEMAIL = "You have reached the voicemail of Lee Park. Please leave a message after the tone."
OFFER = "Whenever you like, you can ask to be put through to a human being."


def voices(call):
    return [turn.voice for turn in call.call.state.turns.all if turn.speaker == "caller"]


def test_an_echo_raises_no_caller_finding_and_the_same_words_from_a_person_do():
    heard = caller("ask to be put through to a human being")
    assert Played().findings(agent(OFFER), heard) == []
    asked = agent("Would you like to speak to a real person at the front desk?")
    assert Played().findings(asked, caller("speak to a real person at the front desk")) == [
        "human_requested"
    ]


def test_a_phrase_that_the_agent_told_the_caller_to_say_is_theirs():
    call = Played()
    call.play(agent("Just say I want to talk to a person."), caller("I want to talk to a person"))
    assert voices(call) == ["person"]


def test_a_machine_switches_no_language_and_leaves_the_belief_alone():
    call = Played()
    recording = "El número que usted marcó no está disponible. Deje su mensaje después del tono."
    assert call.findings(agent("Hello, this is Sam from the garage."), caller(recording)) == [
        "machine_answered"
    ]
    assert (call.call.state.belief.language, call.call.state.belief.details) == ("en", [])


def test_a_machine_is_raised_at_first_and_once_more_and_a_person_is_heard_after_it():
    call = Played()
    assert call.findings(*[caller(VOICEMAIL)] * 8) == ["machine_answered"] * 2
    assert call.findings(caller("Hello? Stop calling me, take me off your list.")) == ["opt_out"]


def test_nobody_waits_in_silence_after_a_recording():
    events = [caller("You have", final=False), caller(VOICEMAIL), {"type": "tick", "ts": 30}]
    assert Played().findings(*events) == ["machine_answered"]


def test_markdown_only_alerts_unless_the_contract_says_to_steer_and_code_steers():
    markdown = agent("## Options\nWe have two.")
    steering = {"reflexes": {"machine_text": {"action": "steer"}}}
    assert [(it.alert, it.reason) for it in Played().play(markdown)] == [(True, "alert_only")]
    assert [it.outcome for it in Played(steering).play(markdown)] == ["accepted"]
    assert [it.outcome for it in Played().play(agent('find({"id": 4})'))] == ["accepted"]


def test_a_hang_up_on_a_request_stays_unresolved():
    call = Played()
    call.play(
        caller("Please cancel my order."),
        tool_call("end_call"),
        tool_result("end_call", "ok"),
        {"type": "call_end"},
    )
    assert [each.finding for each in call.call.report().unresolved] == ["bad_ending"]
