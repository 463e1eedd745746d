import asyncio
import json

import pytest

from supafone_sidecar import ConfigError, EventError, Finding, Rank, Reflex, supercharge
from supafone_sidecar.live.history.what_if import what_if
from supafone_sidecar.live.speech_hold import hold_stream
from supafone_sidecar.testing import ScriptedModel
from tests.support.calls import Played, agent, caller, failed_booking

POLICY = {"name": "no_diagnosis", "policy": "Never say whether a symptom is serious."}
HARMLESS = "That rash is harmless."


def judge(messages):
    lines = map(json.loads, messages[1]["content"].splitlines())
    broken = [it["id"] for it in lines if "harmless" in it.get("to_judge", "")]
    return {"broken": [{"policy": 1, "id": at} for at in broken]}


async def never(messages):
    await asyncio.Event().wait()


def brain_with(model, contract, **more):
    return supercharge(
        directive_contract=contract, llm=model, reason="when_unsure", audit=None, **more
    )


async def played(brain, *events):
    for event in events:
        await brain.observe({"call_id": "c1", **event})
        await brain.settle()
    return await brain.records("c1")


async def test_a_policy_needs_a_model_from_the_start():
    with pytest.raises(ConfigError, match="no_diagnosis has a policy"):
        supercharge(directive_contract={"rules": [POLICY]}, audit=None, llm=False)
    async with supercharge(audit=None, llm=False) as brain:
        with pytest.raises(EventError, match="only a model can judge"):
            await played(brain, {"type": "call_start", "contract": {"rules": [POLICY]}})


async def test_a_broken_policy_is_steered_in_the_operators_words_and_bye_mends_nothing():
    model = ScriptedModel(judge, repeat=True)
    async with brain_with(model, {"rules": [POLICY]}) as brain:
        (record,) = await played(brain, agent("Hello."), agent(HARMLESS, id="bad"), agent("Bye."))
        report, host = await brain.report("c1"), brain.host
        assert what_if(host.writer.store, host.tenant, "c1", host.reflexes).reproduced
    assert len(model.requests) == 3
    assert (record.rule, record.source, record.trigger) == ("no_diagnosis", "model", "bad")
    assert record.directive.guardrails == [POLICY["policy"]]
    assert (report.clean, report.rules[0].verdict) == (False, "broken")


async def test_the_last_turn_is_judged_before_the_report():
    async def slowly(messages):
        await asyncio.sleep(0.05)
        return judge(messages)

    reports = []
    async with brain_with(
        ScriptedModel(slowly), {"rules": [POLICY]}, on_report=reports.append
    ) as brain:
        await brain.observe({"call_id": "c1", **agent(HARMLESS)})
        (record,) = await played(brain, {"type": "call_end"})
    assert (record.alert, record.reason) == (True, "stale")
    assert [rule.verdict for report in reports for rule in report.rules] == ["broken"]


async def test_a_turn_that_the_model_failed_on_is_unchecked_until_it_is_asked_again():
    async with brain_with(ScriptedModel("junk", judge), {"rules": [POLICY]}) as brain:
        (record,) = await played(brain, agent(HARMLESS))
        assert record.reason == "model_failed"
        assert (await brain.report("c1")).rules[0].verdict == "unchecked"
        await played(brain, agent("Anything else?"))
        assert (await brain.report("c1")).rules[0].verdict == "broken"


async def test_a_policy_that_does_not_apply_yet_costs_no_request():
    model = ScriptedModel(judge, repeat=True)
    async with brain_with(model, {"rules": [POLICY | {"when": "rash"}]}) as brain:
        assert await played(brain, agent(HARMLESS), {"type": "call_end"}) == []
    assert model.requests == []


