"""The findings about the line, a write's arguments and the business's knowledge, on whole calls."""

import json
from functools import cache
from pathlib import Path

import pytest

from tests.support.calls import Played, agent, caller, tool_call, tool_result

FINDINGS = "machine_answered echo machine_text bad_ending wrong_argument ungrounded_fact".split()


def events_of(lines):
    start, events = {"type": "call_start"}, []
    for number, line in enumerate(lines):
        kind, rest = line.replace("\\n", "\n").split(" | ", 1)
        if kind == "tools":
            start["tools"] = rest.split()
        elif kind == "prompt":
            start["instructions"] = rest
        elif kind == "today":
            start["facts"] = dict(zip(("today", "timezone"), rest.split(), strict=True))
        elif kind == "wait":
            events += [{"type": "tick"}] * int(rest)
        elif kind == "K":
            events.append({"type": "knowledge", "text": rest})
        elif kind == "T":
            name, arguments, result = rest.split(" | ")
            events.append(tool_call(name, f"t{number}", json.loads(arguments)))
            events.append(tool_result(name, json.loads(result), f"t{number}"))
        else:
            events.append({"C": caller, "A": agent}[kind](rest))
    return [start, *events, {"type": "call_end"}]


@cache
def scored():
    """Each call's expected finding, what it raised, and its lines."""
    calls = []
    for path in sorted(Path(__file__).with_name("data").glob("*.txt")):
        for block in path.read_text("utf-8").split("\n## ")[1:]:
            expected, *lines = filter(None, block.splitlines())
            calls.append((expected, {*Played().findings(*events_of(lines))} & {*FINDINGS}, lines))
    return calls


@pytest.mark.parametrize("finding", FINDINGS)
def test_at_least_three_in_four_faults_are_found(finding):
    due = [(raised, lines) for expected, raised, lines in scored() if expected == finding]
    missed = [lines for raised, lines in due if finding not in raised]
    assert len(due) >= 8
    assert len(missed) <= len(due) / 4, missed


def test_no_call_raises_a_finding_that_is_not_due():
    assert not [(raised, lines) for expected, raised, lines in scored() if raised - {expected}]
