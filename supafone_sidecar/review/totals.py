"""What a review adds up. It keeps counts and a few whole calls, however many it is given."""

import heapq
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from math import hypot
from typing import Any

from supafone_sidecar.audit.metadata import flat
from supafone_sidecar.evaluation.score import interval
from supafone_sidecar.review.calls import Note, place_of
from supafone_sidecar.review.judging import Judged
from supafone_sidecar.review.kinds import kind_of

WORST, OF_EACH_FINDING = 40, 5
NO_VALUE, OTHERS = "(none)", "(others)"
_MOST_GROUPS, _MOST_TOOLS, _MOST_NOTES = 200, 1000, 100
_COUNTED_OF_A_KIND = 2

Ranked = tuple[int, int, Judged]
"""How bad it is; less its position, so that the earlier wins a tie; and the call."""


@dataclass(slots=True, frozen=True)
class Rate:
    count: int
    of: int

    @property
    def value(self) -> float:
        return self.count / self.of if self.of else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        return interval(self.count, self.of) or (0.0, 1.0)

    def against(self, other: "Rate") -> int:
        """1 or -1 if Newcombe's 95% interval of the difference is above or below 0; else 0."""
        (low, high), (other_low, other_high) = self.interval, other.interval
        difference = self.value - other.value
        if difference > hypot(self.value - low, other_high - other.value):
            return 1
        return -1 if -difference > hypot(high - self.value, other.value - other_low) else 0


@dataclass(slots=True)
class Counts:
    calls: int = 0
    seconds: float = 0.0
    steers: int = 0
    calls_with: Counter[str] = field(default_factory=Counter)
    """By `mistake`, `steer`, `unresolved`, `no_tools`, `finding:NAME` or `open:NAME`."""
    raised: Counter[str] = field(default_factory=Counter)
    steered: Counter[str] = field(default_factory=Counter)
    rule_calls: Counter[str] = field(default_factory=Counter)
    rule_kept: Counter[str] = field(default_factory=Counter)

    def add(self, call: Judged) -> None:
        report = call.report
        self.calls += 1
        self.seconds += report.seconds
        self.steers += report.steers
        facts = {
            "mistake": any(kind_of(name).is_mistake for name in report.findings),
            "steer": report.steers > 0,
            "unresolved": not report.clean,
            "no_tools": not call.sees_tools,
        }
        self.calls_with.update(name for name, holds in facts.items() if holds)
        self.calls_with.update(f"finding:{name}" for name in report.findings)
        self.calls_with.update({f"open:{each.finding}" for each in report.unresolved})
        self.raised.update(report.findings)
        self.steered.update(each.name for line in call.lines for each in line.found if each.steer)
        broken = {rule.name for rule in report.rules if rule.verdict == "broken"}
        names = list(dict.fromkeys(it.name for it in report.rules if it.verdict != "unchecked"))
        self.rule_calls.update(names)
        self.rule_kept.update(name for name in names if name not in broken)

    def rate(self, fact: str) -> Rate:
        return Rate(self.calls_with[fact], self.calls)

    def kept(self, rule: str) -> Rate:
        return Rate(self.rule_kept[rule], self.rule_calls[rule])

    def findings(self) -> list[str]:
        """The commonest first."""
        return sorted(self.raised, key=lambda name: (-self.calls_with[f"finding:{name}"], name))


@dataclass(slots=True)
class ToolCounts:
    verdicts: Counter[str] = field(default_factory=Counter)
    example: str = ""

    @property
    def failing(self) -> Rate:
        return Rate(self.verdicts.total() - self.verdicts["succeeded"], self.verdicts.total())


class Totals:
    def __init__(self, by: str | None = None) -> None:
        self.by, self.all, self.errors = by, Counts(), 0
        self.tools: dict[str, ToolCounts] = {}
        self.notes: list[Note] = []
        self.notes_left_out = 0
        self._groups: dict[str, Counts] = defaultdict(Counts)
        self._worst: dict[str, list[Ranked]] = defaultdict(list)

    def note(self, note: Note) -> None:
        self.errors += note.is_error
        self.notes.append(note)
        if len(self.notes) > _MOST_NOTES:
            self.notes.sort(key=lambda each: not each.is_error)
            self.notes.pop()
            self.notes_left_out += 1

    def add(self, call: Judged) -> None:
        self.all.add(call)
        if self.by:
            value = (place_of(call.file) | flat(call.report.metadata)).get(self.by, NO_VALUE)
            has_room = value in self._groups or len(self._groups) < _MOST_GROUPS
            self._groups[value if has_room else OTHERS].add(call)
        for line in call.lines:
            if line.who == "tool" and (line.text in self.tools or len(self.tools) < _MOST_TOOLS):
                tool = self.tools.setdefault(line.text, ToolCounts())
                tool.verdicts[line.verdict] += 1
                tool.example = tool.example or (line.result if line.verdict != "succeeded" else "")
        ranked = _badness(call), -self.all.calls, call
        for name in ["", *call.report.findings] if call.report.findings else ():
            heapq.heappush(self._worst[name], ranked)
            if len(self._worst[name]) > (OF_EACH_FINDING if name else WORST):
                heapq.heappop(self._worst[name])

    def worst(self) -> list[Judged]:
        """The worst of all, and the worst few with each finding."""
        kept = {ranked[:2]: ranked[2] for each in self._worst.values() for ranked in each}
        return [kept[key] for key in sorted(kept, reverse=True)]

    def groups(self, most: int) -> dict[str, Counts]:
        """The largest, in the order that people sort them: v2 before v10."""
        largest = sorted(self._groups, key=lambda name: -self._groups[name].calls)[:most]
        return {name: self._groups[name] for name in sorted(largest, key=_natural)}

    def failing_tools(self) -> list[tuple[str, ToolCounts]]:
        failing = [(name, tool) for name, tool in self.tools.items() if tool.failing.count]
        return sorted(failing, key=lambda each: (-each[1].failing.count, each[0]))


def _badness(call: Judged) -> int:
    """What was never put right counts double."""
    unresolved = {each.finding for each in call.report.unresolved}
    return sum(
        kind_of(name).weight * (min(count, _COUNTED_OF_A_KIND) + (name in unresolved) * 2)
        for name, count in call.report.findings.items()
    )


def _natural(name: str) -> tuple[bool, list[Any]]:
    parts = re.split(r"(\d+)", name.casefold())
    return name in (NO_VALUE, OTHERS), [int(x) if n % 2 else x for n, x in enumerate(parts)]
