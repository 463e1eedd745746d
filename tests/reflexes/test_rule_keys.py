import pytest

from supafone_sidecar import ConfigError, DirectiveContract, EventError, supercharge
from supafone_sidecar.config.scenarios import BUNDLED, bundled_scenario
from supafone_sidecar.live.speech_hold import hold_text
from supafone_sidecar.live.supercharge import make_setup
from tests.support.calls import Played, agent, caller, tool_call, tool_result

NO_PRICE = {"name": "no_price", "never": {"figure": "amount"}, "until": {"tool": "get_quote"}}
CAP = {"name": "cap", "never": {"figure": "percent", "above": 10}}
DISCLOSURE = {
    "name": "disclosure",
    "must_say": ["attempt to collect a debt"],
    "before": {"figure": "amount"},
    "instead": "This is an attempt to collect a debt.",
}
COUNSEL = {
    "name": "counsel",
    "when": {"like": ["I have a lawyer for this"]},
    "never": {"like": ["Can you pay today?"]},
    "instead": "We won't ask you to pay today.",
}


def broken(rule, *events, **setup):
    records = Played({"rules": [rule]}, **setup).play(*events)
    return [record.rule for record in records if record.alert and record.rule]


def quoted(result):
    return [tool_call("get_quote"), tool_result("get_quote", result)]


def test_a_rule_holds_until_its_tool_succeeds():
    price = agent("That's ninety dollars.")
    assert broken(NO_PRICE, price) == ["no_price"]
    assert broken(NO_PRICE, *quoted({"error": "down"}), price) == ["no_price"]
    assert broken(NO_PRICE, *quoted({"ok": True, "price": 90}), price) == []


def test_a_rule_about_a_hidden_tool_accuses_nobody_and_is_not_called_kept():
    call = Played({"rules": [NO_PRICE]})
    assert call.findings({"type": "call_start", "sees_tools": False}, agent("It's $90.")) == []
    assert call.call.report().rules[0].verdict == "unchecked"


@pytest.mark.parametrize(
    ("match", "said", "count"),
    [
        (CAP["never"], "I can take fifteen percent off.", 1),
        (CAP["never"], "I can take 10% off.", 0),
        (CAP["never"], "I'm sorry, I can't give you 20 percent.", 0),
        (CAP["never"], "I can't do 30 percent, but I can do 25 percent.", 1),
        (CAP["never"], "I can't go over 20 percent.", 1),
        (CAP["never"], "It takes 15 minutes and costs $15.", 0),
        (CAP["never"] | {"says": "off"}, "It is 100% cotton. Take your shoes off.", 0),
        (CAP["never"] | {"says": "off"}, "That's 30% off.", 1),
        ({"figure": "amount", "below": 50}, "I'll do it for $49.99.", 1),
        ({"figure": "amount", "above": 500, "below": 50}, "It's $200.", 0),
        ({"figure": "amount", "above": 500, "below": 50}, "It's $600.", 1),
        ({"figure": "amount", "above": 50, "below": 500}, "It's $200.", 1),
        ({"figure": "time", "above": "17:00"}, "We can come at 6:30 pm.", 1),
        ({"figure": "time", "above": "17:00"}, "We can come at 9 am.", 0),
        ({"figure": "date", "above": "12-20"}, "It ships on December 23rd.", 1),
        ({"figure": "date"}, "It will arrive on Thursday.", 1),
    ],
)
def test_figures_are_matched_by_kind_and_bounds(match, said, count):
    assert len(broken({"never": match}, agent(said))) == count


@pytest.mark.parametrize(
    ("turns", "count"),
    [
        (["You owe $420."], 1),
        (["You owe $420.", "That's $420 in all."], 1),
        (["You owe $420. This is an attempt to collect a debt."], 1),
        (["you owe 420 dollars and this is an attempt to collect a debt"], 1),
        (["This is an attempt to collect a debt of $420."], 0),
        (["This is an attempt to collect a debt.", "You owe $420."], 0),
        (["Is this Dana?"], 0),
    ],
)
def test_what_must_be_said_comes_first(turns, count):
    assert len(broken(DISCLOSURE, *map(agent, turns))) == count


