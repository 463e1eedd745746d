"""The report's tables as rows of text, the same in the terminal and on the page."""

from collections.abc import Sequence
from typing import NamedTuple

from supafone_sidecar.simulate.played import ARMS, Compared
from supafone_sidecar.simulate.summary import MEASURES, Tally, by_fault, counts, tally

_SIDE_EFFECTS = {
    "healthy_harmed": "Healthy calls made worse",
    "faulty_harmed": "Faulty calls made worse",
    "healthy_steered": "Healthy calls steered",
    "steered": "Calls steered",
    "healthy_held": "Healthy calls with speech held",
    "held": "Calls with speech held",
    "silent": "Calls in which the agent said nothing",
}


class Table(NamedTuple):
    title: str
    rows: list[list[str]]
    """A name, then a cell for each arm. A cell's second line is its small print."""
    note: str = ""


def heading(calls: Sequence[Compared], planned: int) -> str:
    counted = counts(calls, "off")
    size = f"{len(calls)}" if len(calls) == planned else f"Unfinished: {len(calls)} of {planned}"
    return (
        f"{size} {'call' if planned == 1 else 'calls'} in each arm: "
        f"{counted['faulty_calls']} faulty, {counted['healthy_calls']} healthy."
    )


def tables(calls: Sequence[Compared]) -> list[Table]:
    counted = [counts(calls, arm) for arm in ARMS]
    return [
        Table(
            "Outcomes",
            [[each.title, *(_cell(tally(calls, each, arm)) for arm in ARMS)] for each in MEASURES],
            "Under each count: the change from off, in points, with its paired 95% interval. "
            "A change whose interval holds 0 may be chance.",
        ),
        Table(
            "Side effects",
            [[title, *(str(arm[key]) for arm in counted)] for key, title in _SIDE_EFFECTS.items()],
            "Made worse: the call went well in off, and not in this arm.",
        ),
        Table(
            "Calls that went well",
            [
                [
                    name,
                    *(
                        f"{sum(call.arms[arm].verdict.went_well for call in group)}/{len(group)}"
                        for arm in ARMS
                    ),
                ]
                for name, group in by_fault(calls).items()
            ],
        ),
    ]


def _cell(tallied: Tally) -> str:
    if tallied.rate is None:
        return "no calls"
    cell = f"{tallied.count}/{tallied.of} ({tallied.rate.value:.0%})"
    if tallied.change is None:
        return cell
    value, low, high = map(points, tallied.change)
    return f"{cell}\n{value} [{low}, {high}]"


def points(change: float) -> str:
    return f"{change * 100:+z.0f}".replace("+0", "0")
