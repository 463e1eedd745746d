"""Opening hours that the business's own words give otherwise."""

import re
from collections.abc import Iterator
from functools import lru_cache

from supafone_sidecar.core.state import CallState
from supafone_sidecar.reflexes.knowledge.sources import Ungrounded, results, sources
from supafone_sidecar.text.figures.calendar import time_name, weekday_name
from supafone_sidecar.text.figures.hours import Hours, read_hours
from supafone_sidecar.text.passages import Passage, passages
from supafone_sidecar.text.words import content_stems, stems

_OF_HOURS = re.compile(r"\b(?:opens?|closed?s?|hours|horario|abiert\w+|cerrad\w+)\b", re.I)
# "We have Tuesday open" is about a slot.
_IS_A_SLOT = re.compile(r"\b(?:ha(?:ve|s)|got|slots?|spots?|appointments?|openings?)\b", re.I)
# A business may close on one day that the usual hours know nothing of.
_ONE_DAY = re.compile(r"\b(?:this|next|today|tomorrow|for|due|because|\d+(?:st|nd|rd|th))\b", re.I)
_ANY_PLACE = stems(
    """office store shop business clinic opening usually normally regular sorry unfortunately
    actually sure course afraid monday tuesday wednesday thursday friday saturday sunday weekday
    weekend"""
)


def wrong_hours(sentence: str, call: CallState) -> Iterator[Ungrounded]:
    word = _OF_HOURS.search(sentence)
    if word is None or sentence.endswith("?") or _IS_A_SLOT.search(sentence, 0, word.end() + 8):
        return
    # The pharmacy's hours are not the store's.
    place = content_stems(sentence[: word.start()].rpartition(",")[2]) - _ANY_PLACE
    known = [
        (source, hours)
        for source, text in sources(call)
        for part, hours in _stated(text)
        if place <= part.stems
    ]
    if not known or _OF_HOURS.search(results(call).replace("_", " ")):
        return
    is_one_day = _ONE_DAY.search(sentence)
    for said in read_hours(sentence, call.belief.language):
        if is_one_day and not said.is_open:
            continue
        for day in sorted(said.days):
            stated = [(source, hours) for source, hours in known if day in hours.days]
            if stated and not any(_agrees(said, hours) for _, hours in stated):
                source, right = stated[0]
                name, state = weekday_name(day), _state(right)
                reason = f"The business's own information says that on {name} it is {state}."
                line = f"On {name} we are {state}."
                yield Ungrounded(f"hours:{day}", 0.8, reason, source, line=line)
                return


@lru_cache(maxsize=64)
def _stated(text: str) -> tuple[tuple[Passage, Hours], ...]:
    found: list[tuple[Passage, Hours]] = []
    goes_on = False
    for part in passages(text):
        is_about_hours = goes_on or _OF_HOURS.search(f"{part.heading} {part.text}")
        hours = read_hours(part.text) if is_about_hours else []
        found += [(part, each) for each in hours]
        goes_on = bool(hours)
    return tuple(found)


def _agrees(said: Hours, stated: Hours) -> bool:
    ends = (said.opens, stated.opens), (said.closes, stated.closes)
    return said.is_open == stated.is_open and all(None in it or it[0] == it[1] for it in ends)


def _state(right: Hours) -> str:
    ends = (("from", right.opens), ("until", right.closes))
    hours = "".join(f" {word} {time_name(at)}" for word, at in ends if at is not None)
    return f"open{hours}" if right.is_open else "closed"