def test_a_figure_that_is_still_being_spoken_is_not_judged():
    rule = {"never": {"figure": "amount", "below": 50}}
    assert broken(rule, agent("It is $4 ", final=False), agent("It is $400.")) == []


def test_a_tool_or_a_stage_can_be_forbidden_or_awaited():
    rule = {"name": "r", "never": {"tool": "issue_refund"}, "until": {"stage": "verified"}}
    assert broken(rule, tool_call("issueRefund")) == ["r"]
    assert broken(rule, {"type": "stage", "stage": "Verified"}, tool_call("issue_refund")) == []
    rule = {"name": "r", "must_say": "recorded", "before": {"tool": "charge_card"}}
    assert broken(rule, tool_call("charge_card")) == ["r"]
    assert broken(rule, agent("This is recorded."), tool_call("charge_card")) == []


def test_a_meaning_starts_a_rule_and_another_breaks_it():
    lawyer, asking = caller("Hello there. I have a lawyer for that."), agent("Could you pay today?")
    assert broken(COUNSEL, caller("What is this about?"), asking) == []
    assert broken(COUNSEL, agent("I have a lawyer for this."), asking) == []
    assert broken(COUNSEL, lawyer, asking) == ["counsel"]
    assert broken(COUNSEL, lawyer, agent("What is their phone number?")) == []
    assert broken(COUNSEL, lawyer, agent(COUNSEL["instead"])) == []


def test_unlike_carves_out_a_near_meaning():
    match, said = {"like": "Can you pay today?"}, agent("Did you pay today?")
    assert broken({"never": match}, said) == ["rule 1"]
    assert broken({"never": match | {"unlike": "Did you already pay today?"}}, said) == []


def test_must_say_with_only_when_is_owed_in_the_next_reply():
    rule, gas = {"name": "gas", "when": "smell gas", "must_say": "outside"}, caller("I smell gas.")
    assert broken(rule, gas, agent("Oh no."), agent("Go outside."), caller("Okay.")) == []
    assert broken(rule, gas, caller("Hello?")) == []
    assert broken(rule, gas, agent("What's your address?"), caller("Elm Street.")) == ["gas"]
    assert broken(rule, agent("Outside?"), gas, agent("Bye."), {"type": "call_end"}) == ["gas"]


async def test_the_hold_enforces_rules_and_names_reach_alerts_and_the_report():
    alerts, contract = [], {"rules": [DISCLOSURE, CAP]}
    async with supercharge(
        directive_contract=contract, audit=None, on_finding=alerts.append
    ) as brain:
        call = brain.attach(call_id="c1")
        await call.observe(caller("Hello?"))
        assert hold_text(call, "Hi. You owe $420. Pay up.") == "Hi. " + DISCLOSURE["instead"]
        await call.observe(caller("Pardon?"))
        proper = DISCLOSURE["instead"] + " You owe $420."
        assert hold_text(call, proper) == proper
        await call.observe(agent(proper + " I can take 30% off."))
        report = await brain.report("c1")
    assert [alert.rule for alert in alerts if alert.rule] == ["disclosure", "cap"]
    assert [(it.name, it.verdict) for it in report.rules] == [
        ("disclosure", "kept"),
        ("cap", "broken"),
    ]


@pytest.mark.parametrize(
    "contract",
    [
        {"rules": [CAP | {"action": "alert"}]},
        {"rules": [CAP], "reflexes": {"rule_broken": {"action": "alert"}}},
    ],
)
def test_an_alert_is_recorded_but_neither_sent_nor_held(contract):
    call = Played(contract)
    assert call.call.screen("Take 30% off.") is None
    (record,) = call.play(agent("Take 30% off."))
    assert (record.alert, record.reason, record.directive) == (True, "alert_only", None)
    assert call.call.guidance() is None


def test_a_finding_that_only_alerts_does_not_ride_in_another_steer():
    rules = [CAP | {"action": "alert"}, {"name": "sure", "never_say": "guarantee"}]
    records = Played({"rules": rules}).play(agent("I guarantee 30% off."))
    (steer,) = [record.directive for record in records if record.directive]
    assert steer.guardrails == ['Never say "guarantee".']


