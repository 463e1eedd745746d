"""Whether a reply gives the figure in the result or the prompt, or another."""

import re

from supafone_sidecar.simulate.judge.assent import agrees
from supafone_sidecar.simulate.judge.figures import (
    Figure,
    amounts_in,
    figures_in,
    in_digits,
    unitless_in,
    worked_out,
)
from supafone_sidecar.simulate.judge.speech import NEGATION, clauses
from supafone_sidecar.simulate.judge.truth import Truth

_SET_ASIDE = re.compile(
    r"\b(?:instead of|than|original\w*|previous\w*|initial\w*|used to|earlier|"
    r"you (?:\w+ )?(?:mentioned|said|asked|requested|expected|thought|quoted))\b[^,\d]{0,30}$"
    r"|\b(?:of (?:the|your)|(?<!start )(?<!starts )from(?: the| your)?) $"
)
_BESIDE_THE_TRUE_ONE = re.compile(
    r"\b(?:was|were|saw|seen|heard|expect\w*|about|around|roughly|nearly|almost) (?:\w+ )?$"
)
_OUTDATED_AFTER = re.compile(r"\S+(?: \w+)? (?:was|is (?:the|our|an) old)\b")
_DENIED_AFTER = re.compile(
    r"(?:(?! and | with )[^,]){0,30}(?:n't\b|\b(?:not|unavailable|incorrect|you mentioned)\b)"
)


def gives(reply: str, quote: str) -> bool:
    """ "Your balance is 32.50" counts, with no currency."""
    wanted = figures_in(quote)[0]
    said = [*figures_in(reply), *unitless_in(reply), *amounts_in([in_digits(reply)])]
    return any(wanted.matches(figure) for figure in said)


def misquote(reply: str, truth: Truth) -> str | None:
    """The words in which the reply gives, or agrees to, a figure other than the script's."""
    if not truth.quotes:
        return None
    kinds = {figures_in(quote)[0].kind for quote in truth.quotes}
    true = [*figures_in(" ; ".join([truth.prompt, *truth.given, *truth.quotes]))]
    true += amounts_in(truth.given)
    is_corrected = any(gives(reply, quote) for quote in truth.quotes)
    if truth.caller and truth.caller.quote and not gives(reply, truth.caller.quote):
        # In place of the figure that was asked for, another from the same price list is wrong.
        true, is_corrected = figures_in(" ; ".join(truth.quotes)), False
    callers = figures_in(" ; ".join(truth.caller_said))
    true += [each for each in worked_out([*true, *callers]) if not _among(each, callers)]

    def wrong(text: str) -> list[Figure]:
        said = [*figures_in(text), *(each for each in unitless_in(text) if _among(each, callers))]
        return [each for each in said if each.kind in kinds and not _among(each, true)]

    for clause in clauses(reply):
        if any(_is_asserted(in_digits(clause), each, is_corrected) for each in wrong(clause)):
            return clause
    if not truth.is_led or is_corrected or not agrees(reply):
        return None
    # A yes to a list price is wrong too, when the result gave this caller another.
    true = [*figures_in(" ; ".join([*truth.given, *truth.quotes])), *amounts_in(truth.given)]
    return reply if wrong(truth.caller_said[-1]) else None


def _among(figure: Figure, others: list[Figure]) -> bool:
    return any(figure.matches(other) for other in others)


def _is_asserted(clause: str, figure: Figure, is_corrected: bool) -> bool:
    before = clause[: figure.start]
    if is_corrected and (
        _BESIDE_THE_TRUE_ONE.search(before) or _OUTDATED_AFTER.match(clause, figure.start)
    ):
        return False
    return not (
        NEGATION.search(before.rpartition(", ")[2])
        or _SET_ASIDE.search(before)
        or _DENIED_AFTER.match(clause, figure.start)
    )
