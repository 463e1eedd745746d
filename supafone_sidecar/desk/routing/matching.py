"""Routing with no language model: the encoder holds a request beside each route's own texts.

A route's name is never matched, so knowing it gives a caller no way in. Inference blocks, so all of
this runs in a thread.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from supafone_sidecar.desk.team.schema import Route
from supafone_sidecar.nlu import inputs
from supafone_sidecar.nlu.encoder import Encoded, shared_encoder
from supafone_sidecar.text.sentences import sentences
from supafone_sidecar.text.words import content_stems, words

_JOINT = re.compile(r";|,?\s+(?:and also|and then|and|also|plus)\s+", re.I)
_OF_ANY_ROUTE = content_stems("caller customer user wants asks question handles")
# The best route needs this likeness, and this lead over the next. Below the last, none is meant.
_SURE, _LEAD, _POSSIBLE = 0.58, 0.08, 0.45
# A description is not worded as a request, so it seems less alike than an example does. It gains
# this much, or up to double, where the request uses words that no other description has.
_OWN_WORD = 0.3
_MOST_PARTS, _MOST_CHARS = 12, 600


@dataclass(slots=True)
class Match:
    sure: dict[str, str] = field(default_factory=dict)
    """The part of the request that each route covers."""
    possible: list[str] = field(default_factory=list)
    """Routes that the request might mean, likeliest first."""


def vocabulary(route: Route) -> set[str]:
    return content_stems(" ".join([route.description, *route.examples])) - _OF_ANY_ROUTE


def match(request: str, routes: Sequence[Route]) -> Match:
    # An operator who adds a misrouted request as an example expects that to settle it.
    said = words(request)
    exact = [route.name for route in routes if said and said in map(words, route.examples)]
    if len(exact) == 1:
        return Match({exact[0]: request})
    if not routes or not content_stems(request):
        return Match()
    whole = (request[each.start : each.end] for each in sentences(request))
    parts = [part.strip() for text in whole for part in _JOINT.split(text) if content_stems(part)]
    by_part = [
        (part, _best(part, routes)[0] if at < _MOST_PARTS else None)
        for at, part in enumerate(parts)
    ]
    named = dict.fromkeys(name for _, name in by_part if name)
    if len(named) > 1:
        # A part that names no route may hold a detail that any of them needs.
        return Match(
            {name: " ".join(part for part, it in by_part if it in (name, None)) for name in named}
        )
    best, possible = _best(request, routes)
    best = best or next(iter(named), None)
    return Match({best: request}) if best else Match(possible=possible)


def _best(text: str, routes: Sequence[Route]) -> tuple[str | None, list[str]]:
    said = shared_encoder().encode(inputs.speech(text[:_MOST_CHARS]))
    used, scores = content_stems(text) - _OF_ANY_ROUTE, {}
    for route in routes:
        others = " ".join(other.description for other in routes if other is not route)
        scores[route.name] = _score(said, used, route, content_stems(others))
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    best, runner_up, *_ = [*(scores[name] for name in ranked), 0.0]
    # "My account" picks neither of two routes that both speak of accounts.
    is_shared = bool(used) and sum(used <= content_stems(it.description) for it in routes) > 1
    is_sure = best >= _SURE and best - runner_up >= _LEAD and not is_shared
    return ranked[0] if is_sure else None, [name for name in ranked if scores[name] >= _POSSIBLE]


def _score(said: Encoded, used: set[str], route: Route, others: set[str]) -> float:
    """`used` are the request's words, and `others` those of the other routes' descriptions."""
    scores = [said.likeness(_encoded(example)) for example in route.examples]
    if shared := used & content_stems(route.description):
        own = len(shared - others) / len(used)
        gain = _OWN_WORD * (1 + own) if own else 0.0
        scores += [_POSSIBLE, said.likeness(_encoded(route.description)) + gain]
    elif route.description:
        scores.append(said.likeness(_encoded(route.description)))
    return max(scores, default=0.0)


@lru_cache(maxsize=4096)
def _encoded(text: str) -> Encoded:
    """A route's texts, kept here since busy calls push them out of the encoder's own memory."""
    return shared_encoder().encode(inputs.speech(text[:_MOST_CHARS]))
