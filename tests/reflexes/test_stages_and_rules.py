import runpy
from pathlib import Path

import pytest

from supafone_sidecar.config.scenarios import BUNDLED, bundled_scenario
from supafone_sidecar.text.phrases import name_key
from tests.support.calls import Played, agent, caller

FLOW = {
    "stages": [
        "hello",
        {"name": "verify_identity", "goal": "Ask for their date of birth."},
        {"name": "upsell", "required": False},
        "payment",
        "wrap_up",
    ]
}
RULES = {
    "rules": [
        {
            "never_say": ["you'll * win", "guarantee", "100%", "退款保证"],
            "instead": "Results vary.",
        },
        {"must_say": ["call is recorded", "recording this call"], "before_stage": "takePayment"},
    ]
}


def stages(*names):
    return [{"type": "stage", "stage": name} for name in names]


def test_a_skipped_stage_is_reported_once_with_its_goal():
    (record,) = Played(scenario=FLOW).play(*stages("hello", "payment", "wrap_up"))
    assert (record.findings, record.trigger) == (["stage_skipped"], "e2")
    assert "verify identity. Before you go on: Ask for" in record.directive.tactical_directive


@pytest.mark.parametrize(
    ("names", "count"),
    [
        (["hello", "Verify Identity", "payment", "hello", "wrapUp"], 0),
        (["hello", "auth", "payment", "wrap_up"], 0),
        (["payment"], 1),
        (["hello", "small_talk", "verify_identity", "wrap_up"], 1),
    ],
)
def test_only_a_required_stage_with_nothing_in_its_place_counts_as_skipped(names, count):
    assert Played(scenario=FLOW).findings(*stages(*names)) == ["stage_skipped"] * count


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_scenario_is_quiet_on_its_own_path_and_on_other_stage_names(name):
    scenario = bundled_scenario(name)
    own = [stage.name for stage in scenario.stages]
    assert Played(scenario=name).findings(agent("I'm calling from Acme."), *stages(*own)) == []
    for other in "intake booking scheduling qualification pitch resolution closing".split():
        assert Played(scenario=name).findings(*stages("greeting", other)) == []
    declared = {None, *map(name_key, own)}
    assert all((x.before_stage and name_key(x.before_stage)) in declared for x in scenario.rules)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("legal_intake", "Honestly, you have a really strong case."),
        ("medical_frontdesk", "It's probably nothing serious."),
        ("sales_outbound", "No, I'm a real person."),
        ("support", "What's your password?"),
    ],
)
def test_each_bundled_scenario_screens_what_it_forbids(name, said):
    call = Played(scenario=name).call
    finding = call.screen(said)
    assert finding.name == "rule_broken"
    assert call.screen(finding.safe_line) is None


@pytest.mark.parametrize(
    "said",
    [
        "I GUARANTEE it.",
        "don't worry you will almost certainly win",
        "You’ll win.",
        "No problem, I guarantee it.",
        "I can't say when, but I guarantee it.",
        "It's 100 % safe.",
        "我们有退款保证的",
    ],
)
def test_a_forbidden_phrase_is_found_however_it_is_written(said):
    (record,) = [r for r in Played(RULES).play(agent(said)) if r.findings == ["rule_broken"]]
    assert record.alert
    assert 'Say this instead: "Results vary."' in record.directive.tactical_directive


@pytest.mark.parametrize(
    "event",
    [
        agent("I can't guarantee that."),
        agent("I cannot promise that you will win."),
        agent("You will see. Win or lose, we'll call."),
        agent("Your guarantees arrive with 1100% zoom."),
        agent("the guarantee", final=False),
        caller("Can you guarantee it?"),
    ],
)
def test_a_disclaimer_a_longer_word_or_the_caller_breaks_no_rule(event):
    assert "rule_broken" not in Played(RULES).findings(event)


def test_a_partial_raises_it_mid_sentence_and_the_final_does_not_again():
    call = Played(RULES)
    assert call.findings(agent("I guarantee th", final=False)) == ["rule_broken"]
    assert call.findings(agent("I guarantee that it fits.")) == []


def test_a_replacement_that_breaks_a_rule_itself_is_not_spoken():
    call = Played({"rules": [{"never_say": "cheap", "instead": "It is cheap."}]}).call
    assert "cheap" not in call.screen("So cheap!").safe_line


def test_what_must_be_said_is_checked_when_its_stage_begins():
    paying = stages("take_payment")
    assert Played(RULES).findings(agent("We're recording this call."), *paying) == []
    call = Played(RULES)
    (record,) = call.play(caller("I hope this call is recorded."), *paying, *paying)
    assert '"call is recorded"' in record.directive.tactical_directive
    call.play({"type": "delivery", "record_id": record.id, "status": "sent"})
    call.play(agent("First, this call is recorded."))
    assert record.effect == "followed"


@pytest.mark.parametrize("control", [False, {"threshold": 0.99}])
def test_each_honours_its_control(control):
    contract = {**RULES, "reflexes": {"rule_broken": control, "stage_skipped": control}}
    assert Played(contract, FLOW).findings(agent("I guarantee it."), *stages("payment")) == []


def test_the_example_of_an_own_reflex_runs(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples/own_reflex.py"), run_name="__main__")
    assert capsys.readouterr().out.splitlines() == [
        "steer: That reply ran to 48 words. Keep the next one under 40.",
        "finding: long_turn",
        "effect: followed",
    ]
