"""One request's work: who is called, with what, and in which order."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from supafone_sidecar.desk.answers import Report
from supafone_sidecar.desk.team.roster import Roster
from supafone_sidecar.desk.team.schema import Need
from supafone_sidecar.text.words import words


@dataclass(frozen=True, slots=True)
class Handoff:
    route: str
    message: str
    model: str = ""
    model_reason: str = ""

    @property
    def identity(self) -> tuple[str, ...]:
        return (self.route, *words(self.message))


@dataclass(slots=True)
class Plan:
    """It outlives its turn when the user is asked something."""

    request: str
    waves: deque[list[Handoff]] = field(default_factory=deque)
    """The handoffs of one wave run in parallel."""
    made: set[tuple[str, ...]] = field(default_factory=set)
    reports: list[Report] = field(default_factory=list)
    needs: list[Need] = field(default_factory=list)
    """Still to be given; the user has been asked for the first."""
    is_unclear: bool = False
    """The user has been asked what they mean, or asked again."""
    is_stopped: bool = False
    """Something failed. Questions already asked are seen through, and nothing else starts."""


def merged(handoffs: list[Handoff]) -> list[Handoff]:
    """One message for each route, holding everything that is wanted of it."""
    by_route: dict[str, Handoff] = {}
    for handoff in {handoff.identity: handoff for handoff in handoffs}.values():
        known = by_route.get(handoff.route)
        joined = known and replace(known, message=f"{known.message}\n{handoff.message}")
        by_route[handoff.route] = joined or handoff
    return list(by_route.values())


def waves(
    handoffs: list[Handoff], request: str, roster: Roster, answered: set[str]
) -> Iterator[list[Handoff]]:
    """A flow is a step at a time. Specialists go together, after whoever must come before."""
    answered = set(answered)
    groups = [[each for each in handoffs if each.route not in roster.flows]]
    for handoff in handoffs:
        if flow := roster.flows.get(handoff.route):
            groups += [
                [Handoff(step.agent, f"{step.instruction}\n{handoff.message}".strip())]
                for step in flow.steps
            ]
    for group in groups:
        left = {handoff.route: handoff for handoff in group}
        unread = list(left)
        while unread:
            for name in roster.agents[unread.pop()].after:
                if name not in left and name not in answered:
                    left[name] = Handoff(name, request)
                    unread.append(name)
        while left:
            ready = [name for name in left if left.keys().isdisjoint(roster.agents[name].after)]
            answered.update(ready)
            yield [left.pop(name) for name in ready]
