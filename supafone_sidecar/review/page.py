"""A review as one HTML file that needs no network. Its template escapes every value."""

import base64
import hashlib
from collections.abc import Callable, Iterator
from importlib.resources import files
from typing import NamedTuple

import jinja2

from supafone_sidecar.audit.metadata import flat
from supafone_sidecar.review.judging import Judged
from supafone_sidecar.review.kinds import kind_of
from supafone_sidecar.review.story import Line
from supafone_sidecar.review.totals import Counts, Rate, Totals
from supafone_sidecar.schema.corrections import LEARNED

_GROUPS_SHOWN = 12
# A long call shows what lies round its findings and their evidence.
_WHOLE_CALL_LINES, _LINES_AROUND = 300, 10
_NEAR = 1
_OVERALL = {
    "mistake": "Calls with a mistake by the agent",
    "unresolved": "Calls left unresolved",
    "steer": "Calls that would be steered",
}


class Measure(NamedTuple):
    title: str
    rates: dict[str, Rate]
    higher_is_better: bool = False

    @property
    def scale(self) -> float:
        return max(rate.interval[1] for rate in self.rates.values())

    @property
    def changes(self) -> dict[str, int]:
        """Against the first group: 1 is better, -1 worse, and 0 no clear difference."""
        first, sign = next(iter(self.rates.values())), 1 if self.higher_is_better else -1
        return {name: sign * rate.against(first) for name, rate in self.rates.items()}


class Shown(NamedTuple):
    position: int
    line: Line
    is_evidence: bool
    is_near: bool
    """It is shown before the rest of the call is asked for."""


def page(totals: Totals, sources: list[str]) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"percent": percent, "clock": _clock, "number": "{:,}".format}
    environment.filters |= {"kind": kind_of, "shown": _shown, "flat": flat}
    script, groups = _own("page.js"), totals.groups(_GROUPS_SHOWN)
    return environment.from_string(_own("page.html")).render(
        totals=totals,
        all=totals.all,
        sources=sources,
        groups=groups,
        measures=list(measures(totals.all, groups)),
        learned=LEARNED,
        style=_own("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def measures(overall: Counts, groups: dict[str, Counts]) -> Iterator[Measure]:
    def rates(of: Callable[[Counts, str], Rate], key: str) -> dict[str, Rate]:
        return {name: of(counts, key) for name, counts in groups.items()}

    if groups:
        yield from (Measure(title, rates(Counts.rate, key)) for key, title in _OVERALL.items())
        for name in overall.findings():
            yield Measure(kind_of(name).title, rates(Counts.rate, f"finding:{name}"))
        for rule in overall.rule_calls:
            yield Measure(f"Rule kept: {rule}", rates(Counts.kept, rule), higher_is_better=True)


def percent(share: float) -> str:
    """Something is never shown as 0%, nor nearly all as 100%."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def _shown(call: Judged) -> list[Shown]:
    raised = {at for at, line in enumerate(call.lines) if line.found}
    evidence = {at for line in call.lines for found in line.found for at in found.evidence}
    near = evidence | _around(raised, _NEAR)
    is_short = len(call.lines) <= _WHOLE_CALL_LINES
    kept = _around(raised | evidence, _LINES_AROUND)
    return [
        Shown(at, line, at in evidence, at in near)
        for at, line in enumerate(call.lines)
        if is_short or at in kept
    ]


def _around(positions: set[int], reach: int) -> set[int]:
    return {at + step for at in positions for step in range(-reach, reach + 1)}


def _clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{int(seconds % 60):02}"


def _own(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")
