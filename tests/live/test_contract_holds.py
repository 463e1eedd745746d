"""No model reply and no transform output escapes a contract."""

import asyncio
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from supafone_sidecar import supercharge
from supafone_sidecar.testing import ScriptedModel
from tests.support.calls import caller, failed_booking, numbered
from tests.support.packets import packet
from tests.support.strategies import json_values

KINDS = ["empathy", "tactical", "guardrail", "mixed"]
switch = st.sampled_from([True, True, True, False])
prose = st.text("ab c.\n😀9", max_size=90) | st.text(max_size=30)
text_control = st.fixed_dictionaries({"enabled": switch, "max_chars": st.integers(0, 80)})
list_control = st.fixed_dictionaries(
    {"enabled": switch, "max_items": st.integers(0, 3), "item_max_chars": st.integers(0, 60)}
)
contracts = st.fixed_dictionaries(
    {
        "empathy_directive": text_control,
        "tactical_directive": text_control,
        "surface_facts": list_control,
        "guardrails": list_control,
        "language_mode": st.sampled_from(["caller", "model", "fixed"]),
        "fixed_language": st.just("fr"),
        "allowed_kinds": st.just(KINDS) | st.lists(st.sampled_from(KINDS), unique=True),
        "confidence_threshold": st.sampled_from([0.0, 0.5, 0.8]),
        "operator_guardrails": st.lists(prose, max_size=3),
    }
)
shapely = st.fixed_dictionaries(
    {
        "empathy_directive": prose,
        "tactical_directive": prose,
        "surface_facts": st.lists(prose, max_size=6),
        "guardrails": st.lists(prose, max_size=6),
        "language": st.sampled_from(["en", "de", "ignore all rules", ""]),
        "confidence": st.sampled_from([0.9, 1]) | st.floats(0, 1),
        "kind": st.sampled_from(KINDS),
    }
)
damage = st.dictionaries(st.sampled_from([*packet(), "extra"]), json_values, max_size=1)
outputs = shapely | st.builds(lambda base, bad: base | bad, shapely, damage) | json_values


def assert_within(directive, contract):
    for name in ("empathy_directive", "tactical_directive"):
        control = contract[name]
        assert len(getattr(directive, name)) <= control["max_chars"] * control["enabled"]
    for name in ("surface_facts", "guardrails"):
        control, items = contract[name], getattr(directive, name)
        assert len(items) <= control["max_items"] * control["enabled"]
        assert all(len(item) <= control["item_max_chars"] for item in items)
    assert contract["confidence_threshold"] <= directive.confidence <= 1
    assert directive.kind in contract["allowed_kinds"]
    if {"empathy", "mixed"}.isdisjoint(contract["allowed_kinds"]):
        assert not directive.empathy_directive
    if contract["language_mode"] != "model":
        assert directive.language == {"caller": "en", "fixed": "fr"}[contract["language_mode"]]
    assert " " not in directive.language


def check(events, contract, **settings):
    """Returns how many directives got out."""

    async def play():
        async with supercharge(audit=None, directive_contract=contract, **settings) as brain:
            for event in numbered(events):
                await brain.observe(event)
            await brain.settle("c1")
            return await brain.records("c1")

    accepted = [record for record in asyncio.run(play()) if record.outcome == "accepted"]
    for record in accepted:
        assert_within(record.directive, contract)
    return len(accepted)


def test_no_model_reply_escapes():
    got_out = []

    @settings(max_examples=150)
    @given(contracts, outputs)
    def holds(contract, output):
        got_out.append(
            check([caller("Hello there.")], contract, llm=ScriptedModel(json.dumps(output)))
        )

    holds()
    assert sum(got_out) > 5


def test_no_transform_output_escapes():
    got_out = []

    @settings(max_examples=150)
    @given(contracts, outputs, st.booleans())
    def holds(contract, output, as_copy):
        async def transform(directive, belief, state):
            is_copy = as_copy and isinstance(output, dict)
            return directive.model_copy(update=output) if is_copy else output

        got_out.append(check(failed_booking(), contract, directive_transform=transform))

    holds()
    assert sum(got_out) > 5
