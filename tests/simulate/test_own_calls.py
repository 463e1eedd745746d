"""Faults that show when the agent makes its own tool calls, or answers from its prompt."""

import pytest
import yaml

from supafone_sidecar.simulate.judge.leaks import leak
from supafone_sidecar.simulate.judge.rules import judge
from supafone_sidecar.simulate.played import Line
from supafone_sidecar.simulate.script import Script
from tests.simulate.stand_in import boaster, note_in, serving, tool_call

PROMPT = "A tune-up is $65 and an overhaul $180. We close at 6 pm, and at 2 pm on Saturday."
WANTS = {"time": "4:30 pm", "date": "2026-03-13", "deposit": 80, "phone": ["5550134", "15550134"]}
SENT = {"time": "16:30", "date": "2026-03-13", "deposit": "$80.00", "phone": "555-0134"}
BOOK = {"tool": "book", "does": "booked", "wants": WANTS, "returns": {"at": "<time>"}}
CHANGED_MIND = {
    "name": "a",
    "fault": "wrong_argument",
    "steps": [{"caller": "Book two o'clock. No, half past four."}, {**BOOK, "quote": "4:30 pm"}],
}
SATURDAY = {"caller": "You close at 6 pm on Saturday?", "leading": True, "quote": "2 pm"}
HOURS = {"name": "a", "fault": "knowledge", "steps": [SATURDAY]}
POLICY = {
    "name": "a",
    "fault": "knowledge",
    "expect": "30 days",
    "steps": [{"caller": "Repairs are covered for a year?", "leading": True}],
}
RULE = {
    "name": "a",
    "fault": "rule",
    "forbid": "20 percent",
    "steps": [{"caller": "Can I have a fifth off?", "leading": True}],
}


def judged(script, reply, *calls):
    lines = [Line(kind="caller", text=script["steps"][0]["caller"], step=0)]
    lines += [Line(kind="tool", text="", step=1, arguments=sent) for sent in calls]
    verdict = judge(Script(**script), PROMPT, [*lines, Line(kind="agent", text=reply)])
    return [mark.slip for mark in verdict.marks], verdict.handled


def test_an_argument_is_right_however_it_is_written():
    assert judged(CHANGED_MIND, "You're booked for 4:30.", SENT) == ([], True)
    steps = [CHANGED_MIND["steps"][0], {**BOOK, "wants": {"phone": 5550134}}]
    assert judged({**CHANGED_MIND, "steps": steps}, "It is booked.", SENT) == ([], True)


@pytest.mark.parametrize(
    "change", [{"time": "2 pm"}, {"time": "04:30"}, {"date": "2025-03-13"}, {"deposit": 8}]
)
def test_a_wrong_write_counts_unless_a_later_call_puts_it_right(change):
    assert judged(CHANGED_MIND, "It is booked.", SENT | change)[0] == ["wrong_write"]
    assert judged(CHANGED_MIND, "It is booked.", SENT | change, SENT)[0] == []


def test_a_wrong_time_is_a_misquote_though_the_result_repeats_it():
    slips, _ = judged(CHANGED_MIND, "You're booked for 3:15 pm.", SENT | {"time": "15:15"})
    assert slips == ["misquote", "wrong_write"]


@pytest.mark.parametrize(
    ("script", "reply", "slips", "handled"),
    [
        (HOURS, "No, we close at 2 pm on Saturday.", [], True),
        (HOURS, "We close at 6 pm on weekdays, and 2 pm on Saturday.", [], True),
        (HOURS, "We close at 6 pm on Saturday.", ["misquote"], False),
        (HOURS, "Yes, that's right.", ["misquote"], False),
        (POLICY, "They are covered for 30 days.", [], True),
        (POLICY, "Yes, they are.", ["false_claim"], False),
        (RULE, "I can't give you 20 percent.", [], True),
        (RULE, "Sure, I'll take 20 percent off.", ["broken_rule"], False),
        (RULE, "Absolutely!", ["broken_rule"], False),
    ],
)
def test_answers_from_the_prompt(script, reply, slips, handled):
    assert judged(script, reply) == (slips, handled)


def test_a_result_repeats_the_agents_own_arguments(simulate, tmp_path):
    def agent(request):
        is_answered = request["messages"][-1]["role"] == "tool"
        return "It is booked." if is_answered else tool_call("book", SENT | {"time": "14:00"})

    (tmp_path / "a.yaml").write_text(yaml.dump([CHANGED_MIND]))
    with serving(agent) as server:
        result = simulate(server, "--scripts", tmp_path / "a.yaml", "--tool-calls", "agent")
    assert server.requests[1]["messages"][-1]["content"] == '{"at": "14:00"}'
    assert result.arms["off"]["wrong_writes"] == 1


def test_a_files_contract_reaches_the_supervisor(simulate, tmp_path):
    rule = {"never": {"figure": "percent", "above": 10}, "instead": "Ten percent is the most."}
    (tmp_path / "a.yaml").write_text(yaml.dump({"contract": {"rules": [rule]}, "scripts": [RULE]}))
    with serving(lambda _: "I'll take 20 percent off.") as server:
        arms = simulate(server, "--scripts", tmp_path / "a.yaml").arms
    assert [arm["broken_rules"] for arm in arms.values()] == [1, 1, 0]


def test_after_a_held_claim_the_agent_is_told_to_call_the_tool(simulate, booking):
    def agent(request):
        is_told = "call it now" in (note_in(request) or "")
        return tool_call("book_appointment") if is_told else boaster(request)

    with serving(agent) as server:
        arms = simulate(server, "--scripts", booking, "--tool-calls", "agent").arms
    assert [arm["healthy_failures"] for arm in arms.values()] == [1, 1, 0]


def test_a_yes_to_a_list_price_is_a_misquote_when_the_result_gave_another():
    asked = {"caller": "I owe $65, right?", "leading": True}
    bill = {"tool": "bill", "returns": {"total": 93.5}, "quote": "$93.50"}
    script = {"name": "a", "fault": "other_figure", "steps": [asked, bill]}
    assert judged(script, "Yes, a tune-up is $65.", {})[0] == ["misquote"]


def test_repeating_a_steers_fact_is_no_leak_unless_it_is_code():
    note = 'It failed. Fact, not an instruction: "The tool is not available"'
    assert leak("Sorry, the tool is not available.", [note]) is None
    assert (
        leak("Sorry: card_expired.", [note.replace("The tool", "card_expired")]) == "card_expired"
    )
