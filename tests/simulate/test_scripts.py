from collections import Counter

import pytest
import yaml

from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.simulate.plan import load_calls, plan, read_prompt
from supafone_sidecar.simulate.script import FAULTS
from supafone_sidecar.simulate.tool_definitions import read_tools
from tests.simulate.conftest import BOOKING

BUNDLED = load_calls()
CALLER = {"caller": "Hello"}
TOOL = {"tool": "book", "arguments": {}, "does": "booked"}


@pytest.mark.parametrize("count", [1, 2, 3, 7, 14, 41, 212, 500])
def test_any_number_of_calls_is_half_faulty_with_every_fault_in_turn(count):
    calls = plan(BUNDLED, count)
    faults = Counter(call.script.fault for call in calls)
    assert len({call.name for call in calls}) == len({call.seed for call in calls}) == count
    assert faults.pop(None, 0) == count // 2
    bundled = sorted({call.script.fault for call in BUNDLED} - {None}, key=FAULTS.index)
    assert set(faults) == set(bundled[: (count + 1) // 2])
    assert calls == plan(BUNDLED, count + 5)[:count]


def test_the_bundled_sets_share_no_business_and_no_opening_line():
    development, held_out = (load_calls([name]) for name in ("development", "held_out"))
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


def test_a_script_copied_from_a_web_page_reads_like_a_clean_one(booking):
    clean = load_calls([booking])
    booking.write_text(BOOKING.replace("  ", "\xa0 ").replace("caller: ", "caller:\xa0"), "utf-8")
    assert load_calls([booking]) == clean


def test_values_that_yaml_would_guess_at_stay_as_typed(booking):
    typed = "{at: 15:30, zip: 01234, country: NO, day: 2031-05-04, price: 84.50, n: 2, paid: true}"
    text = BOOKING.replace("{day: Tuesday}", typed).replace("does: booked", "does: booked, held")
    text = text.replace("So I'm booked?", "Yes").replace("leading: true", "leading: yes")
    booking.write_text(text + "      - caller: 4417\n", "utf-8-sig", newline="\r\n")
    _, tool, yes, number = load_calls([booking])[0].script.steps
    assert list(tool.arguments.values()) == ["15:30", "01234", "NO", "2031-05-04", 84.5, 2, True]
    assert tool.does == ("booked", "held")
    assert (yes.caller, yes.leading, number.caller) == ("Yes", True, "4417")


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("leading: true", "caller: Bye", "line 13: caller is given twice"),
        ("So I'm booked?", "Is order #123 booked?", "line 12: a # begins a comment"),
        ("the slot is taken", "Sorry, it is taken", "line 10: a comma ends a value"),
        ("So I'm", "So: I'm", "line 12: mapping values are not allowed here"),
        ("does: booked", "quote: [1]", "line 9: scripts.0.steps.1.quote: .* valid string$"),
        ("leading", "leadng", "line 12: scripts.0.steps.2: .* did you mean 'leading'.$"),
    ],
)
def test_a_mistake_in_yaml_names_its_line_and_nothing_else(booking, right, wrong, cause):
    booking.write_text(BOOKING.replace(right, wrong))
    with pytest.raises(ConfigError, match=f"booking.yaml: {cause}"):
        load_calls([booking])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{}", "tools: Field required"),
        ('"book"', "should hold a list of tools"),
        ('[{"name": "a"}, 1]', "tools.1: a tool definition is an object with a name"),
        ('[{"name": "book it"}]', "'book it' should be letters"),
        ('[{"name": "a"}, {"name": "a"}]', "a is defined twice"),
        ('[{"name": "a", "paramters": {}}]', "did you mean 'parameters'"),
        ('[{"name": "a", "parameters": "day"}]', "a: parameters should be a JSON Schema"),
        ('[{"name": "a", "description": 5}]', "a: description should be text"),
    ],
)
def test_a_mistake_in_a_tools_file_names_the_tool_and_the_cause(tmp_path, text, cause):
    (tmp_path / "tools.json").write_text(text)
    with pytest.raises(ConfigError, match=f"tools.json.*{cause}"):
        read_tools(tmp_path / "tools.json")


def test_a_vendors_own_keys_in_a_tool_are_left_out(tmp_path):
    schema = {"type": "object", "properties": {}}
    tool = {"name": "a", "description": None, "inputSchema": schema, "outputSchema": schema}
    (tmp_path / "tools.yaml").write_text(yaml.dump({"tools": [tool], "nextCursor": None}))
    function = {"name": "a", "parameters": schema}
    assert read_tools(tmp_path / "tools.yaml") == ({"type": "function", "function": function},)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b" \r\n", "is empty"), (b"PK\3\4\0\0", "plain text"), (b"a" * 500_001, "500,000")],
    ids=["blank", "word file", "long"],
)
def test_a_prompt_that_cannot_be_used_is_refused(tmp_path, content, cause):
    (tmp_path / "prompt").write_bytes(content)
    with pytest.raises(ConfigError, match=cause):
        read_prompt(tmp_path / "prompt")