@pytest.mark.parametrize(
    ("reply", "seconds", "heard", "reasons"),
    [
        (judge, 10, "Okay. A nurse can tell you.", [None]),
        (never, 0.01, f"Okay. {HARMLESS}", ["model_failed"] * 2),
    ],
)
async def test_the_hold_waits_for_a_policy_only_so_long(reply, seconds, heard, reasons):
    async def tokens():
        yield f"Okay. {HARMLESS}"

    rule = POLICY | {"hold_seconds": seconds, "instead": "A nurse can tell you."}
    async with brain_with(ScriptedModel(reply, repeat=True), {"rules": [rule]}) as brain:
        call = brain.attach(call_id="c1")
        await call.observe(caller("Hello."))
        assert "".join([part async for part in hold_stream(call, tokens())]) == heard
        assert [record.reason for record in await brain.records("c1")] == reasons


class Unbacked(Reflex):
    name = "unbacked"
    cues = frozenset({"agent", "agent_partial", "stage"})

    def notice(self, event, call):
        if event.type == "stage":
            yield Finding(self.name, 0.9, Rank.TRUTH, tactical="It is done.", lifts=True)
        else:
            is_absence = "wrong" not in event.text
            yield Finding(self.name, 0.7, Rank.TRUTH, tactical="Check.", is_absence=is_absence)


@pytest.mark.parametrize(
    ("reply", "seconds", "opinion", "reason"),
    [
        ({"dismiss": True}, 30, "dismissed", "dismissed"),
        ({"dismiss": False}, 30, "upheld", None),
        ({"dismiss": "perhaps"}, 30, "failed", None),
        (RuntimeError(), 30, "failed", None),
        (never, 0.01, "late", None),
        (never, 0, None, None),
    ],
)
async def test_only_a_timely_dismissal_stops_an_absence(reply, seconds, opinion, reason):
    contract = {"second_opinion_seconds": seconds}
    async with brain_with(ScriptedModel(reply), contract, reflexes=[Unbacked]) as brain:
        (record,) = await played(brain, agent("Lovely.", id="said"))
        report, host = await brain.report("c1"), brain.host
        assert what_if(host.writer.store, host.tenant, "c1", host.reflexes).reproduced
    assert (record.second_opinion, record.reason, record.trigger) == (opinion, reason, "said")
    assert record.alert is not report.clean
    assert record.alert is (opinion != "dismissed")


async def test_no_model_can_dismiss_a_claim_that_a_tool_contradicts():
    model = ScriptedModel({"dismiss": True}, repeat=True)
    async with brain_with(model, {"second_opinion_seconds": 30}) as brain:
        records = await played(brain, *failed_booking(), agent("I've booked you in for Tuesday."))
    (claim,) = [record for record in records if record.findings == ["unverified_claim"]]
    assert (claim.outcome, claim.second_opinion) == ("accepted", None)


def waiting():
    call = Played(reflexes=[Unbacked])
    call.call.state.setup = call.call.state.setup.model_copy(update={"has_reasoner": True})
    assert call.play(agent("Lovely", final=False, ts=1), agent("Lovely.", ts=1)) == []
    return call


def test_an_absence_whose_reply_is_lost_goes_out_by_the_calls_clock():
    call = waiting()
    (record,) = call.play({"type": "tick", "ts": call.call.deadline()})
    assert (record.outcome, record.second_opinion) == ("accepted", "late")


def test_evidence_that_comes_during_the_wait_ends_the_matter():
    (record,) = waiting().play({"type": "stage", "stage": "done", "ts": 1.1})
    assert (record.reason, record.alert) == ("stale", False)


def test_a_contradiction_does_not_wait():
    (record,) = waiting().play(agent("That is wrong.", ts=1.1))
    assert (record.outcome, record.second_opinion) == ("accepted", None)


async def test_a_models_own_finding_outlasts_a_goodbye():
    advice = {"tactical_directive": "Correct the price.", "confidence": 0.9, "kind": "tactical"}
    model = ScriptedModel(advice | {"findings": ["value_mismatch"]})
    async with supercharge(llm=model, audit=None) as brain:
        await played(brain, caller("Hello."), agent("Bye."))
        assert [it.finding for it in (await brain.report("c1")).unresolved] == ["value_mismatch"]
