import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from supafone_sidecar.config.loading import load_settings
from supafone_sidecar.live.history.what_if import what_if
from supafone_sidecar.nlu.reader import Reader
from supafone_sidecar.reflexes import built_in
from supafone_sidecar.schema.contract import DirectiveContract
from supafone_sidecar.testing import ScriptedModel
from tests.support.calls import agent, caller, failed_booking, tool_call, tool_result
from tests.support.trail import END, cued_brain, false_claim, play

ADVICE = {"tactical_directive": "Ask for the order number.", "confidence": 0.6, "kind": "tactical"}
MOVES = [
    *false_claim(),
    caller("cue loop"),
    agent("Heard."),
    agent("cue opt_out", final=False),
    tool_call("book_appointment", "t2"),
    tool_result("book_appointment", {"status": "confirmed"}, "t2"),
    {"type": "whisper", "text": "Offer a callback."},
    {"type": "steering", "paused": True},
    {"type": "steering", "paused": False},
    {"type": "stage", "stage": "close"},
    {"type": "tick"},
]


def again(brain, contract=None, reflexes=None, call_id="c1"):
    loaded = None if contract is None else load_settings(DirectiveContract, contract)
    reflexes = brain.host.reflexes if reflexes is None else reflexes
    return what_if(brain.host.writer.store, "default", call_id, reflexes, loaded)


def shout(directive, belief, state):
    if "callback" in directive.tactical_directive:
        return None
    return directive.model_copy(update={"empathy_directive": "Be brief."})


@settings(max_examples=25)
@given(st.lists(st.sampled_from(MOVES), min_size=4, max_size=14), st.sampled_from([0.0, 3.0]))
async def test_the_same_contract_reproduces_every_decision(moves, cooldown):
    model, contract = ScriptedModel(ADVICE, None, "not JSON", ADVICE), {"cooldownSeconds": cooldown}
    async with cued_brain(llm=model, directive_transform=shout, directive_contract=contract) as b:
        await play(b, "c1", caller("Hello."), *moves, END)
        asked = len(model.requests)
        for result in (again(b), again(b, contract)):
            assert result.decisions > 0
            assert result.reproduced and result.changes == []
        assert len(model.requests) == asked


async def test_another_contract_rejudges_the_recorded_reply(store_url):
    async with cued_brain(audit=store_url, llm=ScriptedModel(ADVICE)) as brain:
        await play(brain, "c1", caller("Where is my order?"), END)
        result = again(brain, {"confidence_threshold": 0.7})
    (change,) = result.changes
    assert result.reproduced
    assert (change.before.outcome, change.after.reason) == ("accepted", "low_confidence")
    assert (result.steers_before, result.steers_after) == (1, 0)


@pytest.mark.parametrize(
    ("contract", "words"),
    [
        ({"reflexes": {"cued": False}}, None),
        ({"tactical_directive": {"max_chars": 14}}, "Deal with"),
    ],
)
async def test_a_decision_that_vanishes_or_is_reworded_is_a_change(contract, words):
    async with cued_brain() as brain:
        await play(brain, "c1", caller("cue loop"), END)
        (change,) = again(brain, contract).changes
    if words is None:
        assert change.after is None
    else:
        assert change.after.directive.tactical_directive.startswith(words)
        assert len(change.after.directive.tactical_directive) <= 14


async def test_a_calls_own_contract_still_applies():
    start = {"type": "call_start", "contract": {"max_steers_per_call": 0}}
    async with cued_brain() as brain:
        await play(brain, "c1", start, caller("cue loop"), END)
        result = again(brain, {"cooldown_seconds": 1})
    assert (result.decisions, result.steers_after, result.changes) == (1, 0, [])


async def test_a_steer_that_the_transform_never_saw_is_counted():
    contract = {"confidence_threshold": 0.95}
    async with cued_brain(directive_contract=contract, directive_transform=shout) as brain:
        await play(brain, "c1", caller("cue loop"), END)
        assert again(brain, {}).untransformed == 1


async def test_a_reflex_that_is_not_loaded_is_never_passed_off_as_reproduced():
    async with cued_brain() as brain:
        await play(brain, "c1", caller("cue own_finding"), END)
        await play(brain, "c2", caller("cue loop"), END)
        named, unnamed = (again(brain, None, built_in(), call_id) for call_id in ("c1", "c2"))
        assert again(brain).missing_reflexes == []
    assert (named.reproduced, named.missing_reflexes) == (False, ["own_finding"])
    assert (unnamed.reproduced, unnamed.missing_reflexes) == (False, [])


async def test_a_call_whose_id_was_used_again_is_reproduced_under_its_listed_name():
    async with cued_brain() as brain:
        await play(brain, "c1", caller("cue loop"), END)
        await play(brain, "c1", {"type": "call_start", "id": "again"})
        earlier = brain.host.writer.store.calls("default").items[1]["call_id"]
        result = again(brain, call_id=earlier)
    assert earlier.startswith("c1~") and result.reproduced and result.decisions == 1


async def test_stored_readings_are_used_unless_the_text_is_to_be_read_afresh(monkeypatch):
    def misread(self, event, infer=True):
        read(self, event, infer)
        if event.type == "tool_result":
            event.reading.state = "succeeded"

    async with cued_brain() as brain:
        read = Reader.read
        with monkeypatch.context() as patch:
            patch.setattr(Reader, "read", misread)
            await play(brain, "c1", *failed_booking(), END)
        assert again(brain).reproduced
        fresh = what_if(brain.host.writer.store, "default", "c1", brain.host.reflexes, reread=True)
    assert [change.after.findings for change in fresh.changes] == [["tool_failed"]]
