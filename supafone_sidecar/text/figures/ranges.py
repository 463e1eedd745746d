"""Two figures that are the ends of one range. In "8 to 10 am", the 10 says what the 8 is."""

import re
from itertools import pairwise

from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.clock import DAY_MINUTES, as_time
from supafone_sidecar.text.figures.figure import Figure

_JOINT = re.compile(
    r"(?: in the \w+| de la \w+| da \w+| horas)?"
    r"(?: ?(?P<dash>[-–—]) ?| (?:(?P<and>and|y|e|et|und)|to|till|until|through|a|à|às|al|au|bis"
    r"|hasta|até) (?:(?:las?|as|às|el|le|the|zum) )?)(?:[$€£] ?|(?P<month>[^\W\d]+) )?"
)
_BETWEEN = v.words("between entre zwischen")


def join_ranges(figures: list[Figure], text: str) -> None:
    for first, last in pairwise(figures):
        joint = _JOINT.fullmatch(text, first.end, last.start)
        if joint is None or first.span or (joint["month"] and joint["month"] not in v.MONTHS):
            continue
        lead = first.before[-2:]
        if joint["and"] and _BETWEEN.isdisjoint(lead):
            continue
        is_plain = bool(joint["dash"]) or not v.RANGE_OPENERS.isdisjoint(lead)
        # With nothing before it, "10 to 4" may be ten minutes to four, and so starts nowhere.
        may_be_minutes = not is_plain and first.text in ("5", "10")
        _share_kind(first, last)
        if is_plain:
            _share_kind(last, first)
        if first.kind == last.kind and first.numbers:
            if first.kind == "time":
                _share_half_of_day(first, last)
            first.span, last.span = (
                "to" if may_be_minutes and first.kind == "time" else "from",
                "to",
            )
            first.other_end, last.other_end = last.values, first.values


def _share_kind(bare: Figure, known: Figure) -> None:
    if bare.kind != "number" or not v.UNITS.isdisjoint(bare.after[:1]):
        return
    day = bare.numbers[0] // 100
    if known.kind == "time" and (times := as_time(bare)):
        bare.kind, bare.values = "time", times
    elif known.kind == "date" and 0 < day < 32:
        bare.kind, bare.values = "date", (known.numbers[0] // 100 * 100 + day,)
    elif known.kind in ("amount", "percent"):
        bare.kind, bare.unit = known.kind, known.unit


def _share_half_of_day(first: Figure, last: Figure) -> None:
    """Where one end says am or pm, the other is the one that makes the range shortest."""
    if len(first.values) + len(last.values) == 3:
        pairs = [(start, end) for start in first.numbers for end in last.numbers]
        start, end = min(pairs, key=lambda pair: (pair[1] - pair[0] - 1) % DAY_MINUTES)
        first.values, last.values = (start,), (end,)
