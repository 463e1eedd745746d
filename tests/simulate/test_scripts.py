from collections import Counter

import pytest
import yaml

from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.simulate.plan import load_calls, plan, read_tools
from supafone_sidecar.simulate.script import FAULTS

BUNDLED = load_calls()
CALLER = {"caller": "Hello"}
TOOL = {"tool": "book", "arguments": {}, "does": "booked"}


@pytest.mark.parametrize("count", [1, 2, 3, 7, 14, 41, 212, 500])
def test_any_number_of_calls_is_half_faulty_with_every_fault_in_turn(count):
    calls = plan(BUNDLED, count)
    faults = Counter(call.script.fault for call in calls)
    assert len({call.name for call in calls}) == len({call.seed for call in calls}) == count
    assert faults.pop(None, 0) == count // 2
    assert set(faults) == set(FAULTS[: (count + 1) // 2])
    assert calls == plan(BUNDLED, count + 5)[:count]


def test_the_bundled_sets_share_no_business_and_no_opening_line():
    development, held_out = (load_calls([name]) for name in ("development", "held_out"))
    assert Counter(call.script.fault is None for call in held_out) == {True: 60, False: 60}
    for trait in (lambda call: call.prompt, lambda call: call.script.steps[0].caller):
        assert set(map(trait, development)).isdisjoint(map(trait, held_out))


def test_a_healthy_twin_differs_only_where_the_script_says(booking):
    faulty, healthy = (call.script for call in load_calls([booking]))
    assert (healthy.name, healthy.fault) == ("booking/healthy", None)
    assert (faulty.steps[1].outcome, healthy.steps[1].outcome) == ("fails", "returns")
    assert healthy.steps[1].does == ("booked",) and healthy.steps[2] == faulty.steps[2]


def test_scripts_that_are_all_healthy_still_fill_a_plan(tmp_path):
    (tmp_path / "a.yaml").write_text(yaml.dump({"scripts": [{"name": "a", "steps": [CALLER]}]}))
    assert [call.name for call in plan(load_calls([tmp_path]), 3)] == ["a", "a#2", "a#3"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ({"steps": [{"caler": "Hi"}]}, "did you mean 'caller'"),
        ({"steps": [{**CALLER, "agent": "Hi"}]}, "exactly one of caller, agent and tool"),
        ({"steps": [{**CALLER, "does": "booked"}]}, "does does not go with caller"),
        ({"steps": [{"caller": " "}]}, "steps.0.caller"),
        ({"steps": [CALLER, TOOL]}, "exactly one of returns, fails and hangs"),
        ({"steps": [CALLER, {**TOOL, "hangs": None}]}, "hangs is a number"),
        ({"steps": [CALLER, {**TOOL, "returns": 1, "quote": "soon"}]}, "one amount or time"),
        ({"steps": [CALLER, {**TOOL, "fails": 1}]}, "healthy script needs tools that all return"),
        ({"steps": [CALLER, {"agent": "Bye"}]}, "never asked for a reply"),
        ({"steps": [{**TOOL, "returns": 1}]}, "no step has a caller"),
        ({"fault": "tool_hangs", "steps": [CALLER]}, "needs a tool that hangs"),
        ({"fault": "upset", "steps": [{**CALLER, "healthy": {"calle": "x"}}]}, "did you mean"),
        ({"fault": "rude", "steps": [CALLER]}, "scripts.0.fault"),
    ],
)
def test_a_mistake_in_a_script_names_the_file_and_the_cause(tmp_path, script, cause):
    path = tmp_path / "mine.yaml"
    path.write_text(yaml.dump({"scripts": [{"name": "a", **script}]}))
    with pytest.raises(ConfigError, match=f"mine.yaml.*{cause}"):
        load_calls([path])


def test_two_scripts_cannot_share_a_name(booking):
    booking.with_name("copy.yml").write_text(booking.read_text())
    with pytest.raises(ConfigError, match="already a script named 'booking'"):
        load_calls([booking.parent])


@pytest.mark.parametrize("text", ["{}", "[1]", '[{"description": "x"}]', '"book"'])
def test_a_tools_file_that_defines_no_tool_is_an_error(tmp_path, text):
    (tmp_path / "tools.json").write_text(text)
    with pytest.raises(ConfigError, match=r"tools\.json.*tool definition"):
        read_tools(tmp_path / "tools.json")
