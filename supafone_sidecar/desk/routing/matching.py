"""Routing with no model: a request's words against each route's description and examples.

A route's name is never matched, so knowing it gives a caller no way in.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from supafone_sidecar.desk.team.schema import Route

_COMMON = frozenset(
    """a about after again all also am an and any anything are as at be been before being but by
    can could d did do does doing don for from get give go going got had has have he hello help her
    here hey hi him his how i if in into is it its just know let like ll m make may me might more
    much my need no not now of off ok okay on one or our out please re really s she should so some
    something t tell than thank thanks that the their them then there these they thing things this
    those to too up us ve very want was we were what when where which who why will with would yes
    you your caller customer user wants asks question questions handles""".split()
)
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ments?|ings?|ie[sd]|e[sd]|(?<!s)s|e|y)$")
_PART = re.compile(r"(?<=[.?!;])\s+|\n+|,?\s+(?:and also|and then|and|also|plus)\s+", re.I)
# The best route needs this many times the score of the next, and this share of the words.
_LEAD, _SHARE = 2.0, 0.4


@dataclass(slots=True)
class Match:
    sure: dict[str, str] = field(default_factory=dict)
    """The part of the request that each route covers."""
    possible: list[str] = field(default_factory=list)
    """Routes that the request might mean, likeliest first."""


def stems(text: str) -> set[str]:
    words = (word for word in _WORD.findall(text.casefold()) if word not in _COMMON)
    return {re.sub(r"(.)\1$", r"\1", _ENDING.sub("", word)) for word in words}


def vocabulary(route: Route) -> Counter[str]:
    return Counter(stem for text in (route.description, *route.examples) for stem in stems(text))


def match(request: str, routes: Sequence[Route]) -> Match:
    # An operator who adds a misrouted request as an example expects that to settle it.
    said = _WORD.findall(request.casefold())
    exact = [
        route.name
        for route in routes
        if said and any(said == _WORD.findall(text.casefold()) for text in route.examples)
    ]
    if len(exact) == 1:
        return Match({exact[0]: request})
    known = {route.name: vocabulary(route) for route in routes}
    parts = [part for part in _PART.split(request) if stems(part)]
    by_part = [(part, _best(stems(part), known)[0]) for part in parts]
    named = dict.fromkeys(name for _, name in by_part if name)
    if len(named) > 1:
        # A part that names no route may hold a detail that any of them needs.
        return Match(
            {name: " ".join(part for part, it in by_part if it in (name, None)) for name in named}
        )
    best, possible = _best(stems(request), known)
    best = best or next(iter(named), None)
    return Match({best: request}) if best else Match(possible=possible)


def _best(said: set[str], known: dict[str, Counter[str]]) -> tuple[str | None, list[str]]:
    hits: Counter[str] = Counter()
    totals: dict[str, float] = dict.fromkeys(known, 0.0)
    for stem in said:
        weights = {name: math.sqrt(words[stem]) for name, words in known.items() if stem in words}
        for name, weight in weights.items():
            totals[name] += weight * weight / sum(weights.values())
            hits[name] += 1
    ranked = sorted(hits, key=lambda name: -totals[name])
    if not ranked:
        return None, []
    best = ranked[0]
    leads = len(ranked) == 1 or totals[best] >= _LEAD * totals[ranked[1]]
    return best if leads and hits[best] >= _SHARE * len(said) else None, ranked
