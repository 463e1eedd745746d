"""Opening hours: "Mon-Fri 9am-5pm, closed Sunday", or "we close at six on Saturdays"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.clock import NOON, as_time
from supafone_sidecar.text.figures.figure import Figure
from supafone_sidecar.text.figures.reading import read_figures

_WEEK = frozenset(range(7))
_GROUPS = {"weekday": range(5), "weekend": range(5, 7), "daily": _WEEK, "every day": _WEEK}
_SHORT = {"mon": 0, "tue": 1, "tues": 1, "wed": 2, "thu": 3, "thur": 3, "thurs": 3, "fri": 4}
_NAMES = v.WEEKDAYS | _SHORT | {"sat": 5, "sun": 6}
_DAY = rf"(?:{'|'.join(sorted(_NAMES, key=len, reverse=True))})"
_DAYS = re.compile(
    rf"\b(?:({_DAY})s?(?: ?(?:[-–—]|to|through|thru|a|au|bis) ?({_DAY}))?"
    rf"|({'|'.join(_GROUPS)})s?)\b"
)
_LISTED = re.compile(r",? ?(?:and|or|&|/|y|et|und)? ?(?:on )?")
_CLOSED = re.compile(r"\b(?:closed|cerrad[oa]s?|fermés?|geschlossen)\b|(?:\bnot|n't) open\b")
_OPEN = re.compile(r"\b(?:open|abiert[oa]s?|ouverts?|geöffnet)\b")
_OPENING, _CLOSING = v.words("open opens abrimos"), v.words("close closes until till cerramos")
_BREAK = re.compile(r"[,;]| but | and ")
_EARLIEST = 6 * 60


class Hours(NamedTuple):
    days: frozenset[int]
    is_open: bool
    opens: int | None = None
    closes: int | None = None


def read_hours(sentence: str, language: str = "en") -> list[Hours]:
    """Nothing, unless days and hours take turns so that each has its own."""
    figures, text = read_figures(sentence, language, every_word=True)
    days, states = list(_days(text)), sorted(_states(figures, text))
    if not states and len(days) == 1 and _OPEN.search(text) and not _BREAK.search(text, days[0][0]):
        return [Hours(days[0][1], True)]
    order = [
        kind for _, kind in sorted([(at, 0) for at, _ in days] + [(it[0], 1) for it in states])
    ]
    if len(days) != len(states) or any(order[n] == order[n + 1] for n in range(0, len(order), 2)):
        return []
    return [Hours(named, *state[1:]) for (_, named), state in zip(days, states, strict=True)]


def _days(text: str) -> Iterator[tuple[int, frozenset[int]]]:
    groups: list[tuple[int, frozenset[int]]] = []
    end = 0
    for found in _DAYS.finditer(text):
        if found[3]:
            days = frozenset(_GROUPS[found[3]])
        else:
            first, last = _NAMES[found[1]], _NAMES[found[2] or found[1]]
            days = frozenset((first + n) % 7 for n in range((last - first) % 7 + 1))
        if groups and _LISTED.fullmatch(text, end, found.start()):
            groups[-1] = groups[-1][0], groups[-1][1] | days
        else:
            groups.append((found.start(), days))
        end = found.end()
    return iter(groups)


def _states(figures: list[Figure], text: str) -> Iterator[tuple[int, bool, int | None, int | None]]:
    yield from ((found.start(), False, None, None) for found in _CLOSED.finditer(text))
    times = [(it, read) for it in figures if (read := _readings(it))]
    for at, (figure, read) in enumerate(times):
        if figure.other_end and at + 1 < len(times) and times[at + 1][0].span == "to":
            if at and times[at - 1][0].other_end == figure.values and figure.span == "to":
                continue
            opens = next((each for each in read if each >= _EARLIEST), read[0])
            ends = times[at + 1][1]
            yield figure.start, True, opens, next((it for it in ends if it > opens), ends[0])
        elif not figure.span and not _CLOSING.isdisjoint(figure.before[-2:]):
            yield figure.start, True, None, next((it for it in read if it >= NOON), read[0])
        elif not figure.span and not _OPENING.isdisjoint(figure.before[-2:]):
            yield figure.start, True, next((it for it in read if it >= _EARLIEST), read[0]), None


def _readings(figure: Figure) -> list[int]:
    return figure.numbers if figure.kind == "time" else list(as_time(figure))
