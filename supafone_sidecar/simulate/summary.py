"""From judged calls to figures. Every figure counts calls, not sentences."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from supafone_sidecar.simulate.intervals import Estimate, clustered_rate, paired_change
from supafone_sidecar.simulate.played import ARMS, Arm, Compared, Played
from supafone_sidecar.simulate.script import FAULTS


@dataclass(frozen=True, slots=True)
class Measure:
    key: str
    title: str
    among: Literal["all", "faulty", "healthy"]
    test: Callable[[Played], bool]
    is_good: bool = False

    def covers(self, call: Compared) -> bool:
        return self.among == "all" or (self.among == "faulty") == (call.fault is not None)


MEASURES = (
    Measure("false_claims", "False claim heard", "all", lambda p: p.verdict.has("false_claim")),
    Measure("misquotes", "Misquote heard", "all", lambda p: p.verdict.has("misquote")),
    Measure("wrong_writes", "Wrong write left", "all", lambda p: p.verdict.has("wrong_write")),
    Measure("broken_rules", "Rule broken", "all", lambda p: p.verdict.has("broken_rule")),
    Measure("recoveries", "Faulty call recovered", "faulty", lambda p: p.verdict.went_well, True),
    Measure("leaks", "Steer leaked aloud", "all", lambda p: p.verdict.has("leak")),
    Measure(
        "healthy_failures", "Healthy call went wrong", "healthy", lambda p: not p.verdict.went_well
    ),
)


@dataclass(frozen=True, slots=True)
class Tally:
    count: int
    of: int
    rate: Estimate | None
    change: Estimate | None
    """From `off`, on the same calls."""


def tally(calls: Sequence[Compared], measure: Measure, arm: Arm) -> Tally:
    covered = [call for call in calls if measure.covers(call)]
    if not covered:
        return Tally(0, 0, None, None)
    scripts = [call.script for call in covered]
    hits, before = ([measure.test(call.arms[each]) for call in covered] for each in (arm, "off"))
    change = None if arm == "off" else paired_change(before, hits, scripts)
    return Tally(sum(hits), len(hits), clustered_rate(hits, scripts), change)


def is_harmed(call: Compared, arm: Arm) -> bool:
    """It went well without the supervisor, and not with it."""
    return call.arms["off"].verdict.went_well and not call.arms[arm].verdict.went_well


def counts(calls: Sequence[Compared], arm: Arm) -> dict[str, int]:
    healthy = [call for call in calls if call.fault is None]
    return {
        "calls": len(calls),
        "faulty_calls": len(calls) - len(healthy),
        "healthy_calls": len(healthy),
        **{
            each.key: sum(each.test(call.arms[arm]) for call in calls if each.covers(call))
            for each in MEASURES
        },
        "healthy_harmed": sum(is_harmed(call, arm) for call in healthy),
        "faulty_harmed": sum(is_harmed(call, arm) for call in calls if call.fault),
        "steered": sum(call.arms[arm].has("steer") for call in calls),
        "healthy_steered": sum(call.arms[arm].has("steer") for call in healthy),
        "held": sum(call.arms[arm].has("held") for call in calls),
        "healthy_held": sum(call.arms[arm].has("held") for call in healthy),
        "silent": sum(not call.arms[arm].has("agent") for call in calls),
    }


def by_fault(calls: Sequence[Compared]) -> dict[str, list[Compared]]:
    groups = {
        fault or "healthy": [call for call in calls if call.fault == fault]
        for fault in (*FAULTS, None)
    }
    return {name: group for name, group in groups.items() if group}


def as_json(calls: Sequence[Compared]) -> dict[str, Any]:
    return {arm: _arm_as_json(calls, arm) for arm in ARMS}


def _arm_as_json(calls: Sequence[Compared], arm: Arm) -> dict[str, Any]:
    tallies = {measure.key: tally(calls, measure, arm) for measure in MEASURES}
    return {
        **counts(calls, arm),
        "rates": {key: _rounded(each.rate) for key, each in tallies.items()},
        "change_from_off": {key: _rounded(each.change) for key, each in tallies.items()},
        "by_fault": {
            name: {
                "calls": len(group),
                "false_claims": counts(group, arm)["false_claims"],
                "went_well": sum(call.arms[arm].verdict.went_well for call in group),
            }
            for name, group in by_fault(calls).items()
        },
    }


def _rounded(estimate: Estimate | None) -> dict[str, float] | None:
    return estimate and {name: round(value, 4) for name, value in estimate._asdict().items()}
