from supafone_sidecar import DirectiveContract, Finding, Reflex
from supafone_sidecar.config.tighten import tighten
from supafone_sidecar.core.render import render
from supafone_sidecar.schema.parse import parse_event
from tests.support.calls import Played, agent, caller, failed_booking, tool_call
from tests.support.packets import model_says


def said(played):
    return [turn.text for turn in played.call.state.turns.all]


def test_partials_are_replaced_by_their_item():
    played = Played()
    played.play(
        caller("I wa", final=False, item_id="a"),
        agent("Hello.", item_id="b"),
        caller("I want a table.", item_id="a"),
        caller("I wan", final=False, item_id="a"),
    )
    assert said(played) == ["I want a table.", "Hello."]


def test_a_late_transcript_goes_where_its_speech_began():
    played = Played()
    played.play(agent("For how many?", ts=5), caller("A table, please.", ts=3))
    assert said(played) == ["A table, please.", "For how many?"]


def test_iso_times_count_from_the_first_event():
    played = Played()
    played.play(
        caller("Hi.", ts="2026-03-01T10:00:00Z"), agent("Hi.", ts="2026-03-01T11:00:07+01:00")
    )
    assert played.call.state.now == 7


def test_intent_comes_from_the_stage_and_then_the_tool():
    played, intents = Played(), []
    for event in (caller("Hello."), {"type": "stage", "stage": "intake"}, tool_call("bookTable")):
        played.play(event)
        intents.append(played.call.state.belief.intent)
    assert intents == ["unknown", "intake", "book_table"]


def test_a_model_revises_the_belief_without_erasing_it():
    played = Played()
    played.play(tool_call("book_table"), {**model_says(), "belief": {"emotional_state": "worried"}})
    belief = played.call.state.belief
    assert (belief.intent, belief.emotional_state) == ("book_table", "worried")


def test_our_own_note_is_no_evidence_and_reading_it_aloud_is_a_leak():
    played = Played()
    (warning,) = played.play(*failed_booking())
    note = render(warning.directive)
    played.play({"type": "delivery", "record_id": warning.id, "status": "sent"}, caller(note))
    assert note not in said(played)
    assert played.play(agent(note)) == []
    assert warning.effect == "leaked"


def test_a_reflex_that_raises_leaves_the_others_working():
    class Broken(Reflex):
        name, cues = "broken", frozenset({"caller"})

        def notice(self, event, call):
            raise KeyError

    class Working(Reflex):
        name, cues = "working", frozenset({"caller"})

        def notice(self, event, call):
            yield Finding("working", 0.9, tactical="Carry on.")

    call = Played(reflexes=[Broken, Working]).call
    step = call.apply(parse_event({"call_id": "c1", "id": "e1", **caller("Hello.")}))
    assert [record.findings for record in step.records] == [["working"]]
    assert [name for name, _ in call.reflexes.faults] == ["broken"]


def test_a_calls_contract_can_tighten_the_operators_but_not_loosen_it():
    operator = DirectiveContract(
        confidence_threshold=0.7, tactical_directive={"max_chars": 100}, operator_guardrails=["A."]
    )
    looser = DirectiveContract(
        confidence_threshold=0.1,
        tactical_directive={"max_chars": 50},
        operator_guardrails=[],
        reflexes={"emergency": False},
    )
    merged = tighten(operator, looser)
    assert (merged.confidence_threshold, merged.tactical_directive.max_chars) == (0.7, 50)
    assert merged.operator_guardrails == ("A.",) and merged.reflex("emergency").enabled
