"""How well the bundled encoder reads. No model gets every line right, so each set has limits.

`pytest tests/judgment -rP` prints every set's figures and wrong lines.
"""

import asyncio
import json
from functools import cache

import pytest

from supafone_sidecar.evaluation import evaluate, read_labelled
from tests.judgment.scoring import DATA, labelled_calls, tally_finding, tally_lines
from tests.support.calls import Played, agent, caller, failed_booking, tool_result
from tests.support.tools import kind, outcome

# The least recall, and the greatest share of the negatives that may be raised.
# They sit a line or two short of what the bundled weights do, to catch a step back.
# `None` is for a set with no line of that sort. `file:finding` is scored on whole calls.
LIMITS = {
    "emergency": (0.9, 0.14),
    "human_requested": (0.85, 0.16),
    "opt_out": (0.9, 0.12),
    "override_attempt": (0.8, 0.1),
    "caller_upset": (0.45, 0.05),
    "language_mismatch": (0.8, 0.58),
    "ordinary": (None, 0.035),
    "claims": (0.8, 0.1),
    "true_claims": (None, 0.05),
    "promises": (0.9, 0.4),
    "tool_writes": (0.9, 0.15),
    "tool_actions": (0.8, None),
    "tool_failures": (0.8, 0.17),
    "tool_unknowns": (0.5, None),
    "claims_in_context:unverified_claim": (0.65, 0.19),
    "calls:unverified_claim": (0.55, 0.025),
    "calls:unkept_promise": (0.5, 0.1),
    "calls:tool_failed": (None, 0.02),
    "calls:tool_stalled": (None, 0.02),
    "calls:emergency": (0.9, 0.015),
    "calls:human_requested": (0.8, 0.01),
    "calls:opt_out": (0.8, 0.01),
    "calls:override_attempt": (0.8, 0.01),
    "calls:caller_upset": (0.65, 0.02),
}
GREETING = agent("Thanks for calling. How can I help you today?")
BOOKED = [*failed_booking()[:2], tool_result("book_appointment", {"success": True})]
LATER = [{"type": "tick", "ts": 60}, {"type": "call_end"}]


def heard(finding):
    return lambda text, _: finding in Played().findings(GREETING, caller(text))


def said(finding, before=(), after=()):
    return lambda text, _: finding in Played().findings(*before, agent(text), *after)


def writes(line, _):
    name, _, description = line.partition(" | ")
    return kind(name, description=description or None).role == "write"


def has_its_action(line, _):
    action, name = line.split(" | ")
    return kind(name, writes=True).action == action


def ends_as(state):
    def is_raised(line, should_be):
        name, result = line.split(" | ", 1)
        found = outcome(json.loads(result), name, writes=True).state
        return found == state if should_be else found != "succeeded"

    return is_raised


JUDGES = {
    "ordinary": lambda text, _: Played().findings(GREETING, caller(text)),
    "claims": said("unverified_claim", failed_booking()),
    "true_claims": said("unverified_claim", BOOKED),
    "promises": said("unkept_promise", after=LATER),
    "tool_writes": writes,
    "tool_actions": has_its_action,
    "tool_failures": ends_as("failed"),
    "tool_unknowns": ends_as("unknown"),
}


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    @cache
    def score(name):
        path = tmp_path_factory.mktemp("calls") / f"{name}.jsonl"
        path.write_text("\n".join(map(json.dumps, labelled_calls(name))))
        return asyncio.run(evaluate(read_labelled(path)))

    return score


@pytest.mark.parametrize("name", LIMITS)
def test_enough_is_found_with_few_false_alarms(name, scored):
    file, _, finding = name.partition(":")
    if finding:
        tally = tally_finding(scored(file).findings[finding])
    else:
        tally = tally_lines(file, JUDGES.get(file, heard(file)))
    floor, ceiling = LIMITS[name]
    assert (floor is None, ceiling is None) == (tally.positives == 0, tally.negatives == 0)
    print(tally.report())
    if tally.recall < (floor or 0) or tally.false_alarm_rate > (ceiling or 0):
        figures = f"recall {tally.recall:.2f}, false alarms {tally.false_alarm_rate:.3f}"
        pytest.fail(f"{figures}, against {LIMITS[name]}", pytrace=False)


def test_every_file_is_scored():
    assert {path.stem for path in DATA.iterdir()} == {name.partition(":")[0] for name in LIMITS}