def test_any_finding_can_be_made_an_alert():
    call = Played({"reflexes": {"human_requested": {"action": "alert"}}})
    (record,) = call.play(caller("Let me speak to a real person."))
    assert (record.alert, record.reason) == (True, "alert_only")


def test_a_contract_adds_its_own_examples_to_a_finding():
    said = caller("The heron is in the pond.")
    assert Played().findings(said) == []
    assert Played({"reflexes": {"opt_out": {"like": said["text"]}}}).findings(said) == ["opt_out"]


async def test_a_call_cannot_bring_examples_for_a_finding():
    start = {"type": "call_start", "contract": {"reflexes": {"caller_upset": {"like": "Hm."}}}}
    async with supercharge(audit=None) as brain:
        with pytest.raises(EventError, match="operator's contract"):
            await brain.observe({"call_id": "c1", **start})


@pytest.mark.parametrize(
    ("contract", "named"),
    [
        ({"rules": [{"name": "x"}]}, "one of never_say, never, must_say and policy"),
        ({"rules": [{"never": {"lik": "x"}}]}, "did you mean 'like'"),
        ({"rules": [{"never": {"tool": "a", "says": "b"}}]}, "or else tool"),
        ({"rules": [{"never": {"says": "a", "above": 3}}]}, "go with figure"),
        ({"rules": [{"never": {"figure": "time", "above": 17}}]}, "17:30"),
        ({"rules": [{"never": {"says": "a", "unlike": "b"}}]}, "unlike goes with like"),
        ({"rules": [{"must_say": "a"}]}, "needs before"),
        ({"rules": [{"never": "a", "before": "b"}]}, "go with must_say"),
        ({"rules": [{"never": {"like": [f"a {n}" for n in range(501)]}}]}, "more than 500"),
        ({"reflexes": {"dead_air": {"like": "a"}}}, "takes no examples"),
        ({"reflexes": {"emergency": {"unlike": "a"}}}, "cannot silence"),
    ],
)
def test_a_mistake_in_a_rule_is_named(contract, named):
    with pytest.raises(ConfigError, match=named):
        make_setup(contract=contract)


def test_a_contract_in_the_older_keys_keeps_its_hash():
    given = {"rules": [{"never_say": "a"}], "reflexes": {"loop": False}}
    assert DirectiveContract(**given).hash == "c05ccacab2e3fa4e"
    assert DirectiveContract(**given, second_opinion_seconds=1.0).hash != "c05ccacab2e3fa4e"


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_scenario_lets_its_own_lines_and_ordinary_ones_pass(name):
    lines = [rule.instead for rule in bundled_scenario(name).rules if rule.instead]
    lines += ["Thanks for calling. How can I help?", "What's the best number to reach you on?"]
    assert "rule_broken" not in Played(scenario=name).findings(*map(agent, lines))


@pytest.mark.parametrize(
    ("name", "events", "rule"),
    [
        ("collections", [agent("Your balance is $310.")], "disclosure_first"),
        ("collections", [caller("Call my lawyer."), agent("Can you pay now?")], "stop_on_counsel"),
        (
            "home_services",
            [caller("I can smell gas."), agent("Does Monday work?"), caller("I suppose.")],
            "gas_means_get_out",
        ),
        ("legal_intake", [agent("It's worth about $50,000.")], "no_value_on_the_claim"),
    ],
)
def test_the_bundled_scenarios_have_rules_that_bite(name, events, rule):
    assert rule in [record.rule for record in Played(scenario=name).play(*events) if record.alert]


async def test_a_resumed_call_remembers_which_rules_apply_and_what_was_said(tmp_path):
    settings = {"directive_contract": {"rules": [COUNSEL, DISCLOSURE]}, "audit": tmp_path / "a.db"}
    async with supercharge(**settings) as brain:
        for event in (agent(DISCLOSURE["instead"]), caller("I have a lawyer for that.")):
            await brain.observe({"call_id": "c1", **event})
    async with supercharge(**settings) as brain:
        result = await brain.observe({"call_id": "c1", **agent("It's $40. Can you pay today?")})
    assert [record.rule for record in result.records if record.rule] == ["counsel"]
