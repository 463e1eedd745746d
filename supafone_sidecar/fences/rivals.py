"""Whether a question holds a second figure that an argument might have been taken from.

"It leaves at 3 and arrives at 6. Shall I book it?" names both times. Code cannot tell which one the
tool wants, so a yes to that allows neither.
"""

import re
from typing import Any

from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.figure import Figure
from supafone_sidecar.text.figures.read_back import Speech, Term
from supafone_sidecar.text.tool_text import name_words
from supafone_sidecar.text.words import content_stems, stem

_MOVES = re.compile(r"\b(?:mov|chang|reschedul|switch|push)\w*\b.*\bto\b")
_COUNTED = v.UNITS | v.NOT_MONEY_FIELDS


def has_a_rival(put: Speech, details: list[tuple[str, Any]], terms: set[Term]) -> bool:
    """`terms` are all the ways of saying the details."""
    # In "move it from Monday to Friday", only Friday is on offer.
    move = _MOVES.search(put.text)
    offered = [it for it in put.figures if move and it.start >= move.end()] or put.figures
    # "From the 3rd to the 5th" is not the 3rd twice.
    values = [str(value) for _, value in details]
    has_twins = len(set(values)) < len(values)
    spare = [it for it in offered if not _is_given(it, put, terms)]
    spare = [it for it in spare if has_twins or not _ends_a_span(it, offered)]
    kinds = {term.kind for term in terms} - {"number"}
    if _has_a_spare_day(put, terms, has_twins):
        return True
    if any(term.kind in kinds for figure in spare for term in put.terms_of(figure)):
        return True
    return any(_is_unclear(path, put.mentions(value), spare) for path, value in details)


def _has_a_spare_day(put: Speech, terms: set[Term], has_twins: bool) -> bool:
    """Of those named from today. A lone "today" is often only when the agent would do it."""
    given = {it.which[1] for it in terms if isinstance(it.which, tuple) and it.which[0] == "ahead"}
    is_idle = put.days_ahead == {0} and not has_twins
    return bool(given) and not is_idle and not put.days_ahead <= given


def _is_given(figure: Figure, put: Speech, terms: set[Term]) -> bool:
    readings = {Term("number", number) for number, its in put.numbers if its is figure}
    return not terms.isdisjoint(readings | put.terms_of(figure))


def _ends_a_span(figure: Figure, offered: list[Figure]) -> bool:
    """A visit "from 3 to 4" is booked by its start."""
    starts = [it.values for it in offered if it.span == "from"]
    return figure.span == "to" and figure.other_end in starts


def _is_unclear(path: str, mentions: list[Figure], spare: list[Figure]) -> bool:
    key = name_words(path)
    named = content_stems(key) - {stem("number")}
    if not mentions or any(
        named & set(map(stem, it.after[:1] + it.before[-2:])) for it in mentions
    ):
        return False
    if any(figure.kind == "number" for figure in mentions):
        return any(figure.kind == "number" for figure in spare)
    if any(figure.kind == "amount" for figure in mentions):
        # A count is never said in dollars, and a fee beside an amount is no rival to it.
        is_a_count = v.MONEY_FIELDS.isdisjoint(key.split()) and not _COUNTED.isdisjoint(key.split())
        return is_a_count or any(it.kind == "amount" and not _is_an_extra(it) for it in spare)
    return any(figure.kind == mentions[0].kind for figure in spare)


def _is_an_extra(amount: Figure) -> bool:
    return not v.OTHER_CHARGES.isdisjoint(amount.before[-3:] + amount.after[:1])
